/* The sampler: a thread of its own looks at every Ruby thread at each tick. Needs RS_VM_SCHEDULER. */
#ifndef RS_SAMPLER_H
#define RS_SAMPLER_H

#include "record/recording.h"

extern const rs_recorder_t rs_sampler;

/* For a process that will be sampled again and again. On Ruby 3.1 every change of the event hooks discards all of
 * YJIT's code for good, so there the sampler's hook is added now, while there is little of it, and stays. */
void rs_sampler_keep_hook(void);

#endif
