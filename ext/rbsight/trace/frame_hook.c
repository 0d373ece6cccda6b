/* The tracer's event hook. The fast path handles a call along a recent path and a return that matches its call;
 * everything else is taken as a sign that the shadow stack may be wrong, and is checked against the real frames. */
#include "os/clock.h"
#include "trace/state.h"
#include "vm/label_entries.h"
#include "vm/overflow.h"
#include "vm/private/call_data.h"
#include "vm/private/event.h"

static uint32_t
frame_of_event(rs_trace_t *trace, const rb_trace_arg_t *event)
{
    rs_vm_frame_t real;

    if (rs_event_kind(event) & RS_TRACE_C_EVENTS) return rs_trace_c_frame_of(trace, rs_event_c_key(event));
    if (!rs_vm_read_frame(rs_event_depth(event), &real)) return RS_TRUNCATED;
    return rs_trace_frame_of(trace, &real, rs_event_kind(event) & RS_TRACE_BLOCK_EVENTS);
}

/* The event does not tell an attribute from a C function, but the calling site's cache does. */
static void
note_if_attribute(rs_trace_t *trace, uint32_t frame, const rb_trace_arg_t *event)
{
    rs_site_t site = rs_vm_can_read(RS_VM_CALL_SITES) ? rs_vm_site_at(rs_event_depth(event)) : NULL;

    if (site && rs_vm_site_calls_attribute(site, rs_event_c_key(event).name)) {
        rs_trace_function_of(trace, frame)->is_attribute = true;
    }
}

static bool
pop_if_at(rs_trace_t *trace, rs_frame_address_t depth, uintptr_t key)
{
    bool matches = trace->top->depth == depth && trace->top->key == key;

    trace->top -= matches;
    return matches;
}

/* A stack overflow unwinds Ruby methods without their return events, and a rescue clause may take the place of one. */
static void
check_caller(rs_trace_t *trace, rs_frame_address_t depth)
{
    const rs_shadow_frame_t *top = trace->top;
    bool is_method = top != trace->thread->shadow->frames.items && top->key > RS_KEY_FILE;
    rs_vm_frame_t real;

    if (top->depth <= depth || (is_method && rs_vm_read_frame(top->depth, &real) && real.iseq && real.iseq != top->key))
        rs_trace_rebuild(trace, depth);
}

static void
unmatched_return(rs_trace_t *trace, rb_trace_arg_t *event, rs_frame_address_t depth, uintptr_t key)
{
    bool from_c = rs_event_kind(event) & RS_TRACE_C_EVENTS;

    /* The top level of a file ends with the C method that loads it. */
    if (from_c && trace->top->key == RS_KEY_FILE && trace->top->depth <= depth) trace->top--;

    /* A stack overflow unwinds Ruby methods without their return events. */
    bool skipped = trace->top->depth < depth || (from_c && trace->top->depth == depth && trace->top->key != key);
    while (trace->top->depth < depth) trace->top--;
    if (from_c && trace->top->depth == depth && trace->top->key != key) trace->top--;
    /* While an exception unwinds, a C method's return fires before its frame is popped. */
    if (pop_if_at(trace, depth, key) || (from_c && pop_if_at(trace, rs_event_depth(event), key))) {
        /* The caller may be unwound silently too. At depth 0 it matches nothing, so the next event checks. */
        if (skipped && trace->top->depth != UINTPTR_MAX) trace->top->depth = 0;
        return;
    }
    rs_trace_rebuild(trace, depth);
    if (from_c) pop_if_at(trace, rs_event_depth(event), key);
}

static RS_COLD void
on_unusual_event(rs_trace_t *trace, rb_trace_arg_t *event, uint64_t now)
{
    rb_event_flag_t kind = rs_event_kind(event);
    bool in_ruby = kind & (RUBY_EVENT_CALL | RUBY_EVENT_RETURN | RS_TRACE_BLOCK_EVENTS);
    rs_frame_address_t depth = in_ruby ? rs_event_depth(event) : rs_event_callee_depth(event);
    uintptr_t key = in_ruby ? rs_event_iseq(event) : rs_event_c_key(event).name;

    if (rs_event_fiber(event) != trace->fiber || !(kind & (RS_TRACE_CALLS | RS_TRACE_RETURNS))) {
        /* A thread that is met as it returns from Ruby has been inside that method. */
        rs_trace_switch_context(trace, rs_event_fiber(event), kind,
                                kind & RS_TRACE_RETURNS ? rs_event_callee_depth(event) : depth, now);
        if (!trace->fiber) return;
    }
    rs_trace_charge(trace, trace->last > now ? trace->last : now);
    if (kind & RS_TRACE_CALLS) {
        check_caller(trace, depth);

        uint32_t frame = frame_of_event(trace, event);

        if (!in_ruby) note_if_attribute(trace, frame, event);
        rs_trace_call(trace, depth, key, frame);
    } else if (kind & RS_TRACE_RETURNS) {
        unmatched_return(trace, event, depth, key);
    }
    rs_trace_exclude_bookkeeping(trace);
}

