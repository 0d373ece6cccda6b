/* Quick searches of the running fiber's stack, which pass over most frames unread. They need RS_VM_FRAMES. */
#ifndef RS_VM_OWN_STACK_H
#define RS_VM_OWN_STACK_H

#include "vm/frames.h"

/* Nests the labels that it is under into `labels`, the outermost first. */
void rs_vm_nest_current_labels(rs_buffer_t *labels);
/* The innermost Ruby frame whose file `accepts` takes, placed and described. A file that it refuses is remembered, so
 * its answer must never change. */
bool rs_vm_find_frame(bool (*accepts)(VALUE path), rs_vm_frame_t *frame, rs_code_t *code);

#endif
