/* Names the methods that the hooks see, and counts their calls. */
#include "trace/state.h"

rs_function_t *
rs_trace_function_of(rs_trace_t *trace, uint32_t frame)
{
    rs_names_t *names = &trace->recording->names;

    return &names->functions.items[rs_names_frame_at(names, frame).subject];
}

static bool
is_of_block(VALUE label)
{
    const size_t size = strlen("block ");

    return RB_TYPE_P(label, T_STRING) && (size_t)RSTRING_LEN(label) > size &&
           !memcmp(RSTRING_PTR(label), "block ", size);
}

uint32_t
rs_trace_name_and_cache(rs_trace_t *trace, rs_method_key_t key, VALUE other_object, const rs_code_t *code)
{
    rs_recording_t *recording = trace->recording;
    uint32_t frame = rs_names_code_frame(&recording->names, rs_names_function(&recording->names, code), 0);

    rs_trace_function_of(trace, frame)->has_block_as_body = code->kind == RS_CODE_METHOD && is_of_block(code->label);
    /* Ractor.new stays out of the cache, so that each call of it comes down the slow path. */
    if (rs_trace_function_of(trace, frame)->visibility != RS_SHOWN_RACTOR_NEW)
        rs_recording_cache(recording, key.object, key.name, frame, key.object, other_object);
    return frame;
}

const uint64_t *
rs_trace_cached(rs_trace_t *trace, rs_method_key_t key)
{
    return rs_map_find(&trace->recording->frame_cache, key.object, key.name);
}

uint32_t
rs_trace_frame_of(rs_trace_t *trace, const rs_vm_frame_t *frame, bool is_block)
{
    rs_method_key_t key =
        is_block ? (rs_method_key_t){frame->iseq, frame->method} : (rs_method_key_t){frame->method, 0};
    const uint64_t *found = rs_trace_cached(trace, key);
    rs_code_t code;

    if (found) return (uint32_t)*found;
    if (!rs_vm_describe(frame, &code)) return RS_TRUNCATED;

    uint32_t named = rs_trace_name_and_cache(trace, key, frame->method, &code);
    /* Only some of its calls are seen, so it is left out as the C methods are. */
    if (frame->iseq && !trace->recording->options.c_calls && rs_vm_is_inlined_builtin(frame->iseq)) {
        rs_trace_function_of(trace, named)->visibility = RS_HIDDEN_ALONE;
    }
    return named;
}

uint32_t
rs_trace_c_frame_of(rs_trace_t *trace, rs_method_key_t key)
{
    const uint64_t *found = rs_trace_cached(trace, key);

    if (found) return (uint32_t)*found;
    return rs_trace_name_and_cache(
        trace, key, 0, &(rs_code_t){.kind = RS_CODE_C, .owner = key.object, .name = key.name, .path = Qnil});
}

/* Past the node limit the time goes to "(truncated)", and the call is counted for its method in a flat list. */
void
rs_trace_count_calls(rs_recording_t *recording, uint32_t root, uint32_t node, uint32_t frame, uint64_t calls)
{
    rs_tree_t *tree = &recording->tree;

    tree->nodes.items[node].count += calls;
    if (tree->nodes.items[node].frame == frame || !calls) return;

    uint32_t list = rs_tree_child(tree, root, rs_names_code_frame(&recording->names, RS_TRUNCATED, -1));
    node = rs_tree_child(tree, list, frame);
    tree->nodes.items[node].count += calls;
    recording->losses[RS_LOSS_TRUNCATED_CALLS] += calls;
}

void
rs_trace_count_call(rs_trace_t *trace, uint32_t frame)
{
    rs_trace_count_calls(trace->recording, trace->thread->shadow->frames.items[0].node, trace->top->node, frame, 1);
}

void
rs_trace_call(rs_trace_t *trace, rs_frame_address_t depth, uintptr_t key, uint32_t frame)
{
    if (rs_trace_function_of(trace, frame)->visibility == RS_SHOWN_RACTOR_NEW) rs_trace_note_ractor_start(trace);
    if (rs_trace_push(trace, depth, key, frame)) rs_trace_count_call(trace, frame);
}

/* Naming methods and growing tables is no part of any method's time. */
void
rs_trace_exclude_bookkeeping(rs_trace_t *trace)
{
    rs_names_t *names = &trace->recording->names;

    if (names->weak_count < names->unnamed_classes.count) rs_names_make_weak(names);
    trace->last = trace->now();
}

void
rs_trace_switch_context(rs_trace_t *trace, rs_execution_context_t fiber, rb_event_flag_t kind, rs_frame_address_t floor,
                        uint64_t now)
{
    rs_switch_cause_t cause = kind & RUBY_EVENT_THREAD_BEGIN   ? RS_SWITCH_THREAD_BEGIN
                              : kind & RUBY_EVENT_FIBER_SWITCH ? RS_SWITCH_FIBER
                                                               : RS_SWITCH_UNANNOUNCED;

    if (!rs_trace_switch(trace, fiber, cause, floor, now) || !(kind & RUBY_EVENT_THREAD_END)) return;
    trace->thread->finished = true;
}
