/* Samples running time with kernel timers, which signal each thread on its own core.
 *
 * A timer on the thread's CPU clock expires at every kernel tick that finds the thread running. It has no bias, never
 * interrupts a wait, and costs next to nothing. For an interval below the tick a second timer runs on the monotonic
 * clock, but only while the thread holds the GVL and has not been found asleep; the ticks cover the rest. */
#include "os/clock.h"
#include "os/thread.h"
#include "os/timer.h"
#include "sample/gc_pauses.h"
#include "sample/triggers/triggers.h"
#include "vm/intercept.h"

/* However deep the stacks, a thread is held up for at most one part in this many. */
enum { BACK_OFF = 6 };
/* Reading the CPU clock is a system call, so fine samples that come on time do without. */
enum { READ_EVERY_NS = 1000000 };

/* Reused and never freed, as a signal may still be on its way. M:N threads take turns on one. */
typedef struct rs_native_thread {
    _Atomic(rs_sampled_thread_t *) thread;
    _Atomic long kernel_id; /* 0 if it is not in use */
    rs_timer_t ticks, fine;
    atomic_bool fine_is_armed;
    uint64_t fine_interval_ns, fine_due_ns;
    uint64_t fine_left_ns; /* as the thread let go of the GVL */
    uint64_t toggles;
} rs_native_thread_t;

/* Under the log's lock. */
static struct {
    rs_map_t by_id;
    RS_VECTOR(rs_native_thread_t *) spare;
    uint64_t tick_ns;
    bool are_on;
} timers;

static _Thread_local rs_native_thread_t *own_native;

static void
arm_fine(rs_native_thread_t *native, uint64_t interval_ns, uint64_t delay_ns)
{
    native->fine_interval_ns = interval_ns;
    native->fine_due_ns = rs_clock_monotonic_ns() + delay_ns;
    native->fine_is_armed = native->fine.is_open;
    rs_timer_set(&native->fine, delay_ns ? delay_ns : 1);
}

static void
arm_if_fine(rs_native_thread_t *native, rs_sampled_thread_t *thread, uint64_t least_ns)
{
    uint64_t interval_ns = rs_interval_ns(&thread->sampler->interval);

    if (interval_ns < least_ns) interval_ns = least_ns;
    native->fine_is_armed = false;
    if (interval_ns < timers.tick_ns && !thread->is_suspended)
        arm_fine(native, interval_ns, rs_interval_jitter(interval_ns, &thread->random));
}

static void
take_sample(rs_sampled_thread_t *thread, uint64_t interval_ns, bool reads_clocks, const void *context)
{
    const rs_sampler_t *sampler = thread->sampler;
    rs_state_t gc_state = thread->vm && rs_vm_holds_gvl(thread->vm) ? rs_gc_state() : RS_STATE_NONE;
    rs_sample_t sample = {
        .kind = RS_EVENT_RUNNING, .state = gc_state ? gc_state : RS_STATE_RUNNING, .weight_ns = interval_ns};

    sample.end_ns = rs_sampler_now_ns(sampler);
    if (reads_clocks || sample.end_ns >= thread->clock.last.wall_ns + READ_EVERY_NS) {
        rs_reading_t reading = rs_sampler_read_own_clocks(sampler);

        /* C code may wait and compute in turns without the GVL. Its waits so far are counted at this stack. */
        uint64_t outside_ns = thread->is_suspended ? reading.wall_ns - thread->suspended_ns : 0;
        bool slept = reading.sleeps != thread->clock.last.sleeps;
        uint64_t waited_ns = rs_thread_clock_advance(&thread->clock, reading, slept ? outside_ns : 0,
                                                     UINT32_MAX * (uint64_t)(outside_ns > 0));
        rs_waits_count(thread,
                       (rs_sample_t){.state = thread->ready_ns ? RS_STATE_GVL_WAIT : RS_STATE_BLOCKED,
                                     .start_ns = thread->suspended_ns,
                                     .end_ns = thread->suspended_ns + waited_ns,
                                     .weight_ns = waited_ns},
                       rs_interval_ns(&sampler->interval), NULL);
        if (outside_ns) thread->suspended_ns = reading.wall_ns;
    }
    rs_capture(thread, sample, context, NULL);
}

