/* Event hooks on other Ractors. Ruby adds a hook only to the caller's list (connect_event_hook() in vm_trace.c), so one
 * is made there and then moved. Another Ractor must be stopped by rs_heap_run_alone(), or not have begun. */
#ifndef RS_VM_PRIVATE_RACTOR_HOOKS_H
#define RS_VM_PRIVATE_RACTOR_HOOKS_H

#include "vm/hooks.h"

typedef struct rs_loose_hook rs_loose_hook_t;

/* Before 4.0, Ruby has no way to stop the others, and keeps one set of enabled events for all. */
static inline bool
rs_vm_can_hook_ractors(void)
{
    return RS_RUBY_SERIES >= 400 && rs_vm_can_read(RS_VM_FRAMES) && rs_vm_can_read(RS_VM_SCHEDULER);
}

/* As rs_vm_add_hook_with(), at a moment when that cannot crash. The first hook for calls has Ruby go through all
 * bytecode, even what another Ractor has only half made (rb_iseq_trace_set() in iseq.c). */
void rs_vm_add_hook_beside_ractors(rs_hook_t hook, rb_event_flag_t events, void *state);

/* On no list yet. NULL if Ruby's hooks are not laid out as expected. */
rs_loose_hook_t *rs_vm_new_loose_hook(rs_hook_t hook, rb_event_flag_t events, void *state);
void rs_vm_attach_hook(rs_loose_hook_t *hook, VALUE ractor);
/* `ractor` is 0 if it was never attached. The hook must not be running. */
void rs_vm_free_loose_hook(rs_loose_hook_t *hook, VALUE ractor);

VALUE rs_vm_current_ractor(void);
void rs_vm_each_other_ractor(void (*visit)(VALUE ractor));
void rs_vm_each_thread_in_ractor_new(void (*visit)(VALUE thread));
bool rs_vm_ractor_has_ended(VALUE ractor);
/* Whether one of its threads has its GVL. */
bool rs_vm_ractor_is_running(VALUE ractor);
/* From now on, the thread that makes a Ractor calls this just before that begins. It holds a lock of Ruby's then, and
 * so must not wait for other Ractors. */
void rs_vm_before_each_ractor(void (*listener)(VALUE ractor));

#endif
