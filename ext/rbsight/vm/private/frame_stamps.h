/* A number that a frame carries for as long as it runs. It is kept in the upper half of the frame's flags, which the VM
 * sets to zero in each new frame, moves with the frame's variables, and otherwise leaves alone. Needs RS_VM_FRAMES and
 * 64-bit words. */
#ifndef RS_VM_PRIVATE_FRAME_STAMPS_H
#define RS_VM_PRIVATE_FRAME_STAMPS_H

#include "vm/private/frame_reader.h"

RS_INLINE uint32_t
rs_vm_stamp_of(const rb_control_frame_t *cfp)
{
    return (uint32_t)((uint64_t)cfp->ep[VM_ENV_DATA_INDEX_FLAGS] >> 32);
}

RS_INLINE void
rs_vm_stamp(const rb_control_frame_t *cfp, uint32_t stamp)
{
    VALUE *flags = (VALUE *)&cfp->ep[VM_ENV_DATA_INDEX_FLAGS];

    *flags = (VALUE)((uint64_t)stamp << 32 | (uint32_t)*flags);
}

#endif
