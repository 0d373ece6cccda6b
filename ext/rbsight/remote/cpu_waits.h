/* Tells the samples of a thread that ran from those in which it waited for a CPU.
 *
 * The kernel calls both running, and says how long a wait was only when it ends. So samples are held back until the
 * thread's times move, and the last of them, as many as the wait lasted, are the wait. */
#ifndef RS_REMOTE_CPU_WAITS_H
#define RS_REMOTE_CPU_WAITS_H

#include "remote/totals.h"

/* Zeroed is empty. */
typedef struct {
    RS_VECTOR(rs_remote_sample_t) held;
    rs_task_times_t times;
    int64_t owed_ns; /* of waits shorter than a sample */
} rs_cpu_waits_t;

/* Takes a sample of a thread that the kernel calls running, with its times at that moment. */
void rs_cpu_waits_hold(rs_cpu_waits_t *waits, rs_remote_sample_t sample, rs_task_times_t times,
                       rs_remote_totals_t *totals);
/* Adds up all that are held, as the thread has gone to sleep or the recording ends. */
void rs_cpu_waits_release(rs_cpu_waits_t *waits, rs_task_times_t times, rs_remote_totals_t *totals);

#endif
