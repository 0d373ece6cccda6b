/* The tracer's event hooks. The fast path handles a call along a known path and a return that matches its call;
 * everything else is taken as a sign that the shadow stack may be wrong, and is checked against the real frames. */
#include "os/clock.h"
#include "trace/state.h"
#include "vm/overflow.h"
#include "vm/private/call_data.h"
#include "vm/private/event.h"
#include "vm/public/frames.h"

#define CALLS (RUBY_EVENT_CALL | RUBY_EVENT_C_CALL)
#define RETURNS (RUBY_EVENT_RETURN | RUBY_EVENT_C_RETURN)
#define C_EVENTS (RUBY_EVENT_C_CALL | RUBY_EVENT_C_RETURN)

static rs_function_t *
function_of(uint32_t frame)
{
    rs_names_t *names = &rs_trace.recording->names;

    return &names->functions.items[rs_names_frame_at(names, frame).subject];
}

static uint32_t
name_and_cache(rs_method_key_t key, const rs_code_t *code)
{
    rs_recording_t *recording = rs_trace.recording;
    uint32_t frame = rs_names_code_frame(&recording->names, rs_names_function(&recording->names, code), 0);

    /* Ractor.new stays out of the cache, so that each call of it comes down the slow path. */
    if (function_of(frame)->role != RS_ROLE_RACTOR_NEW)
        rs_recording_cache(recording, key.object, key.name, frame, key.object, 0);
    return frame;
}

static const uint64_t *
cached(rs_method_key_t key)
{
    return rs_map_find(&rs_trace.recording->frame_cache, key.object, key.name);
}

uint32_t
rs_trace_frame_of(const rs_vm_frame_t *frame)
{
    rs_method_key_t key = {frame->method, 0};
    const uint64_t *found = cached(key);
    rs_code_t code;

    if (found) return (uint32_t)*found;
    if (!rs_vm_describe(frame, &code)) return RS_TRUNCATED;

    uint32_t named = name_and_cache(key, &code);
    /* Only some of its calls are seen, so it is left out as the C methods are. */
    if (frame->iseq && !rs_trace.recording->options.c_calls && rs_vm_is_inlined_builtin(frame->iseq)) {
        function_of(named)->role = RS_ROLE_THROUGH;
    }
    return named;
}

static uint32_t
c_frame_of(rs_method_key_t key)
{
    const uint64_t *found = cached(key);

    if (found) return (uint32_t)*found;
    return name_and_cache(key, &(rs_code_t){.kind = RS_CODE_C, .owner = key.object, .name = key.name, .path = Qnil});
}

/* Past the node limit the time goes to "(truncated)", and the call is counted for its method in a flat list. */
static void
count_call(uint32_t frame)
{
    rs_recording_t *recording = rs_trace.recording;
    rs_tree_t *tree = &recording->tree;

    tree->nodes.items[rs_trace.top->node].count++;
    if (tree->nodes.items[rs_trace.top->node].frame == frame) return;

    uint32_t root = rs_trace.thread->shadow->frames.items[0].node;
    uint32_t list = rs_tree_child(tree, root, rs_names_code_frame(&recording->names, RS_TRUNCATED, -1));
    uint32_t node = rs_tree_child(tree, list, frame);
    tree->nodes.items[node].count++;
    recording->losses[RS_LOSS_TRUNCATED_CALLS]++;
}

static void
call(rs_frame_address_t depth, uintptr_t key, uint32_t frame)
{
    if (function_of(frame)->role == RS_ROLE_RACTOR_NEW) rs_trace_note_ractor_start();
    if (rs_trace_push(depth, key, frame)) count_call(frame);
}

/* Naming methods and growing tables is no part of any method's time. */
static void
exclude_bookkeeping(void)
{
    rs_names_t *names = &rs_trace.recording->names;

    if (names->loosened < names->watches.count) rs_names_make_weak(names);
    rs_trace.last = rs_trace.now();
}

