/* vm/own_stack.h from the real frames. */
#include "util/map.h"
#include "vm/private/frame_reader.h"
#include "vm/private/heap.h"
#include "vm/backend.h"

void
rs_private_copy_own_stack(rs_stack_copy_t *copy)
{
    rs_private_copy_stack(rs_private_current_fiber(), copy);
}

bool
rs_private_copy_stack_of(VALUE thread, rs_stack_copy_t *copy)
{
    rs_private_copy_stack(rs_vm_thread_struct(thread)->ec, copy);
    return true;
}

enum { UNKNOWN, ACCEPTED, REFUSED };

/* By instruction sequence: finding the file of each frame of a deep stack would miss the CPU's cache every time. */
static rs_map_t verdicts;

static void
clear_verdicts(void *unused)
{
    rs_map_clear(&verdicts);
}

bool
rs_private_find_frame(bool (*accepts)(VALUE path), rs_vm_frame_t *frame)
{
    rs_code_t code;
    const rb_execution_context_t *ec = rs_private_current_fiber();

    RS_HEAP_FOLLOW_GC("rbsight/verdicts", clear_verdicts, clear_verdicts);
    for (const rb_control_frame_t *cfp = ec->cfp; cfp < RUBY_VM_END_CONTROL_FRAME(ec); cfp++) {
        const uint64_t *known = cfp->iseq ? rs_map_find(&verdicts, (uintptr_t)cfp->iseq, 0) : NULL;
        uint64_t verdict = known ? *known : UNKNOWN;

        if (!cfp->iseq || verdict == REFUSED || !VM_FRAME_RUBYFRAME_P(cfp)) continue;
        if (!rs_private_read_frame((rs_frame_address_t)cfp, frame)) continue;
        if (verdict == UNKNOWN) {
            uint64_t *slot = rs_map_slot(&verdicts, (uintptr_t)cfp->iseq, 0);

            verdict = rs_private_describe(frame, &code) && accepts(code.path) ? ACCEPTED : REFUSED;
            if (slot) *slot = verdict;
        }
        if (verdict == REFUSED) continue;
        rs_private_place_frame(frame);
        return true;
    }
    return false;
}
