#include "trace/tracer.h"

#include <errno.h>

#include "os/clock.h"
#include "recording/allocation_hooks.h"
#include "trace/other_ractors.h"
#include "trace/overhead.h"
#include "trace/state.h"
#include "vm/own_stack.h"
#include "vm/private/ractor_hooks.h"
#include "vm/ractors.h"

/* A first estimate of the TSC's rate, for the clock below. */
static double first_ns_per_tick;

static _Thread_local uint64_t allocations;
static _Thread_local struct {
    uint64_t tsc;
    double ns;
} cpu_clock;

uint64_t
rs_trace_tsc(void)
{
    return rs_clock_tsc();
}

/* Reading the CPU clock is a system call, ten times more expensive than the rest of the hook. A thread that comes back
 * within a few microseconds has not left its CPU, so the TSC serves for those steps. */
static uint64_t
cpu_ns_by_tsc(void)
{
    const double SHORT_NS = 10000;
    uint64_t tsc = rs_clock_tsc();
    double step_ns = (double)(tsc - cpu_clock.tsc) * first_ns_per_tick;

    if (step_ns < SHORT_NS) {
        cpu_clock.ns += step_ns;
    } else {
        double real_ns = (double)rs_clock_cpu_ns();
        if (real_ns > cpu_clock.ns) cpu_clock.ns = real_ns;
        tsc = rs_clock_tsc();
    }
    cpu_clock.tsc = tsc;
    return (uint64_t)cpu_clock.ns;
}

static double
ns_per_tick_so_far(rs_trace_t *trace)
{
    return (double)(rs_clock_monotonic_ns() - trace->start_ns) / (double)(rs_clock_tsc() - trace->start_tsc);
}

static uint64_t
allocations_so_far(void)
{
    return allocations;
}

/* Inside the allocator. The VM's own objects, such as its caches, are not the program's. */
static void
on_allocation(VALUE unused, rb_trace_arg_t *event)
{
    if (!rs_allocation_hooks_must_leave()) allocations += BUILTIN_TYPE(rb_tracearg_object(event)) != T_IMEMO;
}

static void
stop_counting_allocations(rs_trace_t *trace)
{
    if (trace->counts_allocations) rs_allocation_hook_remove(on_allocation);
    trace->counts_allocations = false;
}

static void
give_up_allocations(rs_trace_t *trace)
{
    trace->recording->losses[RS_LOSS_ALLOCATIONS_AFTER_RACTOR] += trace->counts_allocations;
    stop_counting_allocations(trace);
}

void
rs_trace_note_ractor_start(rs_trace_t *trace)
{
    if (rs_traced_ractors() && rs_traced_ractors()->expect()) return;
    trace->recording->losses[RS_LOSS_RACTORS]++;
    if (RS_VM_RACTORS_CRASH_NEWOBJ_HOOKS) give_up_allocations(trace);
    rs_ractors_keep_next();
}

static bool
switch_to_current_fiber_at(rs_trace_t *trace, uint64_t now)
{
    rs_execution_context_t fiber = rs_trace_current_fiber(trace);
    rs_frame_address_t floor = trace->reads_frames ? rs_vm_callee_of(rs_vm_innermost(fiber)) : 0;

    return rs_trace_switch(trace, fiber, RS_SWITCH_UNANNOUNCED, floor, now);
}

static bool
switch_to_current_fiber(rs_trace_t *trace)
{
    return switch_to_current_fiber_at(trace, trace->now());
}

/* Stands in for the real frame, where that cannot be read. */
static void
push_base(rs_trace_t *trace)
{
    rs_names_t *names = &trace->recording->names;

    trace->base_fiber = trace->fiber;
    rs_trace_push(trace, 0, RS_KEY_LABEL,
                  rs_names_code_frame(names, rs_names_pseudo_function(names, "Rbsight::Native.profile"), 0));
}

static void
pause_or_resume(void *state)
{
    rs_trace_t *trace = state;

    rs_trace_drop_shadows(trace);
    trace->resumed_at = trace->now();
    switch_to_current_fiber_at(trace, trace->resumed_at);
    if (trace->fiber && trace->fiber == trace->base_fiber) push_base(trace);
    trace->last = trace->now();
}

static bool
is_loader(rs_trace_t *trace, const rs_function_t *function)
{
    const char *name = rs_names_text(&trace->recording->names, function->key.name);

    if (rs_trace_is_block(name)) name += strlen(RS_BLOCK_PREFIX);
    return function->visibility == RS_HIDDEN_WITH_CALLEES || !strncmp(name, "Kernel#require", 14) ||
           !strcmp(name, "Kernel.require") || !strcmp(name, "Monitor#synchronize");
}

