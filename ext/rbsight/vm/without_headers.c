/* Built without the private headers, no layout can be read. */
#include "vm/call_data.h"
#include "vm/heap.h"
#include "vm/public_frames.h"

#ifndef RS_PRIVATE_VM
bool
rs_vm_describe(const rs_vm_frame_t *frame, rs_code_t *code)
{
    return rs_public_describe(frame, code);
}

int
rs_vm_line_of(const rs_vm_frame_t *frame)
{
    return rs_public_line_of(frame);
}

void
rs_vm_place_frame(rs_vm_frame_t *frame)
{
}

/* None of the rest is ever called. They are here so that the code that would call them links. */
#define UNREACHABLE_FUNCTION(type, name, ...)                                                                          \
    type name(__VA_ARGS__)                                                                                             \
    {                                                                                                                  \
        rb_bug("rbsight: " #name " needs the private VM headers");                                                     \
    }

UNREACHABLE_FUNCTION(rs_fiber_t, rs_vm_current_fiber, void)
UNREACHABLE_FUNCTION(bool, rs_vm_is_root_fiber, rs_fiber_t fiber)
UNREACHABLE_FUNCTION(rs_depth_t, rs_vm_outermost, rs_fiber_t fiber)
UNREACHABLE_FUNCTION(rs_depth_t, rs_vm_innermost, rs_fiber_t fiber)
UNREACHABLE_FUNCTION(rs_depth_t, rs_vm_callee_of, rs_depth_t depth)
UNREACHABLE_FUNCTION(bool, rs_vm_read_frame, rs_depth_t depth, rs_vm_frame_t *frame)
UNREACHABLE_FUNCTION(bool, rs_vm_describe_eval, VALUE data, VALUE *text, rs_code_t *code)
UNREACHABLE_FUNCTION(bool, rs_vm_is_inlined_builtin, VALUE iseq)
UNREACHABLE_FUNCTION(void, rs_vm_copy_stack, rs_fiber_t fiber, rs_stack_copy_t *copy)
UNREACHABLE_FUNCTION(bool, rs_heap_other_ractors_run, void)
UNREACHABLE_FUNCTION(void, rs_vm_label_frame, VALUE labels)
UNREACHABLE_FUNCTION(void, rs_vm_set_inherited_entry, VALUE entry)
UNREACHABLE_FUNCTION(VALUE, rs_vm_inherited_entry, rs_fiber_t fiber)
UNREACHABLE_FUNCTION(bool, rs_vm_thread_has_ended, VALUE thread)
UNREACHABLE_FUNCTION(VALUE, rs_vm_thread_name, VALUE thread)
UNREACHABLE_FUNCTION(bool, rs_vm_thread_origin, VALUE thread, rs_code_t *code)
UNREACHABLE_FUNCTION(bool, rs_vm_site_calls_attribute, rs_site_t site, ID name)
#endif
