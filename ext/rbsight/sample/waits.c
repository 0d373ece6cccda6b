/* Times waits from Ruby's thread hooks. Off the GVL a stack does not change, so it is read as the wait ends: always if
 * the wait lasted an interval, and else once for each interval that short waits add up to. */
#include "os/thread.h"
#include "recording/session.h"
#include "sample/state.h"
#include "vm/hooks.h"
#include "vm/thread_states.h"

/* No thread goes to sleep and wakes within this. A shorter time without the GVL is left to the samples of running. */
enum { SHORTEST_WAIT_NS = 8000 };

/* The Ruby thread that this native thread ran last. Its address stands for the native thread. */
static _Thread_local rs_sampled_thread_t *last_here;
static atomic_bool is_by_hand;

bool
rs_waits_count(rs_sampled_thread_t *thread, rs_sample_t wait, uint64_t interval_ns, rs_execution_context_t fiber)
{
    wait.kind = RS_EVENT_WAIT;
    if (!wait.weight_ns || !thread->sampler->measures_waits) return false;
    if (wait.weight_ns < interval_ns) {
        thread->clock.spent.waiting_ns += wait.weight_ns;
        if ((thread->until_wait_sample_ns -= (int64_t)wait.weight_ns) > 0) return false;
        thread->until_wait_sample_ns += (int64_t)rs_interval_jitter(interval_ns, &thread->random);
        wait.kind = RS_EVENT_WAITING;
        wait.weight_ns = interval_ns;
    }
    if (rs_capture(thread, wait, NULL, fiber)) return true;
    if (wait.kind == RS_EVENT_WAIT) thread->clock.spent.waiting_ns += wait.weight_ns;
    return false;
}

/* The public API cannot be used inside a thread hook. The thread checks for jobs before it leaves the waiting call. */
static void
defer(rs_sampled_thread_t *thread, rs_sample_t wait, uint64_t interval_ns)
{
    rs_sample_t *sum = &thread->deferred_waits[wait.state == RS_STATE_GVL_WAIT];

    if (!wait.weight_ns || !thread->sampler->measures_waits) return;
    wait.kind = RS_EVENT_WAIT;
    wait.weight_ns += sum->weight_ns;
    if (sum->weight_ns) wait.start_ns = sum->start_ns;
    *sum = wait;
    if (wait.weight_ns >= interval_ns) rs_vm_trigger_job();
}

/* Splits the time off the CPU since the thread was suspended. An `interval_ns` of 0 captures each part. */
static uint64_t
end_wait(rs_sampled_thread_t *thread, rs_reading_t reading, uint64_t interval_ns)
{
    uint64_t now_ns = reading.wall_ns, since_ns = thread->suspended_ns, ready_ns = thread->ready_ns;

    if (!ready_ns || ready_ns > now_ns || now_ns - ready_ns < SHORTEST_WAIT_NS / 2) ready_ns = now_ns;
    if (ready_ns < since_ns + SHORTEST_WAIT_NS / 2) ready_ns = since_ns;

    uint64_t waited_ns = rs_thread_clock_advance(&thread->clock, reading, now_ns - since_ns,
                                                 (ready_ns > since_ns) + (now_ns > ready_ns));
    uint64_t queued_ns = now_ns - ready_ns < waited_ns ? now_ns - ready_ns : waited_ns;
    rs_sample_t parts[] = {
        {.state = RS_STATE_BLOCKED, .start_ns = since_ns, .end_ns = ready_ns, .weight_ns = waited_ns - queued_ns},
        {.state = RS_STATE_GVL_WAIT, .start_ns = ready_ns, .end_ns = now_ns, .weight_ns = queued_ns}};

    for (size_t i = 0; i < RS_LENGTH(parts); i++) {
        if (!thread->vm && interval_ns) {
            defer(thread, parts[i], interval_ns);
        } else if (rs_waits_count(thread, parts[i], interval_ns, NULL)) {
            parts[1].stack = thread->vm ? RS_STACK_SAME : RS_STACK_OWN;
        }
    }
    thread->suspended_ns = now_ns;
    return waited_ns;
}

