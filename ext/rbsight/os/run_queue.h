/* How busy the machine is, as this process feels it. */
#ifndef RS_RUN_QUEUE_H
#define RS_RUN_QUEUE_H

#include "core/base.h"

/* For how long the main thread has been ready to run without getting a CPU; 0 where the kernel does not say. */
uint64_t rs_run_queue_wait_ns(void);

#endif
