#include "record/safepoint_sampler.h"

#include "os/clock.h"
#include "record/gc_pauses.h"
#include "record/paths.h"
#include "record/samples.h"
#include "record/tick_accounts.h"
#include "vm/heap.h"
#include "vm/hooks.h"
#include "vm/own_stack.h"
#include "vm/thread_states.h"

static const uint64_t CHECKPOINT_EVERY_NS = 4 * RS_NS_PER_SECOND;
/* However deep the stacks or large the checkpoints, each holds the program up for at most one part in so many. */
static const uint64_t BACK_OFF = 6, CHECKPOINT_BACK_OFF = 50;

typedef struct {
    rs_thread_t base;
    rs_account_t account;
    bool is_open;
    uint64_t sampled_until_ns;
    uint32_t last_node;
    size_t last_span; /* in the timeline, plus one */
} sampled_t;

static struct {
    rs_recording_t *recording;
    rs_stack_copy_t *copy;
    bool hooked, running;
    int start_error;
    uint64_t cost_ns, checkpoint_at_ns;
} sampler;

/* By native thread, since M:N threads share theirs. A reading from before the last resume is void. */
static _Thread_local struct {
    uint64_t ns, resumed_ns;
    uint64_t unplaced_ns; /* used between ticks that all found it waiting */
    bool is_new;
} cpu;

static uint64_t
elapsed_ns(void)
{
    return rs_clock_monotonic_ns() - sampler.recording->started_ns;
}

static sampled_t *
meet(VALUE handle)
{
    sampled_t *thread = (sampled_t *)rs_threads_meet(&sampler.recording->threads, handle);

    sampler.recording->losses[RS_LOSS_OUT_OF_MEMORY] += !thread;
    if (!thread || thread->is_open) return thread;
    thread->is_open = true;
    rs_accounts_open(handle, &thread->account);
    return thread;
}

static void
restart_cpu_clock(bool is_new)
{
    cpu.ns = rs_clock_cpu_ns();
    if (cpu.resumed_ns != sampler.recording->resumed_ns) cpu.unplaced_ns = 0;
    cpu.resumed_ns = sampler.recording->resumed_ns;
    cpu.is_new = is_new;
}

/* A thread's first sample stands for a whole tick at least, which makes up for the threads that no tick finds. */
static uint64_t
take_cpu_ns(void)
{
    bool known = cpu.resumed_ns == sampler.recording->resumed_ns;
    uint64_t before_ns = cpu.ns, least_ns = cpu.is_new || !known ? sampler.recording->options.interval_ns : 0;

    restart_cpu_clock(false);
    return known && cpu.ns > before_ns + least_ns ? cpu.ns - before_ns : least_ns;
}

static uint32_t
below(uint32_t node, const char *name)
{
    return rs_recording_child(sampler.recording, node, rs_paths_pseudo_frame(sampler.recording, name));
}

/* The node of the stack that was copied last. */
static uint32_t
node_of_copy(const sampled_t *thread)
{
    rs_stack_copy_t *copy = sampler.copy;
    uint32_t node = rs_recording_thread_root(sampler.recording, &thread->base);

    if (copy->cut || !copy->count) node = below(node, copy->cut ? "(stack cut)" : RS_OUTSIDE_RUBY);
    for (size_t i = 0; i < copy->count; i++) {
        rs_vm_place_frame(&copy->frames[i]);
        node = rs_paths_descend(sampler.recording, node, &copy->frames[i]);
    }
    return node;
}

static uint32_t
node_of_unknown_wait(const sampled_t *thread)
{
    return below(rs_recording_thread_root(sampler.recording, &thread->base), "(waiting)");
}

static void
add_span(sampled_t *thread, uint32_t node, uint64_t duration_ns)
{
    rs_timeline_t *timeline = &sampler.recording->timeline;
    rs_span_t span = {thread->sampled_until_ns, thread->sampled_until_ns + duration_ns, thread->base.group, node};
    rs_span_t *last = thread->last_span - 1 < timeline->spans.count ? &timeline->spans.items[thread->last_span - 1] : 0;

    if (last && last->node == node && last->end_ns == span.start_ns) {
        last->end_ns = span.end_ns;
    } else {
        rs_timeline_add(timeline, span);
        thread->last_span = timeline->spans.count;
    }
}

