#include "vm/own_stack.h"

#include "util/map.h"
#include "vm/private/frame_reader.h"
#include "vm/private/heap.h"
#include "vm/public/frames.h"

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

#ifdef RS_PRIVATE_VM
enum { UNKNOWN, ACCEPTED, REFUSED };

/* By instruction sequence: finding the file of each frame of a deep stack would miss the CPU's cache every time. */
static rs_map_t verdicts;

static void
forget_verdicts(void *unused)
{
    rs_map_clear(&verdicts);
}
#endif

bool
rs_vm_find_frame(bool (*accepts)(VALUE path), rs_vm_frame_t *frame)
{
    rs_code_t code;

    if (!rs_vm_can_read(RS_VM_FRAMES)) return rs_public_find_frame(accepts, frame, &code);
#ifdef RS_PRIVATE_VM
    const rb_execution_context_t *ec = rs_vm_current_fiber();

    RS_HEAP_FOLLOW_GC("rbsight/verdicts", forget_verdicts, forget_verdicts);
    for (const rb_control_frame_t *cfp = ec->cfp; cfp < RUBY_VM_END_CONTROL_FRAME(ec); cfp++) {
        const uint64_t *known = cfp->iseq ? rs_map_find(&verdicts, (uintptr_t)cfp->iseq, 0) : NULL;
        uint64_t verdict = known ? *known : UNKNOWN;

        if (!cfp->iseq || verdict == REFUSED || !VM_FRAME_RUBYFRAME_P(cfp)) continue;
        if (!rs_vm_read_frame((rs_frame_address_t)cfp, frame)) continue;
        if (verdict == UNKNOWN) {
            uint64_t *slot = rs_map_slot(&verdicts, (uintptr_t)cfp->iseq, 0);

            verdict = rs_vm_describe(frame, &code) && accepts(code.path) ? ACCEPTED : REFUSED;
            if (slot) *slot = verdict;
        }
        if (verdict == REFUSED) continue;
        rs_vm_place_frame(frame);
        return true;
    }
#endif
    return false;
}
