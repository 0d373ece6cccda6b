/* Sample mode where the GVL cannot be watched or threads not signalled: each thread reads its own stack, at its first
 * safepoint after a tick. Public API only, though it reads the real frames where it can. */
#ifndef RS_SAFEPOINT_SAMPLER_H
#define RS_SAFEPOINT_SAMPLER_H

#include "record/recording.h"

extern const rs_recorder_t rs_safepoint_sampler;

#endif
