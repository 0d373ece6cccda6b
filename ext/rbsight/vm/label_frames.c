#include "vm/label_frames.h"

#include "core/labels.h"
#include "vm/frame_reader.h"

void
rs_vm_nest_current_labels(rs_buffer_t *labels)
{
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
