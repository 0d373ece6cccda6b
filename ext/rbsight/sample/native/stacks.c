/* Makes one stack of a sample's Ruby frames and its native ones. */
#include "sample/native/machine_state.h"

#if defined(RS_PRIVATE_VM) && RS_CAN_UNWIND
typedef RS_VECTOR(uint64_t) links_t;

static struct {
    links_t ruby;
    RS_VECTOR(rs_native_link_t) native;
    RS_VECTOR(uint32_t) outside;
} scratch;

/* The stack that the GC last started from. */
static struct {
    rs_execution_context_t fiber;
    RS_VECTOR(rs_vm_frame_t) frames;
    links_t links;
    bool cut;
} collector;

static rs_vm_frame_t
gc_frame(rs_state_t state)
{
    return (rs_vm_frame_t){.position = state, .method = RS_GC_FRAME};
}

static bool
link_ruby_frames(const rs_stack_copy_t *stack, links_t *links)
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
link_native_frames(void)
{
    size_t count = rs_machine.native_frames.count;

    if (!RS_RESERVE(scratch.native, count + 1)) return false;
    for (size_t i = 0; i < count; i++) {
        const rs_code_address_t *place = rs_machine_address(count - 1 - i);

        scratch.native.items[i] = (rs_native_link_t){place->rule.function_start, place->landmark == RS_VM_FUNCTION_RUN,
                                                     rs_code_address_runs_ruby(place)};
    }
    return true;
}

/* Adds the native frames from the `first` outermost up to `end`. */
static rs_vm_frame_t *
add_native(rs_vm_frame_t *out, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        size_t depth = rs_machine.native_frames.count - 1 - i;
        rs_code_address_t *place = rs_machine_address(depth);

        place->is_in_stacks = true;
        place->was_innermost |= !depth;
        if (place->landmark != RS_VM_FUNCTION_OWN)
            *out++ = (rs_vm_frame_t){.position = rs_machine.native_frames.items[depth], .method = RS_ADDRESS_FRAME};
    }
    return out;
}

/* How many native frames lie outside the outermost lookup, from `first` on. */
static size_t
start_of_lookup(size_t first)
{
    size_t count = rs_machine.native_frames.count;

    while (first < count && rs_machine_address(count - 1 - first)->landmark != RS_VM_FUNCTION_LOOKUP) first++;
    return first;
}

/* The Ruby frames end where the room does, so the woven stack grows into it from the front without overtaking them. */
void
rs_native_stacks_merge(rs_stack_copy_t *stack, rs_state_t gc_state, bool in_lookup, bool is_collector)
{
    const links_t *links = is_collector ? &collector.links : &scratch.ruby;
    size_t native_count = rs_machine.native_frames.count, added = 0;

    if (!native_count || !link_native_frames() || !RS_RESERVE(scratch.outside, stack->count + 1)) return;
    if (!is_collector && !link_ruby_frames(stack, &scratch.ruby)) return;
    rs_merge_native_stack(links->items, stack->count, scratch.native.items, native_count,
                          rs_machine.reached_root && !stack->cut, scratch.outside.items);

    bool names_site = in_lookup && stack->count && stack->frames[stack->count - 1].iseq;
    ID called = names_site ? rs_vm_name_being_called(&stack->frames[stack->count - 1]) : 0;
    rs_vm_frame_t *start = stack->frames - native_count - RS_PSEUDO_FRAMES, *out = start;
    if (!stack->count) *out++ = gc_frame(RS_STATE_NONE);
    for (size_t i = 0; i < stack->count; i++) {
        out = add_native(out, added, scratch.outside.items[i]);
        added = scratch.outside.items[i];
        *out++ = stack->frames[i];
    }
    if (gc_state) *out++ = gc_frame(gc_state);
    if (in_lookup) {
        out = add_native(out, added, start_of_lookup(added));
        added = start_of_lookup(added);
        *out++ = (rs_vm_frame_t){.position = called, .method = RS_LOOKUP_FRAME};
    }
    stack->count = (size_t)(add_native(out, added, native_count) - start);
    stack->frames = start;
}

void
rs_machine_keep_collector(rs_stack_copy_t *stack)
{
    if (!rs_machine.recording || !rs_machine.recording->options.native) return;
    rs_vm_copy_stack_with_entries(rs_vm_current_fiber(), stack);

    bool fits = link_ruby_frames(stack, &collector.links) && RS_RESERVE(collector.frames, stack->count + 1);
    collector.fiber = fits ? rs_vm_current_fiber() : NULL;
    collector.frames.count = fits ? stack->count : 0;
    collector.cut = stack->cut;
    for (size_t i = 0; i < collector.frames.count; i++) {
        rs_vm_place_frame(&stack->frames[i]);
        collector.frames.items[i] = stack->frames[i];
        rb_gc_mark_maybe(stack->frames[i].iseq);
        rb_gc_mark_maybe(stack->frames[i].method);
    }
}

bool
rs_native_stacks_restore_collector(rs_stack_copy_t *stack)
{
    if (collector.fiber != rs_machine.fiber) return false;
    stack->count = collector.frames.count;
    stack->frames = stack->room + RS_MAX_DEPTH - stack->count;
    stack->cut = collector.cut;
    memcpy(stack->frames, collector.frames.items, stack->count * sizeof(*stack->frames));
    return true;
}

void
rs_native_stacks_free(void)
{
    RS_RELEASE(scratch.ruby);
    RS_RELEASE(scratch.native);
    RS_RELEASE(scratch.outside);
    RS_RELEASE(collector.frames);
    RS_RELEASE(collector.links);
    collector.fiber = NULL;
}
#endif