static void
switch_context(rs_execution_context_t fiber, rb_event_flag_t kind, rs_frame_address_t floor, uint64_t now)
{
    rs_meeting_t meeting = kind & RUBY_EVENT_THREAD_BEGIN   ? RS_MET_THREAD_BEGIN
                           : kind & RUBY_EVENT_FIBER_SWITCH ? RS_MET_FIBER_SWITCH
                                                            : RS_MET_RUNNING;

    if (!rs_trace_switch(fiber, meeting, floor, now) || !(kind & RUBY_EVENT_THREAD_END)) return;
    rs_trace.thread->finished = true;
}

static uint32_t
frame_of_event(const rb_trace_arg_t *event)
{
    rs_vm_frame_t real;

    if (rs_event_kind(event) & C_EVENTS) return c_frame_of(rs_event_c_key(event));
    return rs_vm_read_frame(rs_event_depth(event), &real) ? rs_trace_frame_of(&real) : RS_TRUNCATED;
}

/* The event does not tell an attribute from a C function, but the calling site's cache does. */
static void
note_if_attribute(uint32_t frame, const rb_trace_arg_t *event)
{
    rs_site_t site = rs_vm_can_read(RS_VM_CALL_SITES) ? rs_vm_site_at(rs_event_depth(event)) : NULL;

    if (site && rs_vm_site_calls_attribute(site, rs_event_c_key(event).name)) {
        function_of(frame)->is_attribute = true;
    }
}

static bool
pop_if_at(rs_frame_address_t depth, uintptr_t key)
{
    bool matches = rs_trace.top->depth == depth && rs_trace.top->key == key;

    rs_trace.top -= matches;
    return matches;
}

/* A stack overflow unwinds Ruby methods without their return events, and a rescue clause may take the place of one. */
static void
check_caller(rs_frame_address_t depth)
{
    const rs_shadow_frame_t *top = rs_trace.top;
    bool is_method = top != rs_trace.thread->shadow->frames.items && top->key != RS_KEY_BLOCK;
    rs_vm_frame_t real;

    if (top->depth <= depth || (is_method && rs_vm_read_frame(top->depth, &real) && real.iseq && real.iseq != top->key))
        rs_trace_rebuild(depth);
}

static void
unmatched_return(rb_trace_arg_t *event, rs_frame_address_t depth, uintptr_t key)
{
    bool from_c = rs_event_kind(event) & C_EVENTS;

    /* A stack overflow unwinds Ruby methods without their return events. */
    bool skipped = rs_trace.top->depth < depth || (from_c && rs_trace.top->depth == depth && rs_trace.top->key != key);
    while (rs_trace.top->depth < depth) rs_trace.top--;
    if (from_c && rs_trace.top->depth == depth && rs_trace.top->key != key) rs_trace.top--;
    /* While an exception unwinds, a C method's return fires before its frame is popped. */
    if (pop_if_at(depth, key) || (from_c && pop_if_at(rs_event_depth(event), key))) {
        /* The caller may be unwound silently too. At depth 0 it matches nothing, so the next event checks. */
        if (skipped && rs_trace.top->depth != UINTPTR_MAX) rs_trace.top->depth = 0;
        return;
    }
    rs_trace_rebuild(depth);
    if (from_c) pop_if_at(rs_event_depth(event), key);
}

static RS_COLD void
on_unusual_event(rb_trace_arg_t *event, uint64_t now)
{
    rb_event_flag_t kind = rs_event_kind(event);
    bool ruby_method = kind & (RUBY_EVENT_CALL | RUBY_EVENT_RETURN);
    rs_frame_address_t depth = ruby_method ? rs_event_depth(event) : rs_event_callee_depth(event);
    uintptr_t key = ruby_method ? rs_event_iseq(event) : rs_event_c_key(event).name;

    if (rs_event_fiber(event) != rs_trace.fiber || !(kind & (CALLS | RETURNS))) {
        /* A thread that is met as it returns from Ruby has been inside that method. */
        switch_context(rs_event_fiber(event), kind, kind & RUBY_EVENT_RETURN ? rs_event_callee_depth(event) : depth,
                       now);
        if (!rs_trace.fiber) return;
    }
    rs_trace_charge(rs_trace.last > now ? rs_trace.last : now);
    if (kind & CALLS) {
        check_caller(depth);

        uint32_t frame = frame_of_event(event);

        if (!ruby_method) note_if_attribute(frame, event);
        call(depth, key, frame);
    } else if (kind & RETURNS) {
        unmatched_return(event, depth, key);
    }
    exclude_bookkeeping();
}

