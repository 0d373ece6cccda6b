#include "vm/private/stack_copy.h"

#include "vm/label_entries.h"
#include "vm/private/frame_reader.h"
#include "vm/backend.h"

/* Heads a snapshot, whose bytes then lie as those of the stack do. */
typedef struct {
    uintptr_t start, size;
    size_t innermost_at;
} snapshot_t;

RS_INLINE void
copy_frames(const rb_control_frame_t *cfp, const rb_control_frame_t *end, rs_relocation_t relocation, bool with_entries,
            rs_stack_copy_t *copy)
{
    rs_vm_frame_t *frame = copy->room + RS_MAX_DEPTH;

    copy->has_jit_return = cfp < end && cfp->jit_return;
    for (; cfp < end && frame > copy->room; cfp++) {
        if (!rs_vm_read_control_frame(cfp, relocation, frame - 1)) continue;
        frame--;
        /* The frame for an extension's Init function has the flag too, but no bytecode to run. */
        if (with_entries)
            copy->is_entry[frame - copy->room] = cfp->pc && cfp->ep[VM_ENV_DATA_INDEX_FLAGS] & VM_FRAME_FLAG_FINISH;
    }
    for (VALUE entry = end && cfp == end ? rs_vm_entry_in(end - 1) : Qnil; !NIL_P(entry) && frame > copy->room;
         entry = rs_vm_outer_entry(entry)) {
        if (NIL_P(rs_vm_entry_labels(entry))) continue;
        *--frame = (rs_vm_frame_t){.method = rs_vm_entry_labels(entry)};
        copy->is_entry[frame - copy->room] = false;
    }
    copy->frames = frame;
    copy->count = (size_t)(copy->room + RS_MAX_DEPTH - frame);
    copy->cut = cfp + 1 < end; /* the last is always a dummy */
}

static bool
has_frame_flags(VALUE flags, const rb_control_frame_t *cfp)
{
    switch (flags & VM_FRAME_MAGIC_MASK) {
    case VM_FRAME_MAGIC_CFUNC: /* from 3.3, JIT code leaves whatever pc it finds there */
        return !cfp->iseq && (RS_RUBY_SERIES >= 303 || !cfp->pc);
    case VM_FRAME_MAGIC_METHOD:
    case VM_FRAME_MAGIC_BLOCK:
    case VM_FRAME_MAGIC_CLASS:
    case VM_FRAME_MAGIC_TOP:
    case VM_FRAME_MAGIC_EVAL:
    case VM_FRAME_MAGIC_RESCUE:
        return cfp->iseq != NULL;
    default:
        return false;
    }
}

/* YJIT on 3.1, and the interpreter before 3.2.5 and 3.3.4, may publish a frame before they fill it in, and then it
 * holds the pointers of some long-gone frame. The innermost one is followed only if its fields agree. */
static bool
is_filled_in(const rb_control_frame_t *cfp, const VALUE *stack, const VALUE *limit, rs_relocation_t copy)
{
    const VALUE *ep = cfp->ep;

    if (!ep || cfp->sp < stack || cfp->sp > limit) return false;
#if RS_RUBY_SERIES < 303
    bool on_stack = (uintptr_t)ep - (uintptr_t)stack < (uintptr_t)limit - (uintptr_t)stack;
    if (cfp->__bp__ < stack + VM_ENV_DATA_SIZE || cfp->__bp__ > cfp->sp || (on_stack && cfp->__bp__ != ep + 1))
        return false;

    /* An environment that moves to the heap leaves itself in its old place. */
    VALUE env = *rs_vm_relocate(cfp->__bp__ - 1, copy);
    if (!on_stack && (!rs_vm_is_imemo(env, imemo_env) || ((const rb_env_t *)env)->ep != ep)) return false;
#endif
    ep = rs_vm_relocate(ep, copy);

    VALUE flags = ep[VM_ENV_DATA_INDEX_FLAGS], outer = ep[VM_ENV_DATA_INDEX_SPECVAL];
    return has_frame_flags(flags, cfp) && (flags & VM_ENV_FLAG_LOCAL || ((outer & 7) == 1 && outer > UINT32_MAX));
}

