/* How both samplers put ticks into the tree, and get them out again. */
#ifndef RS_SAMPLES_H
#define RS_SAMPLES_H

#include "record/recording.h"

typedef struct {
    rs_state_t state;
    rs_tier_t tier;
    uint64_t count, weight_ns;
} rs_samples_t;

/* Returns the node below `leaf` that stands for the state and tier. */
uint32_t rs_samples_add(rs_recording_t *recording, uint32_t leaf, rs_samples_t samples);
/* The metrics, and the details that every sampled profile has. */
void rs_samples_measure(rs_recording_t *recording, rs_metrics_t *metrics, rs_buffer_t *details);

#endif