static void
count(sampled_t *thread, uint32_t leaf, rs_state_t state, rs_ticks_t ticks, uint64_t weight_ns)
{
    rs_samples_t samples = {.state = state, .count = ticks.count, .weight_ns = weight_ns};

    if (state == RS_STATE_GC_MARK || state == RS_STATE_GC_SWEEP) leaf = below(leaf, rs_paths_gc_name(state));
    add_span(thread, rs_samples_add(sampler.recording, leaf, samples), ticks.ns);
}

static rs_ticks_t
sum_of(const rs_spent_t *spent)
{
    rs_ticks_t sum = {0};

    for (int state = 0; state < RS_STATE_COUNT; state++) {
        sum.count += spent->by_state[state].count;
        sum.ns += spent->by_state[state].ns;
    }
    return sum;
}

/* With the CPU clock, `cpu_ns` is shared out between the GC's ticks and the running ones. Returns what is left. */
static uint64_t
count_all(sampled_t *thread, const rs_spent_t *spent, uint32_t node, uint32_t wait_node, uint64_t cpu_ns)
{
    static const rs_state_t IN_ORDER[] = {RS_STATE_GC_MARK, RS_STATE_GC_SWEEP, RS_STATE_RUNNING, RS_STATE_BLOCKED,
                                          RS_STATE_GVL_WAIT};
    bool by_cpu = sampler.recording->options.measure == RS_MEASURE_CPU;
    uint64_t end_ns = rs_accounts_last_tick_ns(), all_ns = sum_of(spent).ns;

    if (thread->sampled_until_ns + all_ns < end_ns) thread->sampled_until_ns = end_ns - all_ns;
    for (size_t i = 0; i < RS_LENGTH(IN_ORDER); i++) {
        rs_state_t state = IN_ORDER[i];
        rs_ticks_t ticks = spent->by_state[state];
        bool waited = state == RS_STATE_BLOCKED || state == RS_STATE_GVL_WAIT;
        uint64_t weight_ns = by_cpu && (state == RS_STATE_RUNNING || cpu_ns < ticks.ns) ? cpu_ns : ticks.ns;

        if (!ticks.ns || (by_cpu && waited)) weight_ns = 0;
        if (by_cpu) cpu_ns -= weight_ns;
        if (weight_ns) count(thread, waited ? wait_node : node, state, ticks, weight_ns);
        thread->sampled_until_ns += ticks.ns;
    }
    return by_cpu ? cpu_ns : 0;
}

static void
move_ticks(rs_spent_t *spent, rs_state_t from, rs_state_t to, uint64_t ns)
{
    rs_ticks_t *source = &spent->by_state[from];

    if (!source->ns) return;

    uint64_t moved = (uint64_t)((double)source->count * (double)ns / (double)source->ns + 0.5);
    *source = (rs_ticks_t){source->count - moved, source->ns - ns};
    spent->by_state[to] = (rs_ticks_t){spent->by_state[to].count + moved, spent->by_state[to].ns + ns};
}

/* Only the thread's CPU clock tells of C code that ran without the GVL, and of waits where Ruby does not. */
static void
mend_states(rs_spent_t *spent, uint64_t cpu_ns)
{
    uint64_t margin_ns = sampler.recording->options.interval_ns + RS_CPU_CLOCK_GRAIN_NS;
    uint64_t ran_ns = spent->by_state[RS_STATE_RUNNING].ns, blocked_ns = spent->by_state[RS_STATE_BLOCKED].ns;
    uint64_t busy_ns = ran_ns + spent->by_state[RS_STATE_GC_MARK].ns + spent->by_state[RS_STATE_GC_SWEEP].ns;
    bool never_slept = !RS_CPU_CLOCK_GRAIN_NS && blocked_ns && cpu_ns > busy_ns + blocked_ns * 3 / 4;

    if (never_slept || cpu_ns > busy_ns + margin_ns) {
        uint64_t ns = cpu_ns - busy_ns;
        move_ticks(spent, RS_STATE_BLOCKED, RS_STATE_RUNNING, ns < blocked_ns ? ns : blocked_ns);
    } else if (!rs_accounts_hear_of_waits() && ran_ns > cpu_ns + margin_ns) {
        move_ticks(spent, RS_STATE_RUNNING, RS_STATE_BLOCKED, ran_ns - cpu_ns);
    }
}

/* A tick flags the thread that ran last. That one takes its sample before it leaves the call in which it waited, but
 * any other only later, somewhere else. */
