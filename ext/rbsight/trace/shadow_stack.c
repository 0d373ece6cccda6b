/* Keeps a shadow stack for each fiber, and shares out the time when another fiber or thread takes over. */
#include "trace/state.h"
#include "vm/label_entries.h"

/* No event tells of an abandoned fiber. Dropping every stack is harmless: each is rebuilt when its fiber next runs. */
#define MAX_SHADOWS 50000

static void
add_to(rs_map_t *by_node, uint32_t node, uint64_t amount)
{
    uint64_t *sum = rs_map_slot(by_node, (uintptr_t)node + 1, 0);

    if (sum) *sum += amount;
}

static uint32_t
top_node(const rs_shadow_t *shadow)
{
    return shadow->frames.items[shadow->frames.count - 1].node;
}

static void
load(rs_trace_t *trace, rs_shadow_t *shadow)
{
    trace->fiber = shadow->fiber;
    trace->top = &shadow->frames.items[shadow->frames.count - 1];
    trace->last_frame = &shadow->frames.items[shadow->frames.capacity - 1];
}

static void
unload(rs_trace_t *trace)
{
    rs_shadow_t *shadow = trace->thread->shadow;

    shadow->frames.count = (size_t)(trace->top - shadow->frames.items) + 1;
    trace->fiber = NULL;
}

bool
rs_trace_push(rs_trace_t *trace, rs_frame_address_t depth, uintptr_t key, uint32_t frame)
{
    if (trace->top == trace->last_frame) {
        rs_shadow_t *shadow = trace->thread->shadow;

        unload(trace);
        bool grown = RS_RESERVE(shadow->frames, shadow->frames.count + 1);
        load(trace, shadow);
        trace->recording->losses[RS_LOSS_OUT_OF_MEMORY] += !grown;
        if (!grown) return false;
    }

    size_t known = trace->recording->tree.nodes.count;
    uint32_t node = rs_recording_child(trace->recording, trace->top->node, frame);
    *++trace->top = (rs_shadow_frame_t){depth, key, node};
    if (trace->for_ruby_prof && node >= known) rs_trace_note_calling_line(trace);
    return true;
}

static void
push_real_frame(rs_trace_t *trace, rs_frame_address_t depth)
{
    rs_names_t *names = &trace->recording->names;
    rs_vm_frame_t real;
    rs_code_t code;

    if (!rs_vm_read_frame(depth, &real)) return;
    if (rs_vm_is_label_frame(&real)) {
        rs_trace_push(trace, depth, RS_KEY_LABEL, rs_names_labels_frame(names, real.method));
    } else if (!rs_vm_describe(&real, &code) || rs_trace_push_file(trace, depth, &code)) {
        return;
    } else if (code.kind == RS_CODE_METHOD || code.kind == RS_CODE_BLOCK || code.kind == RS_CODE_C) {
        uint32_t frame = rs_trace_frame_of(trace, &real, code.kind == RS_CODE_BLOCK);
        bool traced = code.kind != RS_CODE_C || trace->recording->options.c_calls;

        if (traced || rs_names_function_of(names, frame)->visibility == RS_HIDDEN_WITH_CALLERS) {
            rs_trace_push(trace, depth, real.iseq ? real.iseq : code.name, frame);
        }
    }
}

void
rs_trace_rebuild(rs_trace_t *trace, rs_frame_address_t floor)
{
    trace->top = trace->thread->shadow->frames.items;
    if (!trace->reads_frames) return;
    for (rs_frame_address_t depth = rs_vm_outermost(trace->fiber); depth > floor; depth = rs_vm_callee_of(depth)) {
        push_real_frame(trace, depth);
    }
}

static void
free_shadow(rs_shadow_t *shadow)
{
    free(shadow->frames.items);
    free(shadow);
}

static void
drop_shadow(rs_trace_t *trace, rs_shadow_t *shadow)
{
    rs_map_delete(&trace->shadows, (uintptr_t)shadow->fiber, shadow->serial);
    free_shadow(shadow);
}

static bool
drop_if_suspended(const rs_map_entry_t *entry, void *unused)
{
    rs_shadow_t *shadow = (rs_shadow_t *)(uintptr_t)entry->value;
    bool suspended = shadow->suspended_at != 0;

    if (suspended) free_shadow(shadow);
    return suspended;
}

static const char *
root_name(rs_trace_t *trace, const rs_traced_thread_t *thread, rs_execution_context_t fiber, rs_switch_cause_t cause)
{
    bool root_fiber = trace->reads_frames ? rs_vm_is_root_fiber(fiber) : cause != RS_SWITCH_FIBER;

    if (!root_fiber) return "(fiber)";
    return thread->base.handle == trace->recording->threads.main ? "(main)" : "(thread)";
}

