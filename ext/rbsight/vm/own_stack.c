#include "vm/own_stack.h"

#include "core/labels.h"
#include "vm/frame_reader.h"
#include "vm/public_frames.h"

void
rs_vm_enter_label(VALUE labels)
{
    (rs_vm_can_read(RS_VM_FRAMES) ? rs_vm_label_frame : rs_public_enter_label)(labels);
}

void
rs_vm_leave_label(void)
{
    if (!rs_vm_can_read(RS_VM_FRAMES)) rs_public_leave_label();
}

void
rs_vm_copy_own_stack(rs_stack_copy_t *copy)
{
    if (rs_vm_can_read(RS_VM_FRAMES)) {
        rs_vm_copy_stack(rs_vm_current_fiber(), copy);
    } else {
        rs_public_copy_stack(copy);
    }
}

bool
rs_vm_copy_stack_of(VALUE thread, rs_stack_copy_t *copy)
{
    if (!rs_vm_can_read(RS_VM_FRAMES)) return rs_public_copy_stack_of(thread, copy);
#ifdef RS_PRIVATE_VM
    rs_vm_copy_stack(rs_vm_thread_struct(thread)->ec, copy);
#endif
    return true;
}

void
rs_vm_nest_current_labels(rs_buffer_t *labels)
{
    if (!rs_vm_can_read(RS_VM_FRAMES)) {
        rs_public_nest_labels(labels);
        return;
    }
#ifdef RS_PRIVATE_VM
    const rb_execution_context_t *ec = rs_vm_current_fiber();
    rs_vm_frame_t frame;

    for (const rb_control_frame_t *cfp = RUBY_VM_END_CONTROL_FRAME(ec) - 1; cfp >= ec->cfp; cfp--) {
        if (cfp->iseq || !rs_vm_read_control_frame(cfp, (rs_relocation_t){0}, &frame)) continue;
        if (rs_vm_is_label_frame(&frame))
            rs_labels_nest(labels, RSTRING_PTR(frame.method), (size_t)RSTRING_LEN(frame.method));
    }
#endif
}

#ifdef RS_PRIVATE_VM
/* A hash set of the path objects of refused files. They are pinned, so that no other file gets the address of one. */
static struct {
    VALUE slots[512];
    size_t count;
    bool pinned;
} refused;

/* Where the file is, or would go. */
static VALUE *
slot_for(VALUE file)
{
    size_t at = rs_hash(file) % RS_LENGTH(refused.slots);

    while (refused.slots[at] && refused.slots[at] != file) at = (at + 1) % RS_LENGTH(refused.slots);
    return &refused.slots[at];
}

static void
refuse(VALUE file)
{
    if (++refused.count > RS_LENGTH(refused.slots) * 3 / 4) {
        memset(refused.slots, 0, sizeof(refused.slots));
        refused.count = 1;
    }
    *slot_for(file) = file;
}
#endif

bool
rs_vm_find_frame(bool (*accepts)(VALUE path), rs_vm_frame_t *frame, rs_code_t *code)
{
    if (!rs_vm_can_read(RS_VM_FRAMES)) return rs_public_find_frame(accepts, frame, code);
#ifdef RS_PRIVATE_VM
    const rb_execution_context_t *ec = rs_vm_current_fiber();

    for (size_t i = 0; !refused.pinned && i < RS_LENGTH(refused.slots); i++) rb_gc_register_address(&refused.slots[i]);
    refused.pinned = true;
    for (const rb_control_frame_t *cfp = ec->cfp; cfp < RUBY_VM_END_CONTROL_FRAME(ec); cfp++) {
        if (!cfp->iseq || !VM_FRAME_RUBYFRAME_P(cfp)) continue;

        VALUE file = cfp->iseq->body->location.pathobj;
        if (*slot_for(file) || !rs_vm_read_frame((rs_depth_t)cfp, frame) || !rs_vm_describe(frame, code)) continue;
        if (accepts(code->path)) {
            rs_vm_place_frame(frame);
            return true;
        }
        refuse(file);
    }
#endif
    return false;
}