static __attribute__((noinline)) void
on_other_call(rs_trace_t *trace, rb_trace_arg_t *event, rs_recent_call_t *recent, rs_method_key_t method, uint64_t now)
{
    rs_recording_t *recording = trace->recording;
    const rs_shadow_frame_t *top = trace->top;
    bool to_c = rs_event_kind(event) & RUBY_EVENT_C_CALL;
    rs_frame_address_t depth = to_c ? rs_event_callee_depth(event) : rs_event_depth(event);
    uintptr_t key = to_c ? method.name : rs_event_iseq(event);
    const uint64_t *frame = rs_map_find(&recording->frame_cache, method.object, method.name);

    if (!frame || top->depth <= depth || top == trace->last_frame) {
        on_unusual_event(trace, event, now);
        return;
    }
    rs_trace_charge(trace, now);

    uint32_t callee = (uint32_t)*frame, node = rs_tree_find(&recording->tree, top->node, callee);
    if (node) {
        *recent = (rs_recent_call_t){method, top->node + trace->epoch, node};
        recording->tree.nodes.items[node].count++;
        *++trace->top = (rs_shadow_frame_t){depth, key, node};
        return;
    }
    check_caller(trace, depth);
    if (rs_trace_push(trace, depth, key, callee)) rs_trace_count_call(trace, callee);
    rs_trace_exclude_bookkeeping(trace);
}

/* One look-up with no chain to follow, which the processor would often mispredict. */
RS_INLINE void
on_call(rs_trace_t *trace, rb_trace_arg_t *event, rs_frame_address_t depth, uintptr_t key, rs_method_key_t method,
        uint64_t now)
{
    rs_shadow_frame_t *top = trace->top;
    uint64_t mixed = method.object + ((uint64_t)method.name << 12) + ((uint64_t)top->node << 24);
    rs_recent_call_t *recent = &trace->recent_calls[rs_hash(mixed) / (UINT32_MAX / RS_RECENT_CALLS + 1)];

    if (RS_UNLIKELY(recent->caller != top->node + trace->epoch || recent->method.object != method.object ||
                    recent->method.name != method.name || top->depth <= depth || top == trace->last_frame)) {
        on_other_call(trace, event, recent, method, now);
        return;
    }
    rs_trace_charge(trace, now);
    trace->recording->tree.nodes.items[recent->node].count++;
    *++trace->top = (rs_shadow_frame_t){depth, key, recent->node};
}

RS_INLINE void
on_return(rs_trace_t *trace, rb_trace_arg_t *event, rs_frame_address_t depth, uintptr_t key, uint64_t now)
{
    if (RS_UNLIKELY(trace->top->depth != depth || trace->top->key != key)) {
        on_unusual_event(trace, event, now);
        return;
    }
    rs_trace_charge(trace, now);
    trace->top--;
}

RS_INLINE void
on_event(rs_trace_t *trace, rb_trace_arg_t *event, uint64_t now)
{
    rb_event_flag_t kind = RS_LIKELY(rs_event_fiber(event) == trace->fiber) ? rs_event_kind(event) : 0;

    if (RS_LIKELY(kind)) rs_trace_check_step(trace, now);
    if (kind & RUBY_EVENT_C_CALL) {
        on_call(trace, event, rs_event_callee_depth(event), rs_event_c_key(event).name, rs_event_c_key(event), now);
    } else if (kind & RUBY_EVENT_C_RETURN) {
        on_return(trace, event, rs_event_callee_depth(event), rs_event_c_key(event).name, now);
    } else if (kind & RUBY_EVENT_CALL) {
        on_call(trace, event, rs_event_depth(event), rs_event_iseq(event), rs_event_ruby_key(event), now);
    } else if (kind & RUBY_EVENT_B_CALL) {
        on_call(trace, event, rs_event_depth(event), rs_event_iseq(event), rs_event_block_key(event), now);
    } else if (kind & (RUBY_EVENT_RETURN | RUBY_EVENT_B_RETURN)) {
        on_return(trace, event, rs_event_depth(event), rs_event_iseq(event), now);
    } else {
        on_unusual_event(trace, event, now);
    }
}

RS_INLINE bool
is_redundant(const rb_trace_arg_t *event)
{
    return rs_event_kind(event) & RS_TRACE_BLOCK_EVENTS && rs_event_is_in_method_body(event);
}

static void
hook_with_tsc(VALUE data, rb_trace_arg_t *event)
{
    rs_trace_t *trace = rs_hook_state(data);

    rs_vm_guard_call(event, RS_TRACE_CALLS);
    if (!is_redundant(event)) on_event(trace, event, rs_clock_tsc());
}

static void
hook_with_any_clock(VALUE data, rb_trace_arg_t *event)
{
    rs_trace_t *trace = rs_hook_state(data);

    rs_vm_guard_call(event, RS_TRACE_CALLS);
    if (!is_redundant(event)) on_event(trace, event, trace->now());
}

void
rs_trace_ractor_hook(VALUE data, rb_trace_arg_t *event)
{
    rs_trace_t *trace = rs_hook_state(data);

    if (rs_vm_nears_overflow_beyond(&trace->safe_stack_page)) rs_vm_raise_overflow_at(event, RS_TRACE_CALLS);
    if (is_redundant(event)) return;
    trace->is_busy = true;
    /* The main Ractor has a hook for this. */
    if (RS_UNLIKELY(rs_event_kind(event) & RUBY_EVENT_FIBER_SWITCH)) rs_vm_inherit_labels();
    on_event(trace, event, trace->now());
    trace->is_busy = false;
}

rs_hook_t
rs_trace_frame_hook(rs_trace_t *trace)
{
    return trace->now == rs_trace_tsc ? hook_with_tsc : hook_with_any_clock;
}
