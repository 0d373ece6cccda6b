/* Samples every thread's stack, and splits its time by state. */
#ifndef RS_SAMPLE_SAMPLER_H
#define RS_SAMPLE_SAMPLER_H

#include "recording/recording.h"

extern const rs_recorder_t rs_sample_recorder;

/* On Ruby 3.1 each new event hook throws away what YJIT has compiled. This installs the sampler's for good. */
void rs_sampler_keep_hook(void);
/* Why native frames cannot be had here, or NULL. */
const char *rs_sampler_unwinder_unavailable_reason(void);
/* The monotonic clock, or the one that a test moves by hand. */
uint64_t rs_sampler_monotonic_ns(void);
/* How many times a running thread has been sampled. */
uint64_t rs_sampler_running_samples(void);

#endif