static void
on_fine_timer(rs_native_thread_t *native, rs_sampled_thread_t *thread, const rs_timer_event_t *event, uint64_t now_ns)
{
    uint64_t interval_ns = native->fine_interval_ns;

    if (!native->fine_is_armed) return;
    native->fine_is_armed = false;
    if (event->was_asleep) {
        rs_sample_t sample = {.kind = RS_EVENT_WAITING, .state = RS_STATE_BLOCKED, .weight_ns = interval_ns};

        sample.end_ns = rs_sampler_now_ns(thread->sampler);
        if (thread->sampler->hears_of_waits && thread->sampler->measures_waits) rs_capture(thread, sample, NULL, NULL);
        return;
    }

    take_sample(thread, interval_ns, now_ns > native->fine_due_ns + interval_ns, event->context);
    arm_if_fine(native, thread, (rs_clock_monotonic_ns() - now_ns) * BACK_OFF);
}

static void
on_tick(rs_native_thread_t *native, rs_sampled_thread_t *thread, const rs_timer_event_t *event)
{
    uint64_t interval_ns = rs_interval_ns(&thread->sampler->interval);

    if (native->fine_is_armed) return;
    if (interval_ns > timers.tick_ns) {
        if ((thread->until_sample_ns -= (int64_t)timers.tick_ns) > 0) return;
        thread->until_sample_ns += (int64_t)rs_interval_jitter(interval_ns, &thread->random);
    }
    take_sample(thread, interval_ns > timers.tick_ns ? interval_ns : timers.tick_ns, true, event->context);
    if (thread->handle) arm_if_fine(native, thread, 0);
}

/* Between two M:N threads, a native thread runs neither. And Ruby fires no hook when it calls off an M:N thread's wait
 * at the last moment. */
static bool
is_here(rs_sampled_thread_t *thread)
{
    if (!thread->is_suspended || !thread->shares_native_thread) return true;
    if (!rs_vm_runs_ruby(thread->vm)) return rs_vm_is_in_blocking_region(thread->vm);
    thread->is_suspended = thread->ready_ns != 0;
    return !thread->is_suspended;
}

/* In the signal handler. A thread that is locked is in one of our hooks, which is no part of the program. */
static void
on_timer(const rs_timer_event_t *event)
{
    rs_native_thread_t *native = event->data;
    rs_sampled_thread_t *thread = native->thread;
    bool is_fine = native->fine.is_open && event->timer_id == native->fine.id;
    uint64_t start_ns = rs_clock_monotonic_ns();

    if (!thread || (!is_fine && (!native->ticks.is_open || event->timer_id != native->ticks.id))) return;
    if (!rs_sampled_thread_try(thread)) {
        if (is_fine && native->fine_is_armed) arm_fine(native, native->fine_interval_ns, native->fine_interval_ns / 2);
        return;
    }
    if (thread->is_sampled && thread->native == native && is_here(thread)) {
        if (is_fine) {
            on_fine_timer(native, thread, event, start_ns);
        } else {
            on_tick(native, thread, event);
        }
        thread->sampler->cost_ns += rs_clock_monotonic_ns() - start_ns;
    }
    rs_sampled_thread_unlock(thread);
}

static void
close_native(rs_native_thread_t *native)
{
    native->thread = NULL;
    native->kernel_id = 0;
    native->fine_is_armed = false;
    rs_timer_close(&native->ticks);
    rs_timer_close(&native->fine);
    (void)RS_APPEND(timers.spare, native);
}