static bool
has_waited_at(uint32_t node)
{
    static const char *const WAITS[] = {"sleep", "join", "value", "pop", "wait", "select", "read", "gets", "accept"};
    const rs_recording_t *recording = sampler.recording;

    if (rs_accounts_hear_of_waits() || recording->threads.met == 1) return true;

    const rs_function_t *function = rs_names_function_of(&recording->names, recording->tree.nodes.items[node].frame);
    if (!function || (function->key.file && *rs_names_text(&recording->names, function->key.file) != '<')) return false;

    const char *name = rs_names_text(&recording->names, function->key.name);
    for (size_t i = 0; i < RS_LENGTH(WAITS); i++) {
        if (strstr(name + strcspn(name, "#."), WAITS[i])) return true;
    }
    return false;
}

static void
sample_self(void)
{
    sampled_t *thread = meet(rb_thread_current());
    rs_spent_t spent = thread ? rs_accounts_take(&thread->account, true) : (rs_spent_t){0};
    uint64_t ticks = sum_of(&spent).count;

    if (!ticks) return;

    uint64_t cpu_ns = take_cpu_ns();
    mend_states(&spent, cpu_ns);
    cpu_ns += cpu.unplaced_ns;
    rs_vm_copy_own_stack(sampler.copy);
    if (sampler.copy->cut) sampler.recording->losses[RS_LOSS_CUT_STACKS] += ticks;

    uint32_t node = thread->last_node = node_of_copy(thread);
    bool lost_wait = spent.by_state[RS_STATE_BLOCKED].ns && !has_waited_at(node);
    cpu.unplaced_ns = count_all(thread, &spent, node, lost_wait ? node_of_unknown_wait(thread) : node, cpu_ns);
}

/* A thread that is still waiting, or has ended. */
static void
sample_other(sampled_t *thread, bool may_read)
{
    rs_spent_t spent = rs_accounts_take(&thread->account, false);

    if (!sum_of(&spent).count || sampler.recording->options.measure == RS_MEASURE_CPU) return;
    if (!rs_accounts_hear_of_waits()) {
        if (rs_threads_has_ended(&thread->base)) return; /* at some unknown time */
        move_ticks(&spent, RS_STATE_RUNNING, RS_STATE_BLOCKED, spent.by_state[RS_STATE_RUNNING].ns);
    }

    bool read = may_read && rs_vm_copy_stack_of(thread->base.handle, sampler.copy) && sampler.copy->count;
    uint32_t wait_node = read ? node_of_copy(thread) : node_of_unknown_wait(thread);
    count_all(thread, &spent, read || !thread->last_node ? wait_node : thread->last_node, wait_node, 0);
}

/* Where naming a frame allocates, a GC must not forget a thread in the middle of the loop. */
static void
sample_others(void)
{
    bool was_enabled = !RS_HEAP_IS_OPEN && !RTEST(rb_gc_disable());

    RS_EACH_THREAD (&sampler.recording->threads, sampled_t, thread) {
        if (thread->is_open && thread->base.handle != rb_thread_current()) sample_other(thread, true);
    }
    if (was_enabled) rb_gc_enable();
}

static void
on_thread_begin(VALUE unused, rb_trace_arg_t *event)
{
    if (sampler.recording->forked) rs_recording_restart(sampler.recording);
    meet(rb_thread_current());
    if (cpu.resumed_ns != sampler.recording->resumed_ns) restart_cpu_clock(true);
}

static void
set_running(bool running)
{
    if (!running) rs_accounts_set_ticking(false);
    sampler.running = running;
    rs_accounts_lock();
    rs_gc_set_counting(running);
    rs_accounts_unlock();
    if (!running) return;
    restart_cpu_clock(false);
    sampler.start_error = rs_accounts_set_ticking(true);
    sampler.recording->losses[RS_LOSS_OUT_OF_MEMORY] += sampler.start_error != 0;
}

/* The other threads are left until they are known to be alive, which is just after the pause. */
static void
settle(void)
{
    set_running(false);
    sample_self();
}

static void
pause_or_resume(void)
{
    if (sampler.recording->paused) return;
    sample_others();
    set_running(true);
}

static void
begin(void)
{
    sampler.checkpoint_at_ns = CHECKPOINT_EVERY_NS / 4;
    meet(rb_thread_current());
    if (!sampler.recording->paused) set_running(true);
}

