/* Clocks. Reading one is safe in hooks and signal handlers. */
#ifndef RS_OS_CLOCK_H
#define RS_OS_CLOCK_H

#include "os/system.h"
#include "util/base.h"

#define RS_NS_PER_SECOND 1000000000ULL

#if defined(__x86_64__) && RS_LINUX
#define RS_HAVE_TSC 1
#define rs_clock_tsc() __builtin_ia32_rdtsc()
#else
#define RS_HAVE_TSC 0
#define rs_clock_tsc() ((uint64_t)0)
#endif

/* How often this thread has given up its CPU to wait; -1 where the system does not tell. */
int64_t rs_clock_times_blocked(void);

/* The steps in which a thread's CPU time moves, if they matter. */
#define RS_CPU_CLOCK_GRAIN_NS (RS_WINDOWS ? 16000000ULL : 0)

/* Whether the time-stamp counter ticks at one rate and agrees between cores. */
bool rs_clock_tsc_is_invariant(void);

uint64_t rs_clock_monotonic_ns(void);
/* For short stretches. On macOS the monotonic clock, which Ruby shares, moves in whole microseconds. */
#ifdef __APPLE__
uint64_t rs_clock_fine_ns(void);
#else
#define rs_clock_fine_ns rs_clock_monotonic_ns
#endif
uint64_t rs_clock_epoch_ns(void);
/* These three are for the calling thread. */
uint64_t rs_clock_cpu_ns(void);
uint64_t rs_clock_user_ns(void);
uint64_t rs_clock_system_ns(void);
bool rs_clock_splits_cpu_by_thread(void);

void rs_clock_sleep(uint64_t duration_ns);

#if RS_WINDOWS
uint64_t rs_clock_from_file_time(uint64_t units);
#endif

#endif
