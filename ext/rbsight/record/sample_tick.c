/* One tick: finds out what each thread is doing, and gets its stack in the least intrusive way that is exact.
 *
 * Only the holder of the GVL can change its stack, so only it is signalled, and only while it is really running. */
#include "os/thread.h"
#include "record/gc_pauses.h"
#include "record/sample_state.h"

#ifdef RS_PRIVATE_VM
enum { LONGEST_SKIP = 16, LONGEST_GLANCING = 512, TICKS_AFTER_NO_ANSWER = 32, MOST_DISPLACED = 7 };

static bool
measures_cpu(void)
{
    return rs_sampling.recording->options.measure == RS_MEASURE_CPU;
}

static bool
may_signal(void)
{
    return rs_sampling.recording->options.signals && !rs_sampling.signal_is_lent;
}

/* Idle threads must cost little. One that has stood still for long is passed over for some ticks, and on most of the
 * others gets only a glance at its innermost frames. Neither gap exceeds an eighth of the time it has stood still. */
static uint32_t
gap_for(const rs_sampled_thread_t *thread, uint32_t longest)
{
    uint32_t gap = thread->still_ticks / 8;

    /* Threads that started together must not all fall due together. */
    return gap < longest ? (gap ? gap : 1) : longest - thread->base.serial % (longest / 4);
}

static bool
is_due_a_close_look(const rs_sampled_thread_t *thread)
{
    return thread->still_ticks >= thread->next_close_look;
}

static void
wake(rs_sampled_thread_t *thread)
{
    thread->still_ticks = thread->next_close_look = 0;
    rs_sampling.roster.items[thread->roster_slot].due_tick = 0;
}

/* A thread's CPU clock moves between two readings only if it is on a CPU. If it has run at all since the last look,
 * it may also be waiting for one, which only the slower call can tell. */
static void
ask_kernel(rs_sampled_thread_t *thread, bool thoroughly)
{
    uint64_t before = thread->cpu_ns, first = rs_thread_cpu_ns(thread->kernel_id);

    if (first == before && !thread->on_cpu) return;
    thread->cpu_ns = rs_thread_cpu_ns(thread->kernel_id);
    thread->on_cpu = thread->cpu_ns != first;
    thread->runnable = thread->on_cpu || (thoroughly && rs_thread_is_runnable(thread->kernel_id));
    if (thread->cpu_ns < before) thread->cpu_ns = before; /* it has ended */
}

/* M:N threads move between native threads. */
static bool
follow_native_thread(rs_sampled_thread_t *thread)
{
    long before = thread->kernel_id;

    if (!rs_vm_native_thread(thread->vm, &thread->native, &thread->kernel_id)) thread->kernel_id = 0;
    if (thread->kernel_id != before) {
        thread->cpu_ns = thread->counted_cpu_ns = rs_thread_cpu_ns(thread->kernel_id);
        thread->runnable = true;
        thread->on_cpu = false;
    }
    return thread->kernel_id != 0;
}

/* With the CPU clock, a running thread's sample stands for all the CPU time since its last one. A thread's first
 * stands for a whole tick at least, which makes up for the threads that end before any tick finds them. */
static rs_run_t
weigh(rs_sampled_thread_t *thread, rs_run_t run, rs_state_t state)
{
    uint64_t interval_ns = rs_sampling.recording->options.interval_ns;

    run.state = state;
    if (run.start_ns + interval_ns < thread->born_ns) run.start_ns = thread->born_ns - interval_ns;
    run.weight_ns = run.end_ns - run.start_ns;
    if (!measures_cpu()) return run;
    if (state == RS_STATE_BLOCKED || state == RS_STATE_GVL_WAIT) return (rs_run_t){0};
    if (rs_vm_shares_native_thread(thread->vm)) return run;

    bool first = thread->born_ns && !thread->weighed;
    uint64_t used_ns = thread->cpu_ns - thread->counted_cpu_ns;
    run.weight_ns = first && used_ns < interval_ns ? interval_ns : used_ns;
    thread->counted_cpu_ns = thread->cpu_ns;
    thread->weighed = true;
    return run;
}

static void
log_unseen(rs_sampled_thread_t *thread)
{
    if (thread->unseen.samples) rs_log_run(thread, thread->unseen);
    thread->unseen = (rs_run_t){0};
    thread->stack_is_tentative = false;
}

