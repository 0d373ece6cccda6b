/* Counts the calls of Ruby methods by path, beside the sampler, which it must come before in a recording's list. */
#ifndef RS_COUNTS_RECORDER_H
#define RS_COUNTS_RECORDER_H

#include "recording/recording.h"

extern const rs_recorder_t rs_call_counter;

/* Why calls must be counted with a hook, which turns the JIT off; or NULL. `helper` is Rbsight::Recording::Bytecode. */
const char *rs_counts_hook_reason(VALUE helper);

#endif