static rs_native_thread_t *
open_native(rs_sampler_t *sampler, long id, bool runs_ruby)
{
    uint64_t *slot = rs_map_slot(&timers.by_id, (uintptr_t)id, 0);

    if (!slot) return NULL;
    if (!*slot)
        *slot = (uintptr_t)(timers.spare.count ? timers.spare.items[--timers.spare.count]
                                               : calloc(1, sizeof(rs_native_thread_t)));

    rs_native_thread_t *native = (rs_native_thread_t *)(uintptr_t)*slot;
    if (!native) return NULL;
    native->kernel_id = id;
    if (!native->ticks.is_open) rs_timer_open_ticks(&native->ticks, id, native);
    if (!native->fine.is_open && runs_ruby && rs_interval_ns(&sampler->interval) < timers.tick_ns)
        rs_timer_open_fine(&native->fine, id, native);
    return native;
}

static void
attach(rs_sampled_thread_t *thread, rs_native_thread_t *native)
{
    rs_sampled_thread_t *expected = thread;

    if (thread->native && thread->native != native)
        atomic_compare_exchange_strong(&thread->native->thread, &expected, NULL);
    thread->native = native;
    if (native) native->thread = thread;
}

static void
thread_started(rs_sampled_thread_t *thread)
{
    if (!timers.are_on || thread->has_ended) return;

    bool runs = thread->vm && rs_vm_holds_gvl(thread->vm);
    long id = !thread->shares_native_thread ? thread->kernel_id : runs ? rs_vm_kernel_id(thread->vm) : 0;
    rs_native_thread_t *native = id ? open_native(thread->sampler, id, thread->handle) : NULL;
    rs_sampled_thread_t *earlier = native ? native->thread : NULL;

    /* Ruby keeps the native thread of one that has ended for the next. */
    if (earlier && earlier != thread && !earlier->shares_native_thread && earlier->sampler) {
        earlier->native = NULL;
        rs_sampled_thread_end(earlier);
    }
    rs_sampled_thread_lock(thread);
    attach(thread, native);
    if (native && runs && thread->is_sampled) arm_if_fine(native, thread, 0);
    rs_sampled_thread_unlock(thread);
}

static void
thread_moved(rs_sampled_thread_t *thread)
{
    rs_native_thread_t *native = own_native;
    rs_sampled_thread_t *earlier = native ? native->thread : NULL;

    if (native && native->kernel_id == thread->kernel_id && thread->shares_native_thread &&
        (!earlier || earlier->handle)) {
        rs_sampled_thread_lock(thread);
        attach(thread, native);
        rs_sampled_thread_unlock(thread);
        return;
    }
    rs_sampler_lock_log();
    if (thread->sampler && thread->sampler->is_running) {
        thread_started(thread);
        own_native = thread->native;
    }
    rs_sampler_unlock_log();
}

static void
thread_ended(rs_sampled_thread_t *thread)
{
    rs_native_thread_t *native = thread->native;

    attach(thread, NULL);
    if (!native || !native->kernel_id || native->thread) return;
    native->fine_is_armed = false;
    if (thread->shares_native_thread) return;
    rs_map_delete(&timers.by_id, (uintptr_t)native->kernel_id, 0);
    close_native(native);
}

static void
thread_suspended(rs_sampled_thread_t *thread)
{
    rs_native_thread_t *native = thread->native;

    if (!native || !native->fine_is_armed) return;
    native->fine_is_armed = false;
    native->fine_left_ns = rs_timer_set(&native->fine, 0) + 1;
    /* Switching the timer off and on costs half of what a sample does. */
    if (++native->toggles % 2) rs_interval_count(&thread->sampler->interval);
}

static void
thread_resumed(rs_sampled_thread_t *thread, uint64_t ran_ns)
{
    rs_native_thread_t *native = thread->native;

    if (!native || native->fine_is_armed || rs_interval_ns(&thread->sampler->interval) >= timers.tick_ns) return;
    if (native->fine_left_ns) {
        arm_fine(native, native->fine_interval_ns, native->fine_left_ns);
    } else {
        arm_if_fine(native, thread, 0);
    }
    native->fine_left_ns = 0;
}

void
rs_timers_wake(rs_sampled_thread_t *thread)
{
    if (timers.are_on && rs_vm_holds_gvl(thread->vm)) thread_resumed(thread, 0);
}

