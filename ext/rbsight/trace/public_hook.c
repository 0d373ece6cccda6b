/* The tracer's event hook on the public API. */
#include "trace/state.h"
#include "vm/overflow.h"
#include "vm/public/frames.h"

static uint32_t
frame_from_public_api(rs_trace_t *trace, rb_trace_arg_t *event, rb_event_flag_t kind)
{
    VALUE name = rb_tracearg_method_id(event), handle;
    rs_method_key_t key = {rb_tracearg_defined_class(event), SYMBOL_P(name) ? SYM2ID(name) : 0};

    if (kind & RS_TRACE_C_EVENTS) return rs_trace_c_frame_of(trace, key);

    bool is_block = kind & RS_TRACE_BLOCK_EVENTS;
    int line = NUM2INT(rb_tracearg_lineno(event));
    rs_code_t code = {is_block ? RS_CODE_BLOCK : RS_CODE_METHOD,
                      RTEST(key.object) ? key.object : 0,
                      key.name,
                      Qnil,
                      rb_tracearg_path(event),
                      line,
                      line,
                      false};

    if (!code.owner) key.object = code.path;
    /* The line tells a method from one that has replaced it, and one block from another. */
    key.name ^= ((ID)line * 2 + is_block) << (sizeof(ID) * 5);
    if (rs_trace_cached(trace, key)) return (uint32_t)*rs_trace_cached(trace, key);
    code.path = rs_public_own_path(code.path);
    if (rb_profile_frames(0, 1, &handle, NULL)) code.label = rb_profile_frame_label(handle);
    return rs_trace_name_and_cache(trace, key, 0, &code);
}

/* The frame of a block in a method has that method's first line. */
static bool
may_begin_at(const rs_function_t *function, uintptr_t key, int line)
{
    if (!function || function->key.kind == RS_FUNCTION_VM) return true;
    return key == RS_KEY_BLOCK ? line && line <= function->key.line : line == function->key.line;
}

/* A stack overflow unwinds Ruby methods without their return events. Those calls stay that are still found among the
 * frames, in their order, each known by its first line. */
static RS_COLD void
drop_unwound_calls(rs_trace_t *trace, size_t entering, bool only_if_too_many)
{
    rs_shadow_frame_t *kept = trace->thread->shadow->frames.items;
    const rs_recording_t *recording = trace->recording;
    const int *first_lines;
    size_t count = rs_public_first_lines(&first_lines);

    if (count > RS_MAX_DEPTH || (only_if_too_many && count >= (size_t)(trace->top - kept))) return;
    for (size_t i = 0; i + entering < count && kept < trace->top; i++) {
        uint32_t frame = recording->tree.nodes.items[kept[1].node].frame;

        kept += may_begin_at(rs_names_function_of(&recording->names, frame), kept[1].key, first_lines[i]);
    }
    trace->top = kept;
}

/* Counting frames is slow where Ruby cannot tell their number. There a new path has to be the sign. */
static bool
may_have_overflowed(rs_trace_t *trace, VALUE key, uint32_t frame)
{
    enum { SHALLOWEST_OVERFLOW = 200 };
    size_t calls = (size_t)(trace->top - trace->thread->shadow->frames.items);

    if (calls < SHALLOWEST_OVERFLOW) return false;
    if (rs_public_depth()) return rs_public_depth() < calls;
    return key != trace->top->key && !rs_tree_find(&trace->recording->tree, trace->top->node, frame);
}

/* Without real frames, a return closes the innermost call of the same name, and one without a call is ignored. */
void
rs_trace_public_hook(VALUE data, rb_trace_arg_t *event)
{
    rs_trace_t *trace = rs_hook_state(data);
    rb_event_flag_t kind = rb_tracearg_event_flag(event);
    rs_execution_context_t fiber = rs_trace_current_fiber(trace);
    uint64_t now = trace->now();

    trace->skipped_returns |= rs_vm_nears_overflow();
    rs_vm_guard_call(event, RUBY_EVENT_C_CALL);
    if (fiber != trace->fiber || !(kind & (RS_TRACE_CALLS | RS_TRACE_RETURNS)))
        rs_trace_switch_context(trace, fiber, kind, 0, now);
    if (!trace->fiber || !(kind & (RS_TRACE_CALLS | RS_TRACE_RETURNS))) return;
    rs_trace_check_step(trace, now);
    rs_trace_charge(trace, trace->last > now ? trace->last : now);

    VALUE key = kind & RS_TRACE_BLOCK_EVENTS ? RS_KEY_BLOCK : rb_tracearg_method_id(event);
    bool enters_body = trace->awaits_body && kind & RUBY_EVENT_B_CALL;

    trace->awaits_body = false;
    if (enters_body || (kind & RUBY_EVENT_B_RETURN && trace->top->key != key)) return;
    if (kind & RS_TRACE_CALLS) {
        uint32_t frame = frame_from_public_api(trace, event, kind);

        if (trace->skipped_returns || may_have_overflowed(trace, key, frame))
            drop_unwound_calls(trace, !(kind & RS_TRACE_C_EVENTS), !trace->skipped_returns);
        trace->skipped_returns = rs_vm_nears_overflow();
        rs_trace_call(trace, 0, key, frame);
        trace->awaits_body = rs_trace_function_of(trace, frame)->has_block_as_body;
        rs_trace_exclude_bookkeeping(trace);
        rs_vm_guard_call(event, RUBY_EVENT_CALL | RUBY_EVENT_B_CALL); /* only now, as its return event will come */
        return;
    }
    for (rs_shadow_frame_t *frame = trace->top; !frame->depth; frame--) {
        if (frame->key != key) continue;
        trace->skipped_returns |= frame != trace->top;
        trace->top = frame - 1;
        break;
    }
}
