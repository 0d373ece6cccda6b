/* CRuby behind one table of functions, which is chosen when the layouts have been checked: vm/private/ reads the VM's
 * own structures, and vm/public/ asks its API. The headers that declare the rs_vm_ functions say what each does. */
#ifndef RS_VM_BACKEND_H
#define RS_VM_BACKEND_H

#include "vm/own_stack.h"
#include "vm/private/heap.h"
#include "vm/private/jit_counters.h"
#include "vm/private/safepoint_request.h"
#include "vm/private/scheduler.h"
#include "vm/references.h"

/* clang-format off */
/* The result's type, `return` unless that is void, the function, its entry in the table, parameters and arguments. */
#define RS_VM_COMMON_FUNCTIONS(X) \
    X(bool, return, rs_vm_describe, describe, (const rs_vm_frame_t *frame, rs_code_t *code), (frame, code)) \
    X(int, return, rs_vm_line_of, line_of, (const rs_vm_frame_t *frame), (frame)) \
    X(void, , rs_vm_place_frame, place_frame, (rs_vm_frame_t *frame), (frame)) \
    X(void, , rs_vm_copy_own_stack, copy_own_stack, (rs_stack_copy_t *copy), (copy)) \
    X(bool, return, rs_vm_copy_stack_of, copy_stack_of, (VALUE thread, rs_stack_copy_t *copy), (thread, copy)) \
    X(bool, return, rs_vm_find_frame, find_frame, (bool (*accepts)(VALUE path), rs_vm_frame_t *frame), (accepts, frame))