/* For a stack that was read without a signal. */
static bool
log_stack_of_tier(rs_sampled_thread_t *thread, rs_tier_t tier)
{
    if (thread->stack_is_tentative) log_unseen(thread);
    thread->tier = tier;
    return rs_log_stack(thread);
}

static void
log_seen(rs_sampled_thread_t *thread, rs_run_t run)
{
    log_unseen(thread);
    if (run.samples) rs_log_run(thread, run);
}

/* Keeps the tick for the next stack that can be had. */
static void
postpone(rs_run_t *kept, rs_run_t run)
{
    if (!run.samples) return;
    if (kept->samples) run.start_ns = kept->start_ns;
    run.weight_ns += kept->weight_ns;
    run.samples += kept->samples;
    *kept = run;
}

/* C code that runs without the GVL is interrupted only for its native frames. One that waits for a CPU may be waiting
 * for the ticker's. If not, the GVL is held up in vain, so for a while such threads stay where they were last seen.
 * Returns whether its stack has changed. */
static bool
look_without_gvl(rs_sampled_thread_t *thread, bool running, bool moved)
{
    rs_answer_t answer;
    bool native = running && rs_sampling.recording->options.native && may_signal();

    if (native && (thread->on_cpu || rs_sampling.ticks >= rs_sampling.patient_from_tick)) {
        if (rs_signal_without_gvl(thread, &answer)) return log_stack_of_tier(thread, answer.tier);
        rs_sampling.patient_from_tick = rs_sampling.ticks + TICKS_AFTER_NO_ANSWER;
    }
    if (native && !moved && thread->tier) return false;
    rs_vm_copy_stack(rs_vm_fiber_of(thread->vm), rs_sampling.copy);
    return log_stack_of_tier(thread, running ? rs_machine_tier_without_gvl(rs_sampling.copy) : RS_TIER_NONE);
}

static void
sample_without_gvl(rs_sampled_thread_t *thread, rs_run_t run, bool readable)
{
    uint64_t fingerprint = rs_vm_stack_fingerprint(rs_vm_fiber_of(thread->vm));
    bool moved = fingerprint != thread->fingerprint || !thread->has_stack;

    thread->in_blocking_region = !thread->waits_for_gvl && rs_vm_is_in_blocking_region(thread->vm);
    if (moved || thread->waits_for_gvl) wake(thread);
    if (thread->in_blocking_region && moved && follow_native_thread(thread)) {
        thread->runnable = false;
        ask_kernel(thread, false);
    }

    rs_state_t state = thread->waits_for_gvl                            ? RS_STATE_GVL_WAIT
                       : thread->in_blocking_region && thread->runnable ? RS_STATE_RUNNING
                                                                        : RS_STATE_BLOCKED;
    bool look = moved || state == RS_STATE_RUNNING || thread->tier || is_due_a_close_look(thread);
    run = weigh(thread, run, state);
    if (look && readable) {
        if (look_without_gvl(thread, state == RS_STATE_RUNNING, moved)) wake(thread);
        thread->next_close_look = thread->still_ticks + gap_for(thread, LONGEST_GLANCING);
        thread->fingerprint = fingerprint;
    } else if (moved) {
        postpone(&thread->unseen, run);
        return;
    }
    thread->still_ticks++;
    log_seen(thread, run);
    if (state == RS_STATE_BLOCKED) {
        rs_sampling.roster.items[thread->roster_slot].due_tick = rs_sampling.ticks + gap_for(thread, LONGEST_SKIP);
    }
}

/* The snapshot is whole if the thread used no CPU while it was taken. */
static bool
copy_sleeping_stack(const rs_sampled_thread_t *thread)
{
    uint64_t cpu_ns = rs_thread_cpu_ns(thread->kernel_id);

    if (!cpu_ns || !rs_vm_snapshot_stack(rs_vm_fiber_of(thread->vm), &rs_sampling.snapshot)) return false;
    if (rs_thread_cpu_ns(thread->kernel_id) != cpu_ns) return false;
    rs_vm_copy_snapshot(&rs_sampling.snapshot, rs_sampling.copy);
    return true;
}

static void
log_answer(rs_sampled_thread_t *thread, const rs_answer_t *answer)
{
    rs_state_t state = answer->gc_state ? answer->gc_state : RS_STATE_RUNNING;

    if (thread->stack_is_tentative && thread->unseen.state != state) log_unseen(thread);
    thread->tier = answer->tier;
    rs_log_stack(thread);
}

static void
await_better_stack(rs_sampled_thread_t *thread, rs_run_t run)
{
    postpone(&thread->unseen, run);
    thread->stack_is_tentative = true;
}

