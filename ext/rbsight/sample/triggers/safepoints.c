/* Samples running time without signals: the sampler's thread counts the ticks of each thread that has the GVL, and
 * Ruby lets that thread take its own sample at its next safepoint. This works everywhere, and is biased. */
#include "os/clock.h"
#include "sample/gc_pauses.h"
#include "sample/triggers/triggers.h"
#include "vm/hooks.h"

/* However deep the stacks, the program is held up for at most one part in this many. */
enum { BACK_OFF = 6 };

static uint64_t
look(rs_sampler_t *sampler)
{
    uint64_t now_ns = rs_sampler_now_ns(sampler), elapsed_ns = now_ns - sampler->polled_ns;
    rs_state_t gc_state = rs_gc_heard_state();
    bool any = false;

    RS_EACH_SAMPLED_THREAD (sampler, thread) {
        if (!thread->handle || thread->has_ended || thread->is_suspended) continue;

        /* Without thread hooks nobody knows which of them runs the GC, and each takes no more than its CPU time. */
        thread->due_ns[gc_state ? gc_state : RS_STATE_RUNNING] += elapsed_ns;
        any = true;
    }
    if (any && now_ns >= sampler->rest_until_ns) rs_vm_trigger_job_from_outside();
    return rs_interval_ns(&sampler->interval);
}

static void
thread_resumed(rs_sampled_thread_t *thread, uint64_t ran_ns)
{
    uint64_t interval_ns = rs_interval_ns(&thread->sampler->interval);

    if ((thread->until_sample_ns -= (int64_t)ran_ns) > 0) return;
    thread->due_ns[RS_STATE_RUNNING] += ran_ns > interval_ns ? ran_ns : interval_ns;
    thread->until_sample_ns = (int64_t)rs_interval_jitter(interval_ns, &thread->random);
    rs_vm_trigger_job();
}

static void
capture_next(rs_sampled_thread_t *thread, rs_sample_t sample, rs_stack_source_t *stack)
{
    sample.stack = *stack;
    if (sample.weight_ns && rs_capture(thread, sample, NULL, NULL)) *stack = RS_STACK_SAME;
}

static void
sample_running(rs_sampled_thread_t *thread, rs_stack_source_t *stack)
{
    static const rs_state_t STATES[] = {RS_STATE_GC_MARK, RS_STATE_GC_SWEEP, RS_STATE_RUNNING};
    const rs_sampler_t *sampler = thread->sampler;
    uint64_t since_ns = thread->clock.last.wall_ns;

    rs_thread_clock_advance(&thread->clock, rs_sampler_read_own_clocks(sampler), 0, 0);

    uint64_t now_ns = thread->clock.last.wall_ns, waited_ns = thread->clock.spent.waiting_ns;
    uint64_t cpu_ns = sampler->hears_of_waits ? UINT64_MAX : thread->clock.spent.cpu_ns;
    if (!sampler->can_poll && sampler->measures_waits && waited_ns >= rs_interval_ns(&sampler->interval) / 2) {
        rs_sample_kind_t kind = sampler->hears_of_waits ? RS_EVENT_WAIT : RS_EVENT_PAST_WAIT;

        thread->clock.spent.waiting_ns = 0;
        capture_next(thread,
                     (rs_sample_t){kind, .state = RS_STATE_BLOCKED, .start_ns = since_ns,
                                   .end_ns = since_ns + waited_ns, .weight_ns = waited_ns},
                     stack);
    }
    for (size_t i = 0; i < RS_LENGTH(STATES); i++) {
        uint64_t due_ns = atomic_exchange(&thread->due_ns[STATES[i]], 0), weight_ns = due_ns < cpu_ns ? due_ns : cpu_ns;

        cpu_ns -= weight_ns;
        capture_next(thread,
                     (rs_sample_t){RS_EVENT_RUNNING, .state = STATES[i], .end_ns = now_ns, .weight_ns = weight_ns},
                     stack);
    }
}

static void
job(rs_sampler_t *sampler)
{
    rs_sampled_thread_t *thread = rs_waits_own_thread(rb_thread_current());
    rs_stack_source_t stack = RS_STACK_OWN;
    uint64_t start_ns = rs_sampler_now_ns(sampler);

    if (!thread) return;
    rs_gc_note_safepoint();
    rs_sampled_thread_lock(thread);
    for (size_t i = 0; thread->is_sampled && i < RS_LENGTH(thread->deferred_waits); i++) {
        /* The short ones go on adding up, until one of them completes an interval. */
        if (thread->deferred_waits[i].weight_ns < rs_interval_ns(&sampler->interval)) continue;
        capture_next(thread, thread->deferred_waits[i], &stack);
        thread->deferred_waits[i].weight_ns = 0;
    }
    if (thread->is_sampled &&
        (thread->due_ns[RS_STATE_RUNNING] || thread->due_ns[RS_STATE_GC_MARK] || thread->due_ns[RS_STATE_GC_SWEEP]))
        sample_running(thread, &stack);
    rs_sampled_thread_unlock(thread);

    /* The VM stands still, so the sample is named at once. */
    rs_sampler_lock_log();
    sampler->naming_asked_ns |= 1;
    rs_sampler_unlock_log();

    uint64_t took_ns = rs_sampler_now_ns(sampler) - start_ns, longest_ns = 100 * rs_interval_ns(&sampler->interval);
    sampler->rest_until_ns = start_ns + (took_ns * BACK_OFF < longest_ns ? took_ns * BACK_OFF : longest_ns);
}

const rs_trigger_t rs_safepoint_trigger = {.thread_resumed = thread_resumed, .poll = look, .job = job};