/* The public API has nothing for these, so callers ask rs_vm_can_read() first. */
#define RS_VM_PRIVATE_FUNCTIONS(X) \
    X(rs_execution_context_t, return, rs_vm_current_fiber, current_fiber, (void), ()) \
    X(bool, return, rs_vm_is_root_fiber, is_root_fiber, (rs_execution_context_t fiber), (fiber)) \
    X(rs_frame_address_t, return, rs_vm_outermost, outermost, (rs_execution_context_t fiber), (fiber)) \
    X(rs_frame_address_t, return, rs_vm_innermost, innermost, (rs_execution_context_t fiber), (fiber)) \
    X(rs_frame_address_t, return, rs_vm_callee_of, callee_of, (rs_frame_address_t depth), (depth)) \
    X(bool, return, rs_vm_read_frame, read_frame, (rs_frame_address_t depth, rs_vm_frame_t *frame), (depth, frame)) \
    X(bool, return, rs_vm_describe_eval, describe_eval, (VALUE data, VALUE *text, rs_code_t *code), (data, text, code)) \
    X(bool, return, rs_vm_is_inlined_builtin, is_inlined_builtin, (VALUE iseq), (iseq)) \
    X(void, , rs_vm_copy_stack, copy_stack, (rs_execution_context_t fiber, rs_stack_copy_t *copy), (fiber, copy)) \
    X(VALUE, return, rs_vm_event_data, event_data, (const rb_trace_arg_t *event), (event)) \
    X(const char *, return, rs_vm_read_jit_counters, read_jit_counters, (rs_jit_counters_t *counters), (counters)) \
    X(void, , rs_vm_copy_stack_with_entries, copy_stack_with_entries, (rs_execution_context_t fiber, rs_stack_copy_t *copy), (fiber, copy)) \
    X(bool, return, rs_vm_snapshot_stack, snapshot_stack, (rs_execution_context_t fiber, rs_buffer_t *snapshot), (fiber, snapshot)) \
    X(void, , rs_vm_copy_snapshot, copy_snapshot, (const rs_buffer_t *snapshot, rs_stack_copy_t *copy), (snapshot, copy)) \
    X(uint64_t, return, rs_vm_stack_fingerprint, stack_fingerprint, (rs_execution_context_t fiber), (fiber)) \
    X(rs_vm_thread_t, return, rs_vm_thread, thread, (VALUE thread), (thread)) \
    X(void, , rs_vm_each_thread, each_thread, (void (*visit)(VALUE, void *), void *data), (visit, data)) \
    X(void, , rs_vm_each_gvl_waiter, each_gvl_waiter, (void (*visit)(VALUE, void *), void *data), (visit, data)) \
    X(bool, return, rs_vm_has_mn_threads, has_mn_threads, (void), ()) \
    X(bool, return, rs_vm_lock_scheduler, lock_scheduler, (void), ()) \
    X(void, , rs_vm_unlock_scheduler, unlock_scheduler, (void), ()) \
    X(rs_vm_thread_t, return, rs_vm_gvl_holder, gvl_holder, (void), ()) \
    X(long, return, rs_vm_kernel_id, kernel_id, (rs_vm_thread_t thread), (thread)) \
    X(bool, return, rs_vm_holds_gvl, holds_gvl, (rs_vm_thread_t thread), (thread)) \
    X(bool, return, rs_vm_runs_ruby, runs_ruby, (rs_vm_thread_t thread), (thread)) \
    X(bool, return, rs_vm_has_fiber_scheduler, has_fiber_scheduler, (rs_vm_thread_t thread), (thread)) \
    X(bool, return, rs_vm_runs_blocking_fiber, runs_blocking_fiber, (rs_vm_thread_t thread), (thread)) \
    X(bool, return, rs_vm_shares_native_thread, shares_native_thread, (rs_vm_thread_t thread), (thread)) \
    X(bool, return, rs_vm_is_in_blocking_region, is_in_blocking_region, (rs_vm_thread_t thread), (thread)) \
    X(bool, return, rs_vm_has_ended, has_ended, (rs_vm_thread_t thread), (thread)) \
    X(bool, return, rs_vm_has_stack, has_stack, (rs_vm_thread_t thread), (thread)) \
    X(bool, return, rs_vm_is_inside_scheduler, is_inside_scheduler, (rs_execution_context_t fiber), (fiber)) \
    X(rs_execution_context_t, return, rs_vm_fiber_of, fiber_of, (rs_vm_thread_t thread), (thread)) \
    X(void, , rs_vm_watch_ractors, watch_ractors, (void), ()) \
    X(unsigned, return, rs_vm_other_ractors, other_ractors, (void), ()) \
    X(bool, return, rs_heap_other_ractors_run, other_ractors_run, (void), ()) \
    X(void, , rs_heap_run_alone, run_alone, (void (*work)(void *), void *data), (work, data)) \
    X(void, , rs_vm_label_frame, label_frame, (VALUE labels), (labels)) \
    X(void, , rs_vm_set_inherited_entry, set_inherited_entry, (VALUE entry), (entry)) \
    X(VALUE, return, rs_vm_inherited_entry, inherited_entry, (rs_execution_context_t fiber), (fiber)) \
    X(bool, return, rs_vm_thread_has_ended, thread_has_ended, (VALUE thread), (thread)) \
    X(VALUE, return, rs_vm_thread_name, thread_name, (VALUE thread), (thread)) \
    X(bool, return, rs_vm_thread_origin, thread_origin, (VALUE thread, rs_code_t *code), (thread, code)) \
    X(void, , rs_vm_each_private_reference, each_private_reference, (VALUE object, const rs_reference_visitor_t *visitor), (object, visitor)) \
    X(VALUE, return, rs_vm_block_of, block_of, (VALUE object), (object)) \
    X(bool, return, rs_vm_is_inline_cache, is_inline_cache, (VALUE object), (object)) \
    X(bool, return, rs_vm_prepare_safepoint_requests, prepare_safepoint_requests, (void), ()) \
    X(void, , rs_vm_request_safepoint, request_safepoint, (void), ()) \
    X(bool, return, rs_vm_run_undisturbed, run_undisturbed, (void (*work)(void)), (work))

#define RS_VM_FUNCTIONS(X) RS_VM_COMMON_FUNCTIONS(X) RS_VM_PRIVATE_FUNCTIONS(X)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define RS_VM_AS_ENTRY(type, returns, function, entry, parameters, arguments) type (*entry) parameters;
#define RS_VM_AS_PRIVATE(type, returns, function, entry, parameters, arguments) type rs_private_##entry parameters;
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    RS_VM_FUNCTIONS(RS_VM_AS_ENTRY)
} rs_vm_backend_t;

RS_VM_FUNCTIONS(RS_VM_AS_PRIVATE)
/* clang-format on */

/* Takes the private backend if RS_VM_FRAMES can be read, and else the public one. */
void rs_vm_choose_backend(void);

#endif