static __attribute__((noinline)) void
on_new_path(rs_frame_address_t depth, uintptr_t key, uint32_t frame)
{
    check_caller(depth);
    if (rs_trace_push(depth, key, frame)) count_call(frame);
    exclude_bookkeeping();
}

RS_INLINE void
on_call(rb_trace_arg_t *event, rs_frame_address_t depth, uintptr_t key, rs_method_key_t method, uint64_t now)
{
    rs_recording_t *recording = rs_trace.recording;
    rs_shadow_frame_t *top = rs_trace.top;
    const uint64_t *frame = rs_map_find(&recording->frame_cache, method.object, method.name);

    if (RS_UNLIKELY(!frame || top->depth <= depth || top == rs_trace.last_frame)) {
        on_unusual_event(event, now);
        return;
    }
    rs_trace_charge(now);

    uint32_t node = rs_tree_find(&recording->tree, top->node, (uint32_t)*frame);
    if (RS_UNLIKELY(!node)) {
        on_new_path(depth, key, (uint32_t)*frame);
        return;
    }
    recording->tree.nodes.items[node].count++;
    *++rs_trace.top = (rs_shadow_frame_t){depth, key, node};
}

RS_INLINE void
on_return(rb_trace_arg_t *event, rs_frame_address_t depth, uintptr_t key, uint64_t now)
{
    if (RS_UNLIKELY(rs_trace.top->depth != depth || rs_trace.top->key != key)) {
        on_unusual_event(event, now);
        return;
    }
    rs_trace_charge(now);
    rs_trace.top--;
}

RS_INLINE void
on_event(rb_trace_arg_t *event, uint64_t now)
{
    rb_event_flag_t kind = RS_LIKELY(rs_event_fiber(event) == rs_trace.fiber) ? rs_event_kind(event) : 0;

    if (kind & RUBY_EVENT_C_CALL) {
        on_call(event, rs_event_callee_depth(event), rs_event_c_key(event).name, rs_event_c_key(event), now);
    } else if (kind & RUBY_EVENT_C_RETURN) {
        on_return(event, rs_event_callee_depth(event), rs_event_c_key(event).name, now);
    } else if (kind & RUBY_EVENT_CALL) {
        on_call(event, rs_event_depth(event), rs_event_iseq(event), rs_event_ruby_key(event), now);
    } else if (kind & RUBY_EVENT_RETURN) {
        on_return(event, rs_event_depth(event), rs_event_iseq(event), now);
    } else {
        on_unusual_event(event, now);
    }
}

static RS_COLD bool
make_room_for_blocks(size_t count)
{
    if (!RS_RESERVE(rs_trace.blocks, count)) return false;
    memset(rs_trace.blocks.items + rs_trace.blocks.count, 0, (count - rs_trace.blocks.count) * sizeof(uint64_t));
    rs_trace.blocks.count = count;
    return true;
}

RS_INLINE bool
count_if_block(rb_trace_arg_t *event)
{
    if (!(rs_event_kind(event) & RUBY_EVENT_B_CALL) || RS_UNLIKELY(rs_event_fiber(event) != rs_trace.fiber))
        return false;

    uint32_t node = rs_trace.top->node;
    if (RS_LIKELY(node < rs_trace.blocks.count) || make_room_for_blocks(node + 1024)) rs_trace.blocks.items[node]++;
    return true;
}

static void
hook_with_tsc(VALUE unused, rb_trace_arg_t *event)
{
    rs_vm_guard_call(event, CALLS);
    if (!count_if_block(event)) on_event(event, rs_clock_tsc());
}

static void
hook_with_any_clock(VALUE unused, rb_trace_arg_t *event)
{
    rs_vm_guard_call(event, CALLS);
    if (!count_if_block(event)) on_event(event, rs_trace.now());
}

