/* Installing event hooks, and the VM's traps in doing so. Public API only. */
#ifndef RS_VM_HOOKS_H
#define RS_VM_HOOKS_H

#include "vm/layout.h"

typedef void (*rs_hook_t)(VALUE data, rb_trace_arg_t *event);

void rs_vm_add_hook(rs_hook_t hook, rb_event_flag_t events);
/* The hook gets `state` from rs_hook_state(). It travels as a Fixnum, which the GC leaves alone. */
void rs_vm_add_hook_with(rs_hook_t hook, rb_event_flag_t events, void *state);
void rs_vm_remove_hook(rs_hook_t hook);
void rs_vm_remove_hook_with(rs_hook_t hook, void *state);

RS_INLINE void *
rs_hook_state(VALUE data)
{
    return (void *)(data - RUBY_FIXNUM_FLAG);
}

/* Before 4.0, freeing a Ractor switches off the events of every other (ractor_free() in ractor.c). */
#define RS_VM_RACTORS_DISARM_HOOKS (RS_RUBY_SERIES < 400)
/* Before 3.3, a new Ractor may crash while an allocation or GC hook is installed (Ruby bug 18464). */
#define RS_VM_RACTORS_CRASH_GC_HOOKS (RS_RUBY_SERIES < 303)
/* On 3.4, even an empty allocation hook lets another Ractor's GC free objects that are in use. */
#define RS_VM_RACTORS_CRASH_NEWOBJ_HOOKS (RS_VM_RACTORS_CRASH_GC_HOOKS || RS_RUBY_SERIES == 304)

void rs_vm_rearm_hooks(void);

/* A job that Ruby runs with the GVL at its next safepoint. There is one; triggering is safe in a signal handler. */
void rs_vm_define_job(void (*job)(void *));
void rs_vm_trigger_job(void);
/* For one thread that is not Ruby's, which may call it again and again. Prepare with the GVL. */
void rs_vm_prepare_foreign_triggers(void);
void rs_vm_trigger_job_from_outside(void);

#endif