RS_INLINE void
copy_stack(rs_execution_context_t fiber, bool with_entries, rs_stack_copy_t *copy)
{
    const rb_execution_context_t *ec = fiber;
    const rb_control_frame_t *cfp = ec && ec->vm_stack ? ec->cfp : NULL,
                             *end = cfp ? RUBY_VM_END_CONTROL_FRAME(ec) : NULL;

    /* Switching fibers or continuations sets these one after the other. */
    if (cfp && ((const VALUE *)cfp < ec->vm_stack || cfp > end)) cfp = end = NULL;
    if (cfp != end && !is_filled_in(cfp, ec->vm_stack, (const VALUE *)cfp, (rs_relocation_t){0})) cfp++;
    copy_frames(cfp, end, (rs_relocation_t){0}, with_entries, copy);
}

void
rs_private_copy_stack(rs_execution_context_t fiber, rs_stack_copy_t *copy)
{
    copy_stack(fiber, false, copy);
}

void
rs_private_copy_stack_with_entries(rs_execution_context_t fiber, rs_stack_copy_t *copy)
{
    copy_stack(fiber, true, copy);
}

bool
rs_private_snapshot_stack(rs_execution_context_t fiber, rs_buffer_t *snapshot)
{
    const rb_execution_context_t ec = *(const rb_execution_context_t *)fiber;
    const uint8_t *stack = (const uint8_t *)ec.vm_stack;
    snapshot_t head = {(uintptr_t)stack, ec.vm_stack_size * sizeof(VALUE), (uintptr_t)ec.cfp - (uintptr_t)stack};

    snapshot->size = 0;
    if (!stack || head.innermost_at >= head.size) return false;

    uint8_t *room = rs_buffer_room(snapshot, sizeof(head) + head.size);
    bool has_caller = head.innermost_at + sizeof(*ec.cfp) < head.size;
    /* The innermost frame may not be filled in, and then its caller's values reach further. */
    const VALUE *top = has_caller && ec.cfp[1].sp > ec.cfp->sp ? ec.cfp[1].sp : ec.cfp->sp;
    size_t values_size = (uintptr_t)top - head.start;
    if (!room || values_size > head.innermost_at) return false;
    memcpy(room, &head, sizeof(head));
    memcpy(room + sizeof(head), stack, values_size);
    memcpy(room + sizeof(head) + head.innermost_at, ec.cfp, head.size - head.innermost_at);
    return true;
}

void
rs_private_copy_snapshot(const rs_buffer_t *snapshot, rs_stack_copy_t *copy)
{
    const uint8_t *stack = snapshot->bytes + sizeof(snapshot_t);
    snapshot_t head;

    memcpy(&head, snapshot->bytes, sizeof(head));

    const rs_relocation_t relocation = {head.start, head.size, (intptr_t)stack - (intptr_t)head.start};
    const rb_control_frame_t *cfp = (const void *)(stack + head.innermost_at);
    if (!is_filled_in(cfp, (const VALUE *)head.start, (const VALUE *)(head.start + head.innermost_at), relocation))
        cfp++;
    copy_frames(cfp, (const void *)(stack + head.size), relocation, false, copy);
}

uint64_t
rs_private_stack_fingerprint(rs_execution_context_t fiber)
{
    const volatile rb_execution_context_t *ec = fiber;
    const VALUE *stack = ec->vm_stack;
    size_t size = ec->vm_stack_size;
    const rb_control_frame_t *cfp = ec->cfp;
    uint64_t print = (uintptr_t)cfp;

    /* A running fiber may be ending, which clears these one by one. */
    if (!stack || (uintptr_t)cfp - (uintptr_t)stack >= size * sizeof(VALUE)) return print;

    const rb_control_frame_t *end = (const void *)(stack + size);
    for (int i = 0; i < 3 && cfp + i < end; i++) print = print * 31 + (uintptr_t)cfp[i].pc;
    return print;
}