static uint32_t
frame_from_public_api(rb_trace_arg_t *event, bool is_c)
{
    VALUE name = rb_tracearg_method_id(event);
    rs_method_key_t key = {rb_tracearg_defined_class(event), SYMBOL_P(name) ? SYM2ID(name) : 0};

    if (is_c) return c_frame_of(key);

    /* The line tells a method from one that has replaced it. */
    int line = NUM2INT(rb_tracearg_lineno(event));
    rs_code_t code = {RS_CODE_METHOD, key.object, key.name, Qnil, rb_tracearg_path(event), line, line};
    key.name ^= (ID)line << (sizeof(ID) * 5);
    if (cached(key)) return (uint32_t)*cached(key);
    code.path = rs_public_own_path(code.path);
    return name_and_cache(key, &code);
}

/* A stack overflow unwinds Ruby methods without their return events. Those calls stay that are still found among the
 * frames, in their order, each known by its first line. */
static RS_COLD void
drop_unwound_calls(size_t entering, bool only_if_too_many)
{
    rs_shadow_frame_t *kept = rs_trace.thread->shadow->frames.items;
    const rs_recording_t *recording = rs_trace.recording;
    const int *first_lines;
    size_t count = rs_public_first_lines(&first_lines);

    if (count > RS_MAX_DEPTH || (only_if_too_many && count >= (size_t)(rs_trace.top - kept))) return;
    for (size_t i = 0; i + entering < count && kept < rs_trace.top; i++) {
        uint32_t frame = recording->tree.nodes.items[kept[1].node].frame;
        const rs_function_t *next = rs_names_function_of(&recording->names, frame);

        kept += !next || next->key.kind == RS_FUNCTION_VM || next->key.line == first_lines[i];
    }
    rs_trace.top = kept;
}

/* Counting frames is slow where Ruby cannot tell their number. There a new path has to be the sign. */
static bool
may_have_overflowed(VALUE key, uint32_t frame)
{
    enum { SHALLOWEST_OVERFLOW = 200 };
    size_t calls = (size_t)(rs_trace.top - rs_trace.thread->shadow->frames.items);

    if (calls < SHALLOWEST_OVERFLOW) return false;
    if (rs_public_depth()) return rs_public_depth() < calls;
    return key != rs_trace.top->key && !rs_tree_find(&rs_trace.recording->tree, rs_trace.top->node, frame);
}

/* Without real frames, a return closes the innermost call of the same name, and one without a call is ignored. */
static void
hook_with_public_api(VALUE unused, rb_trace_arg_t *event)
{
    rb_event_flag_t kind = rb_tracearg_event_flag(event);
    rs_execution_context_t fiber = rs_trace_current_fiber();
    uint64_t now = rs_trace.now();

    rs_trace.skipped_returns |= rs_vm_nears_overflow();
    rs_vm_guard_call(event, RUBY_EVENT_C_CALL);
    if (fiber != rs_trace.fiber || !(kind & (CALLS | RETURNS))) switch_context(fiber, kind, 0, now);
    if (!rs_trace.fiber || !(kind & (CALLS | RETURNS))) return;
    rs_trace_charge(rs_trace.last > now ? rs_trace.last : now);

    VALUE key = rb_tracearg_method_id(event);
    if (kind & CALLS) {
        uint32_t frame = frame_from_public_api(event, kind & C_EVENTS);

        if (rs_trace.skipped_returns || may_have_overflowed(key, frame))
            drop_unwound_calls(!(kind & C_EVENTS), !rs_trace.skipped_returns);
        rs_trace.skipped_returns = rs_vm_nears_overflow();
        call(0, key, frame);
        exclude_bookkeeping();
        rs_vm_guard_call(event, RUBY_EVENT_CALL); /* only now, as its return event will come */
        return;
    }
    for (rs_shadow_frame_t *frame = rs_trace.top; !frame->depth; frame--) {
        if (frame->key != key) continue;
        rs_trace.skipped_returns |= frame != rs_trace.top;
        rs_trace.top = frame - 1;
        break;
    }
}

rs_hook_t
rs_trace_hook(void)
{
    if (!rs_trace.reads_frames) return hook_with_public_api;
    return rs_trace.now == rs_trace_tsc ? hook_with_tsc : hook_with_any_clock;
}