void
rs_waits_suspend(rs_sampled_thread_t *thread)
{
    const rs_sampler_t *sampler = thread->sampler;

    thread->is_suspended = true;
    thread->ready_ns = 0;
    if (!thread->is_sampled) return;
    if (sampler->triggers[0]->thread_suspended) sampler->triggers[0]->thread_suspended(thread);
    /* The CPU clock is the native thread's, and is about to count for another. */
    if (thread->shares_native_thread)
        rs_thread_clock_advance(&thread->clock, rs_sampler_read_own_clocks(sampler), 0, 0);
    thread->suspended_ns = thread->shares_native_thread ? thread->clock.last.wall_ns : rs_sampler_now_ns(sampler);
}

void
rs_waits_resume(rs_sampled_thread_t *thread, bool has_moved)
{
    const rs_sampler_t *sampler = thread->sampler;
    bool was_suspended = thread->is_suspended;

    thread->is_suspended = false;
    if (!thread->is_sampled) return;

    uint64_t now_ns = rs_sampler_now_ns(sampler), outside_ns = was_suspended ? now_ns - thread->suspended_ns : 0;
    uint64_t sleeps = outside_ns >= SHORTEST_WAIT_NS ? rs_sampler_own_sleeps(sampler) : 0, waited_ns = 0;
    bool slept = outside_ns >= SHORTEST_WAIT_NS && (sleeps != thread->clock.last.sleeps || sleeps == RS_UNKNOWN_SLEEPS);
    if (slept || has_moved) {
        rs_reading_t reading = rs_sampler_read_own_clocks(sampler);

        if (!was_suspended) thread->suspended_ns = reading.wall_ns;
        if (has_moved) {
            /* What it did on another native thread since the last reading is taken to have been running. */
            thread->clock.last.cpu_ns = reading.cpu_ns - (thread->suspended_ns - thread->clock.last.wall_ns);
            thread->clock.last.sleeps = reading.sleeps;
        }
        waited_ns = end_wait(thread, reading, rs_interval_ns(&sampler->interval));
    }
    if (sampler->triggers[0]->thread_resumed)
        sampler->triggers[0]->thread_resumed(thread, outside_ns > waited_ns ? outside_ns - waited_ns : 0);
}

/* Where its CPU clock cannot be read from here, a thread is taken to have run for as long as it had the GVL. */
static rs_reading_t
read_clocks_of(const rs_sampled_thread_t *thread, uint64_t ran_until_ns)
{
    rs_reading_t reading = thread->clock.last;
    bool has_clock = !thread->shares_native_thread && !thread->sampler->fake_clocks;
    uint64_t cpu_ns = has_clock ? rs_thread_cpu_ns(thread->kernel_id) : 0;

    if (!cpu_ns && ran_until_ns > reading.wall_ns) reading.cpu_ns += ran_until_ns - reading.wall_ns;
    if (cpu_ns) reading.cpu_ns = cpu_ns;
    reading.wall_ns = rs_sampler_now_ns(thread->sampler);
    return reading;
}

void
rs_waits_flush(rs_sampled_thread_t *thread, bool has_gvl)
{
    const rs_sampler_t *sampler = thread->sampler;
    bool is_own = has_gvl && thread->handle == rb_thread_current();

    if (!thread->is_sampled || (!has_gvl && !thread->vm)) return;
    if (is_own) {
        rs_thread_clock_advance(&thread->clock, rs_sampler_read_own_clocks(sampler), 0, 0);
    } else if (thread->is_suspended && !(thread->vm && rs_vm_runs_ruby(thread->vm))) {
        end_wait(thread, read_clocks_of(thread, thread->suspended_ns), 0);
    } else if (!has_gvl) {
        return;
    } else if (thread->handle && !sampler->hears_of_waits && !sampler->can_poll) {
        thread->suspended_ns = thread->clock.last.wall_ns;
        end_wait(thread, read_clocks_of(thread, 0), 0);
    } else if (thread->handle || thread->kernel_id) {
        rs_reading_t reading = read_clocks_of(thread, thread->handle ? rs_sampler_now_ns(sampler) : 0);

        reading.sleeps += thread->polled.state != RS_STATE_NONE;
        rs_thread_clock_advance(&thread->clock, reading, 0, 0);
    }
    for (size_t i = 0; i < RS_LENGTH(thread->deferred_waits); i++) {
        thread->clock.spent.waiting_ns += thread->deferred_waits[i].weight_ns;
        thread->deferred_waits[i].weight_ns = 0;
    }
    rs_capture(thread, (rs_sample_t){.kind = RS_EVENT_TIME, .stack = is_own ? RS_STACK_OWN : RS_STACK_SAME}, NULL,
               NULL);
}

