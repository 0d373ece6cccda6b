/* The running fiber's stack, from the real frames where they can be read and else from the public API. */
#ifndef RS_VM_OWN_STACK_H
#define RS_VM_OWN_STACK_H

#include "vm/private/stack_copy.h"

void rs_vm_copy_own_stack(rs_stack_copy_t *copy);
/* With the GVL, of a thread that lacks it. False where that cannot be done. */
bool rs_vm_copy_stack_of(VALUE thread, rs_stack_copy_t *copy);

/* The innermost Ruby frame whose file `accepts` takes, placed. Its answers are remembered, so they must not change. */
bool rs_vm_find_frame(bool (*accepts)(VALUE path), rs_vm_frame_t *frame);

#endif
