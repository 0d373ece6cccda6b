/* Lets a test take each sample by hand, on clocks that move only when it says so. */
#include "sample/triggers/triggers.h"

static rs_sampled_thread_t *
lock_own_thread(void)
{
    rs_sampled_thread_t *thread = rs_waits_own_thread(rb_thread_current());

    if (thread) rs_sampled_thread_lock(thread);
    return thread;
}

void
rs_manual_advance(rs_sampler_t *sampler, rs_reading_t by)
{
    sampler->fake_clocks->wall_ns += by.wall_ns;
    sampler->fake_clocks->cpu_ns += by.cpu_ns;
    sampler->fake_clocks->sleeps += by.sleeps;
}

void
rs_manual_sample(rs_sampler_t *sampler)
{
    rs_sampled_thread_t *thread = lock_own_thread();
    rs_sample_t sample = {RS_EVENT_RUNNING, .state = RS_STATE_RUNNING, .end_ns = rs_sampler_now_ns(sampler),
                          .weight_ns = rs_interval_ns(&sampler->interval)};

    if (!thread) return;
    if (thread->is_sampled) {
        rs_thread_clock_advance(&thread->clock, rs_sampler_read_own_clocks(sampler), 0, 0);
        rs_capture(thread, sample, NULL, NULL);
    }
    rs_sampled_thread_unlock(thread);
}

void
rs_manual_wait(rs_sampler_t *sampler, uint64_t blocked_ns, uint64_t queued_ns)
{
    rs_sampled_thread_t *thread = lock_own_thread();

    if (!thread) return;
    rs_waits_suspend(thread);
    rs_manual_advance(sampler, (rs_reading_t){.wall_ns = blocked_ns, .sleeps = blocked_ns > 0});
    thread->ready_ns = rs_sampler_now_ns(sampler);
    rs_manual_advance(sampler, (rs_reading_t){.wall_ns = queued_ns, .sleeps = queued_ns > 0});
    rs_waits_resume(thread, false);
    rs_sampled_thread_unlock(thread);
}

const rs_trigger_t rs_manual_trigger = {0};
