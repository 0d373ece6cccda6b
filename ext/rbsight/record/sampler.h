/* The sampler: a thread of its own looks at every Ruby thread at each tick. Needs RS_VM_SCHEDULER. */
#ifndef RS_SAMPLER_H
#define RS_SAMPLER_H

#include "record/recording.h"

extern const rs_recorder_t rs_sampler;

#endif