static void
start(rs_recording_t *recording)
{
    sampler.recording = recording;
    sampler.copy = malloc(sizeof(*sampler.copy));
    if (!sampler.copy) rb_memerror();
    rs_accounts_start(recording);
    rs_vm_add_hook(on_thread_begin, RUBY_EVENT_THREAD_BEGIN);
    sampler.hooked = true;

    VALUE threads = rs_vm_ask_threads();
    rs_recording_restart(recording);
    for (long i = 0; i < RARRAY_LEN(threads); i++) meet(RARRAY_AREF(threads, i));
    if (sampler.start_error) rb_syserr_fail(sampler.start_error, "rbsight cannot start its sampling thread");
}

/* The clock stands still meanwhile, so that no method is charged for it. */
static void
save_checkpoint(void)
{
    rs_buffer_t doc = {0};
    uint64_t start_ns = elapsed_ns();

    rs_accounts_set_ticking(false);
    if (rs_accounts_hear_of_waits()) sample_others();
    sampler.recording->export_checkpoint(&doc);
    sampler.recording->save_checkpoint(&doc);
    rs_buffer_free(&doc);
    set_running(true);

    uint64_t rest_ns = (elapsed_ns() - start_ns) * CHECKPOINT_BACK_OFF;
    sampler.checkpoint_at_ns = start_ns + (rest_ns > CHECKPOINT_EVERY_NS ? rest_ns : CHECKPOINT_EVERY_NS);
}

static void
job(void)
{
    if (!sampler.running) return;

    uint64_t start_ns = elapsed_ns(), start_cpu_ns = rs_clock_cpu_ns();
    sample_self();
    rs_names_loosen(&sampler.recording->names);

    /* By the CPU clock where that is fine enough, so that a thread which lost its CPU here does not stop the ticks. */
    uint64_t took_ns = RS_CPU_CLOCK_GRAIN_NS ? elapsed_ns() - start_ns : rs_clock_cpu_ns() - start_cpu_ns;
    if (took_ns * BACK_OFF > sampler.recording->options.interval_ns) rs_accounts_rest(took_ns * (BACK_OFF - 1));
    if (sampler.recording->export_checkpoint && start_ns >= sampler.checkpoint_at_ns) save_checkpoint();
    sampler.cost_ns += elapsed_ns() - start_ns;
}

static void
forget(void)
{
    rs_accounts_forget();
    rs_gc_forget();
    sampler.cost_ns = 0;
}

static void
stop(void)
{
    sampler.running = false;
    rs_accounts_stop();
    if (sampler.hooked) rs_vm_remove_hook(on_thread_begin);
    sampler.hooked = false;
}

static void
free_all(void)
{
    forget();
    free(sampler.copy);
    memset(&sampler, 0, sizeof(sampler));
}

static void
forked(void)
{
    sampler.running = false;
}

static void
say_farewell(rs_thread_t *base)
{
    if (((sampled_t *)base)->is_open) sample_other((sampled_t *)base, false);
    rs_accounts_close(base->handle);
}

static void
mark(void)
{
    if (sampler.recording) rs_threads_mark(&sampler.recording->threads, say_farewell);
}

static void
measure(rs_metrics_t *metrics, rs_buffer_t *details)
{
    rs_recording_t *recording = sampler.recording;

    rs_samples_measure(recording, metrics, details);
    recording->losses[RS_LOSS_RACTORS] = rs_accounts_saw_other_ractor();
    rs_doc_put_flag(details, "signals", false);
    rs_doc_put_flag(details, "gvl_waits", rs_accounts_hear_of_waits());
    rs_doc_put_integer(details, "cost_ns", (int64_t)sampler.cost_ns);
    rs_doc_put_integer(details, "sampler_cpu_ns", (int64_t)rs_accounts_ticker_cpu_ns());
    rs_recording_write_api(details);
}

const rs_recorder_t rs_safepoint_sampler = {
    .mode = "sample",
    .thread_record_size = sizeof(sampled_t),
    .start = start,
    .conclude = sample_others,
    .settle = settle,
    .pause_or_resume = pause_or_resume,
    .forget = forget,
    .begin = begin,
    .stop = stop,
    .free = free_all,
    .forked = forked,
    .mark = mark,
    .job = job,
    .measure = measure,
    .write_tables = rs_gc_write_pauses,
};