static bool
is_of(const rs_sampled_thread_t *thread, VALUE handle)
{
    return thread && thread->sampler && thread->handle == handle;
}

/* Without a lock, as a rule. The result has yet to be locked and checked. */
static rs_sampled_thread_t *
find(VALUE handle, bool adding)
{
    rs_sampled_thread_t *thread = is_of(last_here, handle) ? last_here : rs_vm_thread_data(handle);

    if (is_of(thread, handle)) return thread;
    if (!rs_sampler_current()) return NULL;
    rs_sampler_lock_log();

    rs_sampler_t *sampler = rs_sampler_current();
    thread = sampler ? rs_sampled_threads_find(sampler, handle) : NULL;
    if (sampler && !thread && adding) {
        /* The public API reads the stacks of the main Ractor alone. */
        if (rs_vm_can_read(RS_VM_SCHEDULER) || rs_session_on_main_ractor()) {
            thread = rs_sampled_threads_add(sampler, handle);
            if (thread) thread->is_suspended = false;
        } else {
            sampler->recording->losses[RS_LOSS_RACTORS] = 1;
        }
    }
    rs_sampler_unlock_log();
    if (thread) rs_vm_set_thread_data(handle, thread);
    return thread;
}

static bool
lock_as(rs_sampled_thread_t *thread, VALUE handle)
{
    if (!thread) return false;
    rs_sampled_thread_lock(thread);
    if (is_of(thread, handle) && !thread->has_ended) return true;
    rs_sampled_thread_unlock(thread);
    return false;
}

/* Returns whether the CPU clock of the thread's last reading is another than its present one. */
static bool
settle_in(rs_sampled_thread_t *thread)
{
    bool is_first = !thread->home;
    long id = rs_thread_id();
    bool has_moved = !is_first || thread->shares_native_thread || !id || id != thread->kernel_id;

    thread->shares_native_thread |= !is_first && !thread->vm;
    thread->home = &last_here;
    thread->kernel_id = id;
    last_here = thread;
    return has_moved && !is_by_hand;
}

rs_sampled_thread_t *
rs_waits_own_thread(VALUE handle)
{
    rs_sampled_thread_t *thread = find(handle, true);

    if (!lock_as(thread, handle)) return NULL;

    const rs_trigger_t *trigger = thread->sampler->triggers[0];
    bool is_new_here = last_here != thread || thread->home != &last_here, has_moved = is_new_here && settle_in(thread);
    if (is_new_here && trigger->thread_moved) {
        rs_sampled_thread_unlock(thread);
        trigger->thread_moved(thread);
        if (!lock_as(thread, handle)) return NULL;
    }
    if (thread->is_suspended || is_new_here) rs_waits_resume(thread, has_moved);
    rs_sampled_thread_unlock(thread);
    return thread;
}

void
rs_waits_end_own_thread(rs_sampled_thread_t *thread)
{
    rs_sampler_lock_log();
    if (thread && thread->sampler && thread->home == &last_here) {
        rs_sampled_thread_lock(thread);
        if (thread->is_sampled)
            rs_thread_clock_advance(&thread->clock, rs_sampler_read_own_clocks(thread->sampler), 0, 0);
        rs_sampled_thread_unlock(thread);
        rs_sampled_thread_end(thread);
    }
    rs_sampler_unlock_log();
}

/* On any thread of any Ractor, under its scheduler's lock. */
static void
on_thread_state(VALUE handle, rs_thread_state_t entered)
{
    if (!rs_sampler_current() || is_by_hand) return;
    if (entered == RS_THREAD_RUNS) {
        rs_waits_own_thread(handle);
        return;
    }

    rs_sampled_thread_t *thread = find(handle, false);
    if (!lock_as(thread, handle)) return;

    bool ends = entered == RS_THREAD_ENDS || (entered == RS_THREAD_BLOCKS && thread->vm && rs_vm_has_ended(thread->vm));
    if (!ends && entered == RS_THREAD_BLOCKS) rs_waits_suspend(thread);
    if (entered == RS_THREAD_QUEUES) thread->ready_ns = rs_sampler_now_ns(thread->sampler) | 1;
    rs_sampled_thread_unlock(thread);
    if (ends) rs_waits_end_own_thread(thread);
}

bool
rs_waits_watch(bool by_hand)
{
    is_by_hand = by_hand;
    rs_vm_prepare_waiting();
    return by_hand || rs_vm_watch_thread_states(on_thread_state);
}
