/* The ways to say when a sample is taken. Each file explains its own. */
#ifndef RS_SAMPLE_TRIGGERS_TRIGGERS_H
#define RS_SAMPLE_TRIGGERS_TRIGGERS_H

#include "os/system.h"
#include "sample/state.h"

/* Of running time. */
extern const rs_trigger_t rs_safepoint_trigger, rs_manual_trigger;
/* Needs RS_VM_SCHEDULER. */
extern const rs_trigger_t rs_fiber_trigger;

#if RS_LINUX
/* These need RS_VM_SCHEDULER too. */
extern const rs_trigger_t rs_timer_trigger, rs_sleeper_trigger, rs_native_thread_trigger;

/* With the GVL. False if this process cannot have timers; else it tells the interval what they can give. */
bool rs_timers_prepare(rs_sampler_t *sampler);
/* With the log locked. */
bool rs_timers_know_thread(long kernel_id);
/* From the sampler's thread, for one that was found running after a sleep. */
void rs_timers_wake(rs_sampled_thread_t *thread);
#endif

/* From a hook on the switch to a fiber. */
void rs_fibers_note_switch(rs_sampler_t *sampler);

/* For tests, on the calling thread: moves the clocks on; takes a sample; waits without the GVL and then for it. */
void rs_manual_advance(rs_sampler_t *sampler, rs_reading_t by);
void rs_manual_sample(rs_sampler_t *sampler);
void rs_manual_wait(rs_sampler_t *sampler, uint64_t blocked_ns, uint64_t queued_ns);

#endif