static rs_shadow_t *
new_shadow(rs_trace_t *trace, const rs_traced_thread_t *thread, rs_execution_context_t fiber, uint64_t serial,
           rs_switch_cause_t cause)
{
    rs_recording_t *recording = trace->recording;
    int32_t number = trace->for_ruby_prof ? rs_trace_number_fiber(trace, serial, thread->base.handle) : 0;
    uint32_t function = rs_names_pseudo_function(&recording->names, root_name(trace, thread, fiber, cause));
    uint32_t root = rs_tree_child(&recording->tree, rs_recording_thread_root(recording, &thread->base),
                                  rs_names_code_frame(&recording->names, function, number));
    rs_shadow_t *shadow = calloc(1, sizeof(*shadow));
    uint64_t *slot = NULL;

    if (trace->shadows.count >= MAX_SHADOWS) rs_map_delete_if(&trace->shadows, drop_if_suspended, NULL);
    if (shadow && RS_APPEND(shadow->frames, (rs_shadow_frame_t){.depth = UINTPTR_MAX, .node = root})) {
        slot = rs_map_slot(&trace->shadows, (uintptr_t)fiber, serial);
    }
    if (!slot) {
        if (shadow) free_shadow(shadow);
        return NULL;
    }
    shadow->fiber = fiber;
    shadow->inherited = Qnil;
    shadow->serial = serial;
    *slot = (uintptr_t)shadow;
    return shadow;
}

typedef struct {
    rs_recording_t *recording;
    uint32_t node;
} descent_t;

static void
enter_labels(VALUE labels, void *data)
{
    descent_t *descent = data;

    descent->node = rs_tree_child(&descent->recording->tree, descent->node,
                                  rs_names_labels_frame(&descent->recording->names, labels));
}

/* Puts the stack below its thread and the inherited labels that are still open. */
static void
inherit(rs_trace_t *trace, rs_shadow_t *shadow, VALUE entry)
{
    rs_tree_t *tree = &trace->recording->tree;
    uint32_t node = shadow->frames.items[0].node;

    if (NIL_P(entry) && NIL_P(shadow->inherited)) return;
    while (tree->nodes.items[node].parent != RS_TREE_TOP) node = tree->nodes.items[node].parent;
    shadow->inherited = entry;

    descent_t descent = {trace->recording, node};
    rs_vm_each_label(entry, enter_labels, &descent);
    node = descent.node;
    for (size_t i = 0; i < shadow->frames.count; i++) {
        uint32_t frame = tree->nodes.items[shadow->frames.items[i].node].frame;

        node = i ? rs_recording_child(trace->recording, node, frame) : rs_tree_child(tree, node, frame);
        shadow->frames.items[i].node = node;
    }
}

static bool
has_just_begun(rs_switch_cause_t cause)
{
    VALUE frame;

    return cause == RS_SWITCH_THREAD_BEGIN || (cause == RS_SWITCH_FIBER && !rb_profile_frames(0, 1, &frame, NULL));
}

static bool
enter_fiber(rs_trace_t *trace, rs_traced_thread_t *thread, rs_execution_context_t fiber, rs_switch_cause_t cause,
            rs_frame_address_t floor, uint64_t now)
{
    rs_shadow_t *left = thread->shadow;

    if (left && left->fiber == fiber) {
        load(trace, left);
        return true;
    }

    uint64_t serial = trace->for_ruby_prof ? NUM2ULL(rb_obj_id(rb_fiber_current())) : thread->base.serial;
    if (left) left->suspended_at = now | 1;
    /* Without real frames to rebuild from, the stack is also the only record of which root the fiber has. */
    if (left && left->frames.count == 1 && trace->reads_frames) drop_shadow(trace, left);
    thread->shadow = NULL;

    const uint64_t *found = rs_map_find(&trace->shadows, (uintptr_t)fiber, serial);
    rs_shadow_t *shadow = thread->shadow =
        found ? (rs_shadow_t *)(uintptr_t)*found : new_shadow(trace, thread, fiber, serial, cause);
    if (!shadow) return false;
    if (has_just_begun(cause)) {
        shadow->frames.count = 1; /* an abandoned fiber may have had this address */
        inherit(trace, shadow, rs_vm_inherit_labels());
        trace->recording->tree.nodes.items[top_node(shadow)].count++;
    } else if (!found) {
        if (trace->reads_frames) inherit(trace, shadow, rs_vm_inherited_entry(fiber));
    } else if (!trace->clock_per_thread) {
        add_to(&trace->suspended, top_node(shadow), (now | 1) - shadow->suspended_at);
    }
    shadow->suspended_at = 0;
    trace->thread = thread;
    load(trace, shadow);
    if (!found) rs_trace_rebuild(trace, floor);
    return true;
}