static uint32_t
function_of_public_frame(rs_trace_t *trace, const rs_vm_frame_t *frame, rs_code_t *code)
{
    return frame->iseq && rs_vm_describe(frame, code) ? rs_names_function(&trace->recording->names, code) : 0;
}

/* On the public API the calls in progress are not on the shadow stack, but these must be, to be hidden. */
static void
push_loader(rs_trace_t *trace)
{
    rs_names_t *names = &trace->recording->names;
    rs_stack_copy_t *copy = malloc(sizeof(*copy));
    rs_code_t code = {0};

    if (!copy) return;
    rs_vm_copy_own_stack(copy);

    size_t at = copy->count;
    for (; at; at--) {
        uint32_t function = function_of_public_frame(trace, &copy->frames[at - 1], &code);
        if (!is_loader(trace, &names->functions.items[function])) break;
    }
    for (; at < copy->count; at++) {
        uint32_t function = function_of_public_frame(trace, &copy->frames[at], &code);

        if (code.name && (code.kind != RS_CODE_C || trace->recording->options.c_calls))
            rs_trace_push(trace, 0, ID2SYM(code.name), rs_names_code_frame(names, function, 0));
    }
    free(copy);
}

/* What `require "rbsight/auto"` still does after the start is not the program's work. */
static void
hide_loader(rs_trace_t *trace)
{
    rs_recording_t *recording = trace->recording;
    rs_names_t *names = &recording->names;
    uint32_t own = rs_names_code_frame(names, rs_names_pseudo_function(names, "Rbsight::Loader"), 0);
    rs_shadow_frame_t *outer = trace->top;

    for (;; outer--) {
        const rs_function_t *function = rs_names_function_of(names, recording->tree.nodes.items[outer->node].frame);
        if (!function || !is_loader(trace, function)) break;
    }

    uint32_t hidden = rs_recording_child(recording, outer->node, own);
    while (outer < trace->top) (++outer)->node = hidden;
}

static void
choose_clock(rs_trace_t *trace, rs_measure_t measure)
{
    bool tsc = measure == RS_MEASURE_CYCLES || (measure == RS_MEASURE_WALL && rs_clock_tsc_is_invariant());

    trace->clock_per_thread = measure != RS_MEASURE_WALL && measure != RS_MEASURE_CYCLES;
    trace->long_step = trace->clock_per_thread ? UINT64_MAX : tsc ? 300000 : 100000; /* about 100 µs */
    trace->now = tsc                                 ? rs_trace_tsc
                 : measure == RS_MEASURE_WALL        ? rs_clock_fine_ns
                 : measure == RS_MEASURE_USER        ? rs_clock_user_ns
                 : measure == RS_MEASURE_SYSTEM      ? rs_clock_system_ns
                 : measure == RS_MEASURE_ALLOCATIONS ? allocations_so_far
                 : rs_clock_tsc_is_invariant()       ? cpu_ns_by_tsc
                                                     : rs_clock_cpu_ns;
}

static void
calibrate(rs_trace_t *trace, rs_recording_t *recording)
{
    rs_measure_t measure = recording->options.measure;
    size_t max_nodes = recording->options.max_nodes;
    /* The kernel splits CPU time into user and system by the tick, which is longer than the probes run. */
    bool split = measure == RS_MEASURE_USER || measure == RS_MEASURE_SYSTEM;

    if (split) trace->now = rs_clock_cpu_ns;
    recording->options.max_nodes = SIZE_MAX;
    rs_costs_calibrate(trace, recording);
    recording->options.max_nodes = max_nodes;
    if (split) rs_costs_split(trace, measure == RS_MEASURE_SYSTEM);
    choose_clock(trace, measure);
}

void
rs_trace_calibrate_again(rs_trace_t *trace, VALUE probes)
{
    trace->recording->options.probes = probes;
    if (trace->now != allocations_so_far) calibrate(trace, trace->recording);
    rs_trace_zero_figures(trace);
}

