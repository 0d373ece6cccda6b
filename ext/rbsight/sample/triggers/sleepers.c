/* Samples the waits that Ruby does not tell of: C code that sleeps with the GVL, and on Ruby 3.1 all of them. The
 * sampler's thread looks for threads that are asleep, and reads their stacks where they are. */
#include "os/thread.h"
#include "sample/triggers/triggers.h"

enum {
    LOST_TIME_NS = 200000, /* a thread that has run for all but this since the last look is not asked about */
    REPORT_EVERY_NS = 100000000,
    ALERT_PERIOD_NS = 5000000,
    SHORTEST_PERIOD_NS = 1000000
};

static void
note_queued(VALUE handle, void *sampler)
{
    rs_sampled_thread_t *thread = rs_sampled_threads_find(sampler, handle);

    if (thread) thread->polled.is_queued = true;
}

static void
discover(VALUE handle, void *sampler)
{
    if (rs_vm_kernel_id(rs_vm_thread(handle)) && !rs_vm_has_ended(rs_vm_thread(handle)))
        rs_sampled_threads_add(sampler, handle);
}

/* Its time off the CPU since the last reading has been a sleep. Only the thread itself can count those. */
static void
read_sleeper(rs_sampled_thread_t *thread, uint64_t now_ns)
{
    uint64_t sleeps = thread->clock.last.sleeps;

    rs_thread_clock_advance(&thread->clock, (rs_reading_t){now_ns, thread->polled.cpu_ns, sleeps + 1}, 0, 0);
    thread->clock.last.sleeps = sleeps;
}

static void
extend_sleep(rs_sampled_thread_t *thread, uint64_t now_ns)
{
    thread->polled.unreported_ns += now_ns - thread->polled.at_ns;
    thread->polled.at_ns = now_ns;
    if (thread->polled.unreported_ns < REPORT_EVERY_NS) return;
    read_sleeper(thread, now_ns);
    rs_capture(thread, (rs_sample_t){.kind = RS_EVENT_TIME, .stack = RS_STACK_SAME}, NULL, NULL);
}

/* Idle threads must cost little, so one that has slept for long is mostly just glanced at. */
static bool
seems_unchanged(const rs_sampled_thread_t *thread, rs_state_t state, uint64_t now_ns)
{
    return thread->polled.state == state && now_ns - thread->polled.at_ns < (now_ns - thread->polled.since_ns) / 16 &&
           now_ns - thread->polled.at_ns < REPORT_EVERY_NS &&
           thread->polled.fingerprint == rs_vm_stack_fingerprint(rs_vm_fiber_of(thread->vm));
}

/* Returns whether it is asleep. */
static bool
look_at(rs_sampled_thread_t *thread, uint64_t now_ns)
{
    rs_state_t state = thread->polled.is_queued ? RS_STATE_GVL_WAIT : RS_STATE_BLOCKED;

    if (seems_unchanged(thread, state, now_ns)) return true;

    uint64_t cpu_ns = rs_thread_cpu_ns(thread->kernel_id), elapsed_ns = now_ns - thread->polled.at_ns;
    bool stays = thread->polled.state == state && cpu_ns == thread->polled.cpu_ns;
    bool asleep = stays || (cpu_ns - thread->polled.cpu_ns + LOST_TIME_NS < elapsed_ns &&
                            !rs_thread_is_runnable(thread->kernel_id));
    if (!cpu_ns || !rs_sampled_thread_try(thread)) return false;
    if (stays) {
        extend_sleep(thread, now_ns);
    } else {
        rs_sample_t sample = {RS_EVENT_WAITING, RS_STACK_ASLEEP, state, .end_ns = now_ns, .weight_ns = elapsed_ns};
        bool counts = thread->is_sampled && !thread->is_suspended && thread->sampler->measures_waits;

        if (elapsed_ns > now_ns - thread->sampler->polled_ns) sample.weight_ns = now_ns - thread->sampler->polled_ns;
        thread->polled.cpu_ns = cpu_ns;
        asleep &= counts;
        /* The end of a sleep that the thread has yet to count itself would pass for a wait for a CPU. */
        if (asleep || (counts && thread->polled.state && thread->clock.last.wall_ns <= thread->polled.at_ns))
            read_sleeper(thread, now_ns);
        asleep = asleep && rs_capture(thread, sample, NULL, NULL);
        thread->polled.state = asleep ? state : RS_STATE_NONE;
        thread->polled.at_ns = thread->polled.since_ns = now_ns;
        thread->polled.fingerprint = rs_vm_stack_fingerprint(rs_vm_fiber_of(thread->vm));
        if (!asleep && thread->is_sampled && rs_thread_cpu_ns(thread->kernel_id) != cpu_ns) rs_timers_wake(thread);
    }
    rs_sampled_thread_unlock(thread);
    return asleep;
}

/* A thread that is killed or raises fires no event. When it ended is not known, so only its CPU time is counted. */
static void
end(rs_sampled_thread_t *thread)
{
    uint64_t cpu_ns = rs_thread_cpu_ns(thread->kernel_id);

    rs_sampled_thread_lock(thread);
    if (thread->is_sampled && cpu_ns > thread->clock.last.cpu_ns)
        thread->clock.spent.cpu_ns += cpu_ns - thread->clock.last.cpu_ns;
    rs_sampled_thread_unlock(thread);
    rs_sampled_thread_end(thread);
}

static uint64_t
look(rs_sampler_t *sampler)
{
    static const uint64_t ALERT_FOR_NS = 1000000000;
    uint64_t now_ns = rs_sampler_now_ns(sampler), interval_ns = rs_interval_ns(&sampler->interval);

    if (!sampler->hears_of_waits) {
        if (rs_vm_other_ractors()) rs_vm_each_thread(discover, sampler);
        rs_vm_each_gvl_waiter(note_queued, sampler);
    }
    RS_EACH_SAMPLED_THREAD (sampler, thread) {
        if (!thread->vm || thread->has_ended || !thread->kernel_id || thread->is_suspended) continue;
        if (rs_vm_has_ended(thread->vm)) {
            if (!sampler->hears_of_waits) end(thread);
        } else if (look_at(thread, now_ns)) {
            sampler->alert_until_ns = now_ns + ALERT_FOR_NS;
        }
        thread->polled.is_queued = false;
    }
    if (!sampler->hears_of_waits) return interval_ns > SHORTEST_PERIOD_NS ? interval_ns : SHORTEST_PERIOD_NS;
    return now_ns < sampler->alert_until_ns ? ALERT_PERIOD_NS : UINT64_MAX;
}

static void
stop(rs_sampler_t *sampler)
{
    if (!sampler->hears_of_waits && sampler->is_running) look(sampler);
}

const rs_trigger_t rs_sleeper_trigger = {.stop = stop, .poll = look};
