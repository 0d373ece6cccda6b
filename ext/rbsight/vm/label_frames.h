/* The labels that the running fiber is under. Needs RS_VM_FRAMES. */
#ifndef RS_VM_LABEL_FRAMES_H
#define RS_VM_LABEL_FRAMES_H

#include "vm/support.h"

/* Nests them into `labels`, the outermost first. */
void rs_vm_nest_current_labels(rs_buffer_t *labels);

#endif
