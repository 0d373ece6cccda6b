/* Clocks. Reading one is safe in hooks and signal handlers. */
#ifndef RS_CLOCK_H
#define RS_CLOCK_H

#include "core/base.h"

#define RS_NS_PER_SECOND 1000000000ULL

#if defined(__x86_64__) && defined(__linux__)
#define RS_HAVE_TSC 1
#define rs_clock_tsc() __builtin_ia32_rdtsc()
#else
#define RS_HAVE_TSC 0
#define rs_clock_tsc() ((uint64_t)0)
#endif

/* Whether the time-stamp counter ticks at one rate and agrees between cores. */
bool rs_clock_tsc_is_invariant(void);

uint64_t rs_clock_monotonic_ns(void);
uint64_t rs_clock_epoch_ns(void);
/* These three are for the calling thread. */
uint64_t rs_clock_cpu_ns(void);
uint64_t rs_clock_user_ns(void);
uint64_t rs_clock_system_ns(void);
bool rs_clock_splits_cpu_by_thread(void);

#endif
