/* A fixed piece of work, about a microsecond long. It loads, stores and jumps as an interpreter does, so it slows down
 * as Ruby does when the clock drops or another hardware thread shares the core. Arithmetic alone leaves a wide core
 * room for both threads, and would miss that. */
#ifndef RS_YARDSTICK_H
#define RS_YARDSTICK_H

#include "core/base.h"

/* Safe in a signal handler. 0 where there is no yardstick. */
uint64_t rs_yardstick_ns(void);
/* Timings compare only within one model of processor, which this tells apart. */
uint32_t rs_yardstick_processor(void);

#endif
