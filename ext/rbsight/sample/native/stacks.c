/* Makes one stack of a sample's Ruby frames and its native ones. */
#include "sample/native/machine_state.h"

#if RS_CAN_UNWIND
static rs_vm_frame_t
gc_frame(rs_state_t state)
{
    return (rs_vm_frame_t){.position = state, .method = RS_GC_FRAME};
}

static bool
link_ruby_frames(const rs_stack_copy_t *stack, rs_links_t *links)
{
    const bool *is_entry = stack->is_entry + RS_MAX_DEPTH - stack->count;

    if (!RS_RESERVE(*links, stack->count + 1)) return false;
    for (size_t i = 0; i < stack->count; i++) {
        uint64_t function = rs_vm_c_function(&stack->frames[i]);

        links->items[i] = stack->frames[i].iseq ? (is_entry[i] ? RS_LINK_ENTRY : RS_LINK_NONE)
                          : function            ? function
                                                : RS_LINK_C;
    }
    return true;
}

static bool
link_native_frames(rs_native_t *native)
{
    size_t count = native->native_frames.count;

    if (!RS_RESERVE(native->scratch.native, count + 1)) return false;
    for (size_t i = 0; i < count; i++) {
        const rs_code_address_t *code_address = rs_machine_address(native, count - 1 - i);

        native->scratch.native.items[i] =
            (rs_native_link_t){code_address->rule.function_start, code_address->vm_function_kind == RS_VM_FUNCTION_RUN,
                               rs_code_address_runs_ruby(code_address)};
    }
    return true;
}

/* Adds the native frames from the `first` outermost up to `end`. */
static rs_vm_frame_t *
add_native(rs_native_t *native, rs_vm_frame_t *out, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        size_t depth = native->native_frames.count - 1 - i;
        rs_code_address_t *code_address = rs_machine_address(native, depth);

        code_address->is_in_stacks = true;
        code_address->was_innermost |= !depth;
        if (code_address->vm_function_kind != RS_VM_FUNCTION_OWN)
            *out++ = (rs_vm_frame_t){.position = native->native_frames.items[depth], .method = RS_ADDRESS_FRAME};
    }
    return out;
}

/* How many native frames lie outside the outermost lookup, from `first` on. */
static size_t
start_of_lookup(rs_native_t *native, size_t first)
{
    size_t count = native->native_frames.count;

    while (first < count && rs_machine_address(native, count - 1 - first)->vm_function_kind != RS_VM_FUNCTION_LOOKUP)
        first++;
    return first;
}

/* The Ruby frames end where the room does, so the merged stack grows into it from the front without overtaking them. */
void
rs_native_stacks_merge(rs_native_t *native, rs_stack_copy_t *stack, rs_state_t gc_state, bool in_lookup,
                       bool is_collector)
{
    const rs_links_t *links = is_collector ? &native->collector.links : &native->scratch.ruby;
    size_t native_count = native->native_frames.count, added = 0;

    if (!native_count || !link_native_frames(native) || !RS_RESERVE(native->scratch.outside, stack->count + 1)) return;
    if (!is_collector && !link_ruby_frames(stack, &native->scratch.ruby)) return;
    rs_merge_native_stack(links->items, stack->count, native->scratch.native.items, native_count,
                          native->reached_root && !stack->cut, native->scratch.outside.items);

    bool names_site = in_lookup && stack->count && stack->frames[stack->count - 1].iseq;
    ID called = names_site ? rs_vm_name_being_called(&stack->frames[stack->count - 1]) : 0;
    rs_vm_frame_t *start = stack->frames - native_count - RS_PSEUDO_FRAMES, *out = start;
    if (!stack->count) *out++ = gc_frame(RS_STATE_NONE);
    for (size_t i = 0; i < stack->count; i++) {
        out = add_native(native, out, added, native->scratch.outside.items[i]);
        added = native->scratch.outside.items[i];
        *out++ = stack->frames[i];
    }
    if (gc_state) *out++ = gc_frame(gc_state);
    if (in_lookup) {
        out = add_native(native, out, added, start_of_lookup(native, added));
        added = start_of_lookup(native, added);
        *out++ = (rs_vm_frame_t){.position = called, .method = RS_LOOKUP_FRAME};
    }
    stack->count = (size_t)(add_native(native, out, added, native_count) - start);
    stack->frames = start;
}

void
rs_machine_keep_collector(rs_machine_t *machine, rs_stack_copy_t *stack)
{
    rs_native_t *native = (rs_native_t *)machine;

    if (!native->recording->options.native) return;
    rs_vm_copy_stack_with_entries(rs_vm_current_fiber(), stack);

    bool fits =
        link_ruby_frames(stack, &native->collector.links) && RS_RESERVE(native->collector.frames, stack->count + 1);
    native->collector.fiber = fits ? rs_vm_current_fiber() : NULL;
    native->collector.frames.count = fits ? stack->count : 0;
    native->collector.cut = stack->cut;
    for (size_t i = 0; i < native->collector.frames.count; i++) {
        rs_vm_place_frame(&stack->frames[i]);
        native->collector.frames.items[i] = stack->frames[i];
        rb_gc_mark_maybe(stack->frames[i].iseq);
        rb_gc_mark_maybe(stack->frames[i].method);
    }
}

bool
rs_native_stacks_restore_collector(rs_native_t *native, rs_stack_copy_t *stack)
{
    if (native->collector.fiber != native->fiber) return false;
    stack->count = native->collector.frames.count;
    stack->frames = stack->room + RS_MAX_DEPTH - stack->count;
    stack->cut = native->collector.cut;
    memcpy(stack->frames, native->collector.frames.items, stack->count * sizeof(*stack->frames));
    return true;
}

void
rs_native_stacks_free(rs_native_t *native)
{
    RS_RELEASE(native->scratch.ruby);
    RS_RELEASE(native->scratch.native);
    RS_RELEASE(native->scratch.outside);
    RS_RELEASE(native->collector.frames);
    RS_RELEASE(native->collector.links);
    native->collector.fiber = NULL;
}
#endif
