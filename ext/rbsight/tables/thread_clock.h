/* Splits a thread's wall time into running, waiting for a CPU and other waiting, from readings of its clocks. */
#ifndef RS_TABLES_THREAD_CLOCK_H
#define RS_TABLES_THREAD_CLOCK_H

#include "util/base.h"

#define RS_UNKNOWN_SLEEPS UINT64_MAX

typedef struct {
    uint64_t wall_ns, cpu_ns;
    uint64_t sleeps; /* voluntary context switches, or RS_UNKNOWN_SLEEPS */
} rs_reading_t;

typedef struct {
    uint64_t cpu_ns, cpu_wait_ns, waiting_ns;
} rs_spent_t;

typedef struct {
    rs_reading_t last;
    rs_spent_t spent; /* since the owner last took it */
    /* Where sleeps are not counted, less time than this off the CPU is taken for the CPU clock's error. */
    uint64_t margin_ns;
} rs_thread_clock_t;

/* The thread is known to have spent `wait_ns` of the time since the last reading in a wait, which may have taken
 * `wait_sleeps` of its sleeps. Returns how much of that was off the CPU, and adds all else to `spent`. */
uint64_t rs_thread_clock_advance(rs_thread_clock_t *clock, rs_reading_t reading, uint64_t wait_ns,
                                 uint64_t wait_sleeps);

#endif
