/* Built without the private headers, no layout can be read. */
#include "vm/private/call_data.h"
#include "vm/private/heap.h"
#include "vm/private/jit_counters.h"
#include "vm/private/scheduler.h"
#include "vm/public/frames.h"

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

UNREACHABLE_FUNCTION(rs_execution_context_t, rs_vm_current_fiber, void)
UNREACHABLE_FUNCTION(bool, rs_vm_is_root_fiber, rs_execution_context_t fiber)
UNREACHABLE_FUNCTION(rs_frame_address_t, rs_vm_outermost, rs_execution_context_t fiber)
UNREACHABLE_FUNCTION(rs_frame_address_t, rs_vm_innermost, rs_execution_context_t fiber)
UNREACHABLE_FUNCTION(rs_frame_address_t, rs_vm_callee_of, rs_frame_address_t depth)
UNREACHABLE_FUNCTION(bool, rs_vm_read_frame, rs_frame_address_t depth, rs_vm_frame_t *frame)
UNREACHABLE_FUNCTION(bool, rs_vm_describe_eval, VALUE data, VALUE *text, rs_code_t *code)
UNREACHABLE_FUNCTION(bool, rs_vm_is_inlined_builtin, VALUE iseq)
UNREACHABLE_FUNCTION(void, rs_vm_copy_stack, rs_execution_context_t fiber, rs_stack_copy_t *copy)
UNREACHABLE_FUNCTION(VALUE, rs_vm_event_data, const rb_trace_arg_t *event)
UNREACHABLE_FUNCTION(const char *, rs_vm_read_jit_counters, rs_jit_counters_t *counters)
UNREACHABLE_FUNCTION(void, rs_vm_copy_stack_with_entries, rs_execution_context_t fiber, rs_stack_copy_t *copy)
UNREACHABLE_FUNCTION(bool, rs_vm_snapshot_stack, rs_execution_context_t fiber, rs_buffer_t *snapshot)
UNREACHABLE_FUNCTION(void, rs_vm_copy_snapshot, const rs_buffer_t *snapshot, rs_stack_copy_t *copy)
UNREACHABLE_FUNCTION(uint64_t, rs_vm_stack_fingerprint, rs_execution_context_t fiber)
UNREACHABLE_FUNCTION(rs_vm_thread_t, rs_vm_thread, VALUE thread)
UNREACHABLE_FUNCTION(void, rs_vm_each_thread, void (*visit)(VALUE, void *), void *data)
UNREACHABLE_FUNCTION(void, rs_vm_each_gvl_waiter, void (*visit)(VALUE, void *), void *data)
UNREACHABLE_FUNCTION(bool, rs_vm_has_mn_threads, void)
UNREACHABLE_FUNCTION(bool, rs_vm_lock_scheduler, void)
UNREACHABLE_FUNCTION(void, rs_vm_unlock_scheduler, void)
UNREACHABLE_FUNCTION(rs_vm_thread_t, rs_vm_gvl_holder, void)
UNREACHABLE_FUNCTION(long, rs_vm_kernel_id, rs_vm_thread_t thread)
UNREACHABLE_FUNCTION(bool, rs_vm_holds_gvl, rs_vm_thread_t thread)
UNREACHABLE_FUNCTION(bool, rs_vm_runs_ruby, rs_vm_thread_t thread)
UNREACHABLE_FUNCTION(bool, rs_vm_has_fiber_scheduler, rs_vm_thread_t thread)
UNREACHABLE_FUNCTION(bool, rs_vm_runs_blocking_fiber, rs_vm_thread_t thread)
UNREACHABLE_FUNCTION(bool, rs_vm_shares_native_thread, rs_vm_thread_t thread)
UNREACHABLE_FUNCTION(bool, rs_vm_is_in_blocking_region, rs_vm_thread_t thread)
UNREACHABLE_FUNCTION(bool, rs_vm_has_ended, rs_vm_thread_t thread)
UNREACHABLE_FUNCTION(bool, rs_vm_has_stack, rs_vm_thread_t thread)
UNREACHABLE_FUNCTION(bool, rs_vm_is_inside_scheduler, rs_execution_context_t fiber)
UNREACHABLE_FUNCTION(rs_execution_context_t, rs_vm_fiber_of, rs_vm_thread_t thread)
UNREACHABLE_FUNCTION(void, rs_vm_watch_ractors, void)
UNREACHABLE_FUNCTION(unsigned, rs_vm_other_ractors, void)
UNREACHABLE_FUNCTION(bool, rs_heap_other_ractors_run, void)
UNREACHABLE_FUNCTION(void, rs_vm_label_frame, VALUE labels)
UNREACHABLE_FUNCTION(void, rs_vm_set_inherited_entry, VALUE entry)
UNREACHABLE_FUNCTION(VALUE, rs_vm_inherited_entry, rs_execution_context_t fiber)
UNREACHABLE_FUNCTION(bool, rs_vm_thread_has_ended, VALUE thread)
UNREACHABLE_FUNCTION(VALUE, rs_vm_thread_name, VALUE thread)
UNREACHABLE_FUNCTION(bool, rs_vm_thread_origin, VALUE thread, rs_code_t *code)
UNREACHABLE_FUNCTION(bool, rs_vm_site_calls_attribute, rs_site_t site, ID name)
#endif