bool
rs_timers_know_thread(long kernel_id)
{
    return rs_map_find(&timers.by_id, (uintptr_t)kernel_id, 0);
}

static void
start(rs_sampler_t *sampler)
{
    timers.are_on = rs_timer_claim_signal(on_timer);
    RS_EACH_SAMPLED_THREAD (sampler, thread) thread_started(thread);
}

static void
stop(rs_sampler_t *sampler)
{
    timers.are_on = false;
    RS_EACH_SAMPLED_THREAD (sampler, thread) {
        rs_sampled_thread_lock(thread);
        attach(thread, NULL);
        /* It may be on another native thread by the time that it is sampled again. */
        if (thread->shares_native_thread) thread->home = NULL;
        rs_sampled_thread_unlock(thread);
    }
    RS_MAP_EACH_POINTER (&timers.by_id, rs_native_thread_t, native) close_native(native);
    rs_map_free(&timers.by_id);
}

/* A library may take the signal over without `trap`. */
static uint64_t
check_signal(rs_sampler_t *sampler)
{
    if (timers.are_on && !rs_timer_has_signal()) {
        stop(sampler);
        start(sampler);
    }
    return UINT64_MAX;
}

static VALUE
set_lent(VALUE lent)
{
    rs_sampler_lock_log();

    rs_sampler_t *sampler = rs_sampler_current();
    if (sampler && sampler->is_running && sampler->triggers[0] == &rs_timer_trigger) {
        stop(sampler);
        if (!RTEST(lent)) start(sampler);
    }
    if (RTEST(lent)) rs_timer_release_signal();
    rs_sampler_unlock_log();
    return Qnil;
}

static VALUE lend_signal_to_trap(int argc, VALUE *argv, VALUE self);

static rs_intercept_t trap_intercept = {.replacement = lend_signal_to_trap};

/* So that `trap` returns the handler that it would have without us, and no tick reaches one that it has just set. */
static VALUE
lend_signal_to_trap(int argc, VALUE *argv, VALUE self)
{
    set_lent(Qtrue);
    return rb_ensure(rs_vm_call_original, (VALUE) & (rs_original_call_t){&trap_intercept, argc, argv, self}, set_lent,
                     Qfalse);
}

/* A child inherits no timer, and their ids may come to mean the program's own. */
static void
forget_timers(void)
{
    RS_MAP_EACH_POINTER (&timers.by_id, rs_native_thread_t, native)
        native->ticks.is_open = native->fine.is_open = false;
}

static void
watch_process(void)
{
    VALUE signal = rb_const_get(rb_cObject, rb_intern("Signal"));
    const VALUE owners[] = {rb_singleton_class(signal), signal, rb_singleton_class(rb_mKernel), rb_mKernel};

    for (size_t i = 0; i < RS_LENGTH(owners); i++) rs_vm_intercept(owners[i], "trap", &trap_intercept);
    rs_thread_around_fork(NULL, NULL, forget_timers);
}

bool
rs_timers_prepare(rs_sampler_t *sampler)
{
    rs_timer_t trial;

    if (!rs_timer_claim_signal(on_timer) || !rs_timer_open_ticks(&trial, rs_thread_id(), NULL)) return false;
    rs_timer_close(&trial);
    if (!timers.tick_ns) watch_process();
    sampler->interval.cheap_ns = timers.tick_ns = rs_timer_kernel_tick_ns();
    /* A fine timer finds C code that sleeps with the GVL, so it is a default only where that does no harm. */
    sampler->interval.finest_ns = sampler->interval.given_ns || rs_timer_resumes_sleeps() ? 0 : timers.tick_ns;
    return true;
}

const rs_trigger_t rs_timer_trigger = {
    .start = start,
    .stop = stop,
    .thread_started = thread_started,
    .thread_ended = thread_ended,
    .thread_moved = thread_moved,
    .thread_suspended = thread_suspended,
    .thread_resumed = thread_resumed,
    .poll = check_signal,
};