static rs_failure_t
start(void *state, rs_recording_t *recording)
{
    rs_trace_t *trace = state;

    rs_hook_t (*frame_hook)(rs_trace_t *) = RS_IF_PRIVATE_VM(rs_trace_frame_hook);
    void (*add_hook)(rs_hook_t, rb_event_flag_t, void *) = RS_IF_PRIVATE_VM(rs_vm_add_hook_beside_ractors);
    rb_event_flag_t events = RUBY_EVENT_CALL | RUBY_EVENT_RETURN | RS_TRACE_BLOCK_EVENTS | RUBY_EVENT_THREAD_BEGIN |
                             RUBY_EVENT_THREAD_END | RUBY_EVENT_FIBER_SWITCH;

    trace->recording = recording;
    trace->reads_frames = rs_vm_can_read(RS_VM_FRAMES);
    trace->start_ns = rs_clock_monotonic_ns();
    trace->start_tsc = rs_clock_tsc();
    choose_clock(trace, recording->options.measure);
    rs_costs_time_untraced(recording->options.probes);
    rs_ractors_keep_all();
    if (trace->now == cpu_ns_by_tsc) {
        const uint64_t ENOUGH_NS = 300000; /* for the rate to be right to a part in a thousand */
        while (rs_clock_monotonic_ns() - trace->start_ns < ENOUGH_NS) continue;
        first_ns_per_tick = ns_per_tick_so_far(trace);
    }

    trace->counts_allocations = recording->options.measure == RS_MEASURE_ALLOCATIONS;
    if (recording->options.c_calls) events |= RUBY_EVENT_C_CALL | RUBY_EVENT_C_RETURN;
    trace->hook = frame_hook && trace->reads_frames ? frame_hook(trace) : rs_trace_public_hook;
    trace->events = events;
    (add_hook ? add_hook : rs_vm_add_hook_with)(trace->hook, events, trace);
    if (!trace->counts_allocations) calibrate(trace, recording);
    rs_recording_restart(recording);
    if (RS_VM_RACTORS_CRASH_NEWOBJ_HOOKS && rs_ractors_were_seen()) give_up_allocations(trace);
    if (trace->counts_allocations) rs_allocation_hook_add(on_allocation, NULL);
    pause_or_resume(trace);
    /* Ractors share native threads, and move between them, so a thread's clock would mix them up. */
    if (rs_traced_ractors() && !trace->clock_per_thread && !recording->is_part &&
        !RS_APPEND(recording->recorders, (rs_recorder_slot_t){&rs_traced_ractors()->recorder, NULL}))
        return (rs_failure_t){.error = ENOMEM};
    if (!recording->options.from_require || !trace->fiber) return (rs_failure_t){0};
    if (!trace->reads_frames) push_loader(trace);
    hide_loader(trace);
    trace->follows_files = trace->reads_frames && recording->options.c_calls;
    if (trace->follows_files) rs_vm_add_hook_with(rs_trace_on_compiled, RUBY_EVENT_SCRIPT_COMPILED, trace);
    return (rs_failure_t){0};
}

void
rs_trace_flush(void *state)
{
    rs_trace_t *trace = state;

    if (!switch_to_current_fiber(trace)) return;
    rs_trace_flush_waits(trace, trace->last);
    if (trace->for_ruby_prof) rs_trace_note_open_calls(trace);
}

static void
reset(void *state)
{
    rs_trace_t *trace = state;

    rs_trace_drop_shadows(trace);
    rs_trace_forget_recent_calls(trace);
    trace->cpu_reading.wall_ns = 0;
    rs_map_free(&trace->waited);
    rs_map_free(&trace->cpu_waited);
    rs_map_free(&trace->suspended);
    rs_trace_forget_for_ruby_prof(trace);
    if (trace->now == cpu_ns_by_tsc) memset(&cpu_clock, 0, sizeof(cpu_clock)); /* a child's starts at 0 */
}

static void
begin(void *state)
{
    rs_trace_t *trace = state;

    trace->resumed_at = trace->now();
}

static void
stop(void *state)
{
    rs_trace_t *trace = state;

    if (trace->hook) rs_vm_remove_hook_with(trace->hook, trace);
    if (trace->hook && trace->follows_files) rs_vm_remove_hook(rs_trace_on_compiled);
    trace->hook = NULL;
    stop_counting_allocations(trace);
}

static void
free_all(void *state)
{
    rs_trace_t *trace = state;

    reset(trace);
    rs_ractors_release();
}

static void
forked(void *state)
{
    rs_trace_t *trace = state;

    trace->fiber = NULL;
}

static void
mark(void *state)
{
    rs_trace_t *trace = state;

    rs_threads_mark(&trace->recording->threads, rs_trace_drop_thread, trace);
    rs_trace_mark_shadows(trace);
    rs_trace_forget_recent_calls(trace);
    rs_ractors_mark();
}

static void
job(void *state)
{
    rs_ractors_rearm();
}

static void
enter_block(void *state, VALUE labels)
{
    rs_trace_t *trace = state;
    rs_names_t *names = &trace->recording->names;

    if (NIL_P(labels) && !trace->reads_frames && trace->fiber) push_base(trace);
    if (NIL_P(labels) || !switch_to_current_fiber(trace)) return;

    rs_frame_address_t depth = trace->reads_frames ? rs_vm_innermost(trace->fiber) : 0;
    bool read_from_real_frames = depth && trace->top->depth == depth && trace->top->key == RS_KEY_LABEL;
    if (!read_from_real_frames) rs_trace_push(trace, depth, RS_KEY_LABEL, rs_names_labels_frame(names, labels));
}