/* A thread that waits for a CPU cannot show its registers, but it will as it resumes, in the same place. */
static void
await_registers(rs_sampled_thread_t *thread, rs_run_t run)
{
    if (!thread->stack_is_tentative || thread->unseen.state != run.state) {
        log_stack_of_tier(thread, RS_TIER_NONE);
        log_unseen(thread);
    }
    await_better_stack(thread, run);
}

static uint64_t
sample_holder(rs_sampled_thread_t *thread, rs_run_t run, rs_state_t gc_state)
{
    bool native = follow_native_thread(thread), readable = rs_stacks_are_readable(gc_state), logged = false,
         asleep = false;
    bool signals = native && thread->runnable && may_signal() && (readable || rs_sampling.recording->options.native);
    rs_answer_t answer = {0};

    if (signals && rs_signal_holder(thread, &answer)) {
        gc_state = answer.gc_state;
        rs_sampling.took_holders_core = answer.shares_core;
        readable = logged = answer.has_stack;
        if (logged) log_answer(thread, &answer);
    } else if (native && readable && !thread->on_cpu) {
        asleep = copy_sleeping_stack(thread);
    }

    run = weigh(thread, run, gc_state ? gc_state : thread->runnable ? RS_STATE_RUNNING : RS_STATE_BLOCKED);
    wake(thread);
    thread->fingerprint = 0;
    thread->in_blocking_region = false;
    if (asleep && signals && rs_machine_is_on()) {
        await_registers(thread, run);
    } else if (logged && answer.is_displaced && thread->unseen.samples < MOST_DISPLACED) {
        /* A signal is microseconds on its way, so every system call would be charged for that much of the code before
         * it. The limit keeps a tick from being carried far. */
        await_better_stack(thread, run);
    } else if (logged || asleep || (!readable && thread->has_stack)) {
        /* In the last case the stack is the one that was logged as this GC began to mark. */
        if (asleep) log_stack_of_tier(thread, RS_TIER_NONE);
        log_seen(thread, run);
    } else {
        postpone(&thread->unseen, run);
        if (!may_signal()) rs_vm_trigger_job_on(thread->vm);
    }
    return answer.held_up_ns;
}

static void
note_gvl_waiter(VALUE handle)
{
    rs_sampled_thread_t *thread = rs_sampled_thread(handle);

    if (!thread) return;
    thread->waits_for_gvl = true;
    rs_sampling.roster.items[thread->roster_slot].due_tick = 0;
}

/* Before the scheduler is locked: a thread that ran into that lock would seem to be blocked. The likely holder of
 * the GVL comes last, to leave it the least time to block before its signal arrives. */
static rs_sampled_thread_t *
survey_threads(void)
{
    rs_vm_thread_t holder = rs_vm_gvl_holder();
    rs_sampled_thread_t *likely_holder = NULL;

    for (size_t i = 0; i < rs_sampling.roster.count; i++) {
        rs_sampled_thread_t *thread = rs_sampling.roster.items[i].thread;

        if (rs_sampling.roster.items[i].vm == holder) {
            likely_holder = thread;
        } else if (rs_sampling.roster.items[i].due_tick > rs_sampling.ticks) {
            continue;
        } else if (thread->in_blocking_region && (thread->runnable || is_due_a_close_look(thread))) {
            ask_kernel(thread, true);
        }
    }
    if (likely_holder) {
        likely_holder->on_cpu |= likely_holder->fingerprint != 0; /* it has just come to hold it: ask afresh */
        ask_kernel(likely_holder, true);
    }
    return likely_holder;
}

void
rs_sample_catch_up(rs_sampled_thread_t *thread)
{
    uint64_t skipped = rs_sampling.ticks - thread->sampled_until_tick;
    rs_run_t run = {
        .start_ns = thread->sampled_until_ns, .end_ns = rs_sampling.last_tick_ns, .samples = (uint32_t)skipped};

    if (skipped && thread->still_ticks) {
        log_seen(thread, weigh(thread, run, RS_STATE_BLOCKED));
        thread->still_ticks += skipped;
    }
    thread->sampled_until_tick = rs_sampling.ticks;
    thread->sampled_until_ns = rs_sampling.last_tick_ns;
}

static void
count_this_tick(rs_sampled_thread_t *thread, uint64_t now_ns)
{
    rs_sample_catch_up(thread);
    thread->sampled_until_tick++;
    thread->sampled_until_ns = now_ns;
}

