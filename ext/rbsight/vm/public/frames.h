/* Stacks and labels through the public API, for when RS_VM_FRAMES cannot be read. A frame's `iseq` is then whatever
 * rb_profile_frames() gave, and its `position` a line. A block inside a method cannot be told from that method. */
#ifndef RS_VM_PUBLIC_FRAMES_H
#define RS_VM_PUBLIC_FRAMES_H

#include "vm/private/stack_copy.h"

/* Straight from Rbsight.label, so that its frames can be told. */
void rs_public_label_frame(VALUE labels);

/* The rest need the GVL on the main Ractor, and must not run inside the GC. They allocate no object, unless this Ruby
 * lacks RS_HEAP_IS_OPEN. */

void rs_public_copy_stack(rs_stack_copy_t *copy);
/* Of another thread. False where Ruby cannot do that, which is before 3.3. */
bool rs_public_copy_stack_of(VALUE thread, rs_stack_copy_t *copy);
bool rs_public_describe(const rs_vm_frame_t *frame, rs_code_t *code);
int rs_public_line_of(const rs_vm_frame_t *frame);
/* The file of the innermost frame as a profile names it, given the path under which that was loaded. */
VALUE rs_public_own_path(VALUE path);
/* As rs_vm_find_frame(), and describes the frame. */
bool rs_public_find_frame(bool (*accepts)(VALUE path), rs_vm_frame_t *frame, rs_code_t *code);

/* At least the number of frames on the running fiber's stack, in constant time; 0 where Ruby cannot tell. */
size_t rs_public_depth(void);
/* Gives each frame of that stack, outermost first, as the first line of its method or block, or 0 for C. */
size_t rs_public_first_lines(const int **lines);

#endif
