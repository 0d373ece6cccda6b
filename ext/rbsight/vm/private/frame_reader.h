/* The inner step of every stack walk, inline because the sampler's signal handler runs it for each frame. */
#ifndef RS_VM_PRIVATE_FRAME_READER_H
#define RS_VM_PRIVATE_FRAME_READER_H

#include "vm/private/frames.h"
#include "vm/private/headers.h"

#ifdef RS_PRIVATE_VM
/* The method entry of Rbsight.label, once that has run. */
extern VALUE rs_vm_label_method;

/* For reading a copy of a stack: pointers into the original move by `shift`. All zero reads the stack itself. */
typedef struct {
    uintptr_t start, size;
    intptr_t shift;
} rs_relocation_t;

RS_INLINE const VALUE *
rs_vm_relocate(const VALUE *ep, rs_relocation_t copy)
{
    return (uintptr_t)ep - copy.start < copy.size ? (const VALUE *)((intptr_t)ep + copy.shift) : ep;
}

/* As rb_vm_frame_method_entry() in vm_insnhelper.c, which is not exported. */
RS_INLINE VALUE
rs_vm_method_entry_at(const VALUE *ep, rs_relocation_t copy)
{
    for (; ep; ep = rs_vm_relocate(GC_GUARDED_PTR_REF(ep[VM_ENV_DATA_INDEX_SPECVAL]), copy)) {
        VALUE entry = ep[VM_ENV_DATA_INDEX_ME_CREF];

        if (rs_vm_is_imemo(entry, imemo_svar)) entry = ((const struct vm_svar *)entry)->cref_or_me;
        if (rs_vm_is_imemo(entry, imemo_ment)) return entry;
        if (ep[VM_ENV_DATA_INDEX_FLAGS] & VM_ENV_FLAG_LOCAL) break;
    }
    return 0;
}

RS_INLINE VALUE
rs_vm_entry_in(const rb_control_frame_t *outermost)
{
    return outermost->iseq || !RB_TYPE_P(outermost->self, T_ARRAY) ? Qnil : outermost->self;
}

RS_INLINE bool
rs_vm_read_control_frame(const rb_control_frame_t *cfp, rs_relocation_t copy, rs_vm_frame_t *frame)
{
    const VALUE *ep = rs_vm_relocate(cfp->ep, copy);
    VALUE flags = ep[VM_ENV_DATA_INDEX_FLAGS], magic = flags & VM_FRAME_MAGIC_MASK;

    if (!FIXNUM_P(flags)) return false; /* the environment is moving to the heap */
    if (magic == VM_FRAME_MAGIC_CFUNC) {
        VALUE method = ep[VM_ENV_DATA_INDEX_ME_CREF];

        if (method == rs_vm_label_method && RB_TYPE_P(cfp->self, T_STRING)) method = cfp->self;
        *frame = (rs_vm_frame_t){.method = method};
        return method != 0;
    }
    if (magic == VM_FRAME_MAGIC_DUMMY || flags & VM_FRAME_FLAG_CFRAME || !cfp->iseq) return false;
    *frame = (rs_vm_frame_t){(uintptr_t)cfp->pc, (VALUE)cfp->iseq, rs_vm_method_entry_at(ep, copy)};
    return true;
}
#endif

#endif