static void
sample_others(const rs_sampled_thread_t *holder, rs_run_t run, bool readable)
{
    rs_vm_each_gvl_waiter(note_gvl_waiter);
    for (size_t i = 0; i < rs_sampling.roster.count; i++) {
        rs_sampled_thread_t *thread = rs_sampling.roster.items[i].thread;

        if (thread == holder || rs_sampling.roster.items[i].due_tick > rs_sampling.ticks) continue;
        count_this_tick(thread, run.end_ns);
        if (rs_vm_has_stack(thread->vm)) {
            sample_without_gvl(thread, run, readable);
        } else if (rs_vm_has_ended(thread->vm)) {
            /* It has ended, and waits for the next GC to be forgotten. */
            wake(thread);
            rs_sampling.roster.items[i].due_tick = UINT64_MAX;
        }
        thread->waits_for_gvl = false;
    }
}

/* Without the scheduler's lock no stack can be read from here. The running thread reads its own at its next
 * safepoint, and the others theirs when they wake. */
static void
tick_for_mn_threads(rs_run_t run)
{
    rs_vm_thread_t holder = rs_vm_gvl_holder();
    rs_state_t gc_state = rs_gc_state();

    for (size_t i = 0; i < rs_sampling.roster.count; i++) {
        rs_sampled_thread_t *thread = rs_sampling.roster.items[i].thread;

        if (thread->vm == holder) {
            if (measures_cpu()) ask_kernel(thread, false);
            postpone(&thread->unseen, weigh(thread, run, gc_state ? gc_state : RS_STATE_RUNNING));
            rs_vm_trigger_job_on(holder);
        } else if (!rs_vm_has_ended(thread->vm)) {
            postpone(&thread->asleep, weigh(thread, run, RS_STATE_BLOCKED));
        }
    }
    rs_sampling.last_tick_ns = run.end_ns;
}

void
rs_sample_sleeper(rs_sampled_thread_t *thread)
{
    if (!thread->asleep.samples) return;
    if (rs_vm_has_stack(thread->vm) && !rs_gc_state()) {
        rs_vm_copy_stack(rs_vm_fiber_of(thread->vm), rs_sampling.copy);
        log_stack_of_tier(thread, RS_TIER_NONE);
    }
    log_seen(thread, thread->asleep);
    thread->asleep = (rs_run_t){0};
}

uint64_t
rs_sample_tick(uint64_t now_ns)
{
    rs_run_t run = {.start_ns = rs_sampling.last_tick_ns, .end_ns = now_ns, .samples = 1};
    uint64_t held_up_ns = 0;

    if (rs_sampling.mn_threads) {
        tick_for_mn_threads(run);
        return 0;
    }

    const rs_sampled_thread_t *surveyed = survey_threads();
    if (!rs_vm_lock_scheduler()) return 0;

    rs_vm_thread_t holder_vm = rs_vm_gvl_holder();
    /* At once: the holder runs on, and will wait at this lock if it is about to release the GVL. */
    uint64_t fingerprint = holder_vm ? rs_vm_stack_fingerprint(rs_vm_fiber_of(holder_vm)) : 0;
    rs_sampled_thread_t *holder = holder_vm ? rs_sampled_thread(rs_vm_thread_handle(holder_vm)) : NULL;
    rs_state_t gc_state = rs_gc_state();
    if (!gc_state) rs_sampling.may_be_moving = false;
    if (holder && rs_vm_has_stack(holder->vm)) {
        holder->runnable |= holder != surveyed;
        holder->fingerprint = fingerprint;
        count_this_tick(holder, now_ns);
        held_up_ns = sample_holder(holder, run, gc_state);
    }
    sample_others(holder, run, rs_stacks_are_readable(gc_state));
    rs_vm_unlock_scheduler();
    rs_gc_note_tick(run.start_ns, run.end_ns, gc_state);
    rs_sampling.ticks++;
    rs_sampling.last_tick_ns = now_ns;
    rs_sampling.cost_ns += held_up_ns;
    return held_up_ns;
}

void
rs_sample_own_stack(void)
{
    rs_sampled_thread_t *thread = rs_sampled_thread(rb_thread_current());

    if (!thread) return;
    rs_sample_catch_up(thread);
    wake(thread);
    thread->fingerprint = 0;
    rs_vm_copy_stack(rs_vm_current_fiber(), rs_sampling.copy);
    log_stack_of_tier(thread, RS_TIER_NONE);
    log_unseen(thread);
}
#endif