bool
rs_trace_has_finished(rs_trace_t *trace, const rs_traced_thread_t *thread)
{
    return thread->base.handle != trace->recording->threads.main &&
           (thread->finished || rs_threads_has_ended(&thread->base));
}

static void
leave_thread(rs_trace_t *trace, const rs_traced_thread_t *next, uint64_t now)
{
    rs_traced_thread_t *thread = trace->thread;
    bool same_clock = !trace->clock_per_thread || pthread_equal(thread->native, pthread_self());

    if (same_clock && (thread == next || !rs_trace_has_finished(trace, thread))) rs_trace_charge(trace, now);
    thread->left_at = trace->last;
    thread->clock_shared = same_clock && thread != next;
    unload(trace);
    trace->thread = NULL;
}

/* Charges the time since the thread's last event to `node`, where it has been all along. */
static void
catch_up(rs_trace_t *trace, rs_traced_thread_t *thread, uint32_t node, uint64_t now)
{
    uint64_t elapsed = now - thread->left_at;

    if (trace->clock_per_thread && (thread->clock_shared || !pthread_equal(thread->native, pthread_self()))) return;
    trace->recording->tree.nodes.items[node].amount += elapsed;
    if (elapsed && !trace->clock_per_thread) add_to(&trace->waited, node, elapsed);
    thread->left_at = now;
}

rs_execution_context_t
rs_trace_current_fiber(rs_trace_t *trace)
{
    return trace->reads_frames ? rs_vm_current_fiber() : (rs_execution_context_t)rb_fiber_current();
}

bool
rs_trace_switch(rs_trace_t *trace, rs_execution_context_t fiber, rs_switch_cause_t cause, rs_frame_address_t floor,
                uint64_t now)
{
    rs_recording_t *recording = trace->recording;

    if (recording->forked) {
        rs_recording_restart(recording);
        now = trace->resumed_at;
    }
    if (recording->paused) return false;

    rs_traced_thread_t *thread = (rs_traced_thread_t *)rs_threads_register(&recording->threads, rb_thread_current());
    if (trace->thread) leave_thread(trace, thread, now);

    bool known = thread && thread->shadow;
    if (known) catch_up(trace, thread, top_node(thread->shadow), now);
    if (!thread || !enter_fiber(trace, thread, fiber, cause, floor, now)) {
        recording->losses[RS_LOSS_OUT_OF_MEMORY]++;
        return false;
    }
    if (!known && cause != RS_SWITCH_THREAD_BEGIN && !trace->clock_per_thread) {
        thread->left_at = trace->resumed_at;
        catch_up(trace, thread, trace->top->node, now);
    }
    thread->native = pthread_self();
    trace->thread = thread;
    trace->last = now;
    return true;
}

void
rs_trace_flush_waits(rs_trace_t *trace, uint64_t now)
{
    if (trace->clock_per_thread) return;
    RS_EACH_THREAD (&trace->recording->threads, rs_traced_thread_t, thread) {
        if (thread == trace->thread || !thread->shadow) continue;
        /* A thread that was killed as the process ended got no events, so its calls are still on its stack. */
        if (thread->shadow->frames.count > 1 || !rs_trace_has_finished(trace, thread))
            catch_up(trace, thread, top_node(thread->shadow), now);
    }
}

void
rs_trace_drop_ended_labels(rs_trace_t *trace)
{
    rs_trace_flush_waits(trace, trace->last);
    RS_MAP_EACH_POINTER (&trace->shadows, rs_shadow_t, shadow) {
        if (shadow != trace->thread->shadow) inherit(trace, shadow, rs_vm_first_open_entry(shadow->inherited));
    }
}

void
rs_trace_mark_shadows(rs_trace_t *trace)
{
    RS_MAP_EACH_POINTER (&trace->shadows, rs_shadow_t, shadow) rb_gc_mark(shadow->inherited);
}

void
rs_trace_drop_thread(rs_thread_t *base, void *state)
{
    rs_trace_t *trace = state;
    rs_traced_thread_t *thread = (rs_traced_thread_t *)base;

    if (thread == trace->thread) {
        trace->thread = NULL;
        trace->fiber = NULL;
    }
    if (thread->shadow) drop_shadow(trace, thread->shadow);
}

void
rs_trace_drop_shadows(rs_trace_t *trace)
{
    RS_MAP_EACH (&trace->shadows, entry) free_shadow((rs_shadow_t *)(uintptr_t)entry->value);
    rs_map_free(&trace->shadows);
    RS_EACH_THREAD (&trace->recording->threads, rs_traced_thread_t, thread) thread->shadow = NULL;
    trace->thread = NULL;
    trace->fiber = NULL;
}