static void
leave_block(void *state, bool had_heirs)
{
    rs_trace_t *trace = state;

    if (!switch_to_current_fiber(trace)) return;
    if (had_heirs) rs_trace_drop_ended_labels(trace);

    rs_frame_address_t depth = trace->reads_frames ? rs_vm_innermost(trace->fiber) : 0;
    for (rs_shadow_frame_t *frame = trace->top; frame->depth <= depth; frame--) {
        if (frame->key != RS_KEY_LABEL || frame->depth != depth) continue;
        trace->top = frame - 1;
        break;
    }
}

static void
spread(const rs_map_t *by_node, int64_t *values)
{
    RS_MAP_EACH (by_node, entry) values[entry->first - 1] = (int64_t)entry->value;
}

static void
count_calls(const rs_recording_t *recording, int64_t *calls)
{
    for (size_t i = 1; i < recording->tree.nodes.count; i++) {
        uint32_t frame = recording->tree.nodes.items[i].frame;
        const rs_function_t *function = rs_names_function_of(&recording->names, frame);

        /* The others stand for no method of the program. */
        if (frame != RS_TRUNCATED && function && function->visibility != RS_HIDDEN_ALONE) {
            calls[i] = (int64_t)recording->tree.nodes.items[i].count;
        }
    }
}

static void
measure(void *state, rs_metrics_t *metrics, rs_buffer_t *details)
{
    rs_trace_t *trace = state;
    rs_recording_t *recording = trace->recording;
    rs_measure_t measured = recording->options.measure;
    const char *name = measured == RS_MEASURE_CYCLES        ? "cycles"
                       : measured == RS_MEASURE_ALLOCATIONS ? "allocations"
                                                            : "time";
    int64_t *calls = rs_recording_add_metric(recording, metrics, "calls");
    int64_t *amount = rs_recording_add_metric(recording, metrics, name);
    int64_t *overhead = rs_recording_add_metric(recording, metrics, "overhead");
    int64_t *waited = rs_recording_add_metric(recording, metrics, "wait");
    int64_t *suspended = rs_recording_add_metric(recording, metrics, "suspended");

    details->failed |= !calls || !amount || !overhead || !waited || !suspended;
    if (details->failed) return;
    count_calls(recording, calls);
    spread(&trace->waited, waited);
    spread(&trace->suspended, suspended);
    if (measured != RS_MEASURE_ALLOCATIONS) rs_costs_estimate(trace, recording, waited, overhead);

    double ns_per_tick = trace->now == rs_trace_tsc ? ns_per_tick_so_far(trace) : 1;
    double scale = measured == RS_MEASURE_CYCLES ? 1 : ns_per_tick;
    for (size_t i = 1; i < recording->tree.nodes.count; i++) {
        int64_t own = (int64_t)recording->tree.nodes.items[i].amount - waited[i] - overhead[i];

        waited[i] = (int64_t)((double)waited[i] * scale);
        suspended[i] = (int64_t)((double)suspended[i] * scale);
        overhead[i] = (int64_t)((double)overhead[i] * scale);
        amount[i] = (own > 0 ? (int64_t)((double)own * scale) : 0) + waited[i];
    }
    rs_recording_write_api(details);
    rs_doc_put_flag(details, "c_calls", recording->options.c_calls);
    rs_doc_put_integer(details, "max_nodes", (int64_t)recording->options.max_nodes);
    if (measured != RS_MEASURE_CYCLES) return;

    int64_t given = recording->options.cycles_per_second;
    rs_doc_put_integer(details, "cycles_per_second", given ? given : (int64_t)(1e9 / ns_per_tick));
}

const rs_recorder_t rs_tracer = {
    .mode = "trace",
    .state_size = sizeof(rs_trace_t),
    .thread_record_size = sizeof(rs_traced_thread_t),
    .checkpoints_at_safepoint = true,
    .start = start,
    .flush = rs_trace_flush,
    .before_snapshot = rs_trace_before_snapshot,
    .after_snapshot = rs_trace_after_snapshot,
    .pause_or_resume = pause_or_resume,
    .reset = reset,
    .begin = begin,
    .stop = stop,
    .free = free_all,
    .forked = forked,
    .mark = mark,
    .job = job,
    .enter_block = enter_block,
    .leave_block = leave_block,
    .measure = measure,
    .write_tables = rs_trace_write_for_ruby_prof,
};
