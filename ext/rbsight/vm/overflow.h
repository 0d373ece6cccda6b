/* Ruby notices most overflows of the machine stack by the fault, and jumps out of wherever that was. Out of an event's
 * dispatch, that leaves the thread without events for good; out of the allocation event, it hangs on the VM's lock.
 * A hook is the deepest point of a recursion, so it must see the end coming. Public API only. */
#ifndef RS_VM_OVERFLOW_H
#define RS_VM_OVERFLOW_H

#include "vm/layout.h"

extern volatile uintptr_t rs_vm_safe_stack_page;

bool rs_vm_check_stack_page(uintptr_t page, volatile uintptr_t *safe_page);

/* Past the mark at which Ruby raises SystemStackError, where it looks at all: 16 kB before the end. */
static inline bool
rs_vm_nears_overflow_beyond(volatile uintptr_t *safe_page)
{
    char here;
    uintptr_t page = (uintptr_t)&here >> 12;

    return RS_UNLIKELY(page != *safe_page) && rs_vm_check_stack_page(page, safe_page);
}

/* Code that runs in parallel keeps a page of its own. */
static inline bool
rs_vm_nears_overflow(void)
{
    return rs_vm_nears_overflow_beyond(&rs_vm_safe_stack_page);
}

void rs_vm_raise_overflow_at(rb_trace_arg_t *event, rb_event_flag_t kinds);

/* In a hook: has these kinds of call raise SystemStackError there, as Ruby's own check would. */
static inline void
rs_vm_guard_call(rb_trace_arg_t *event, rb_event_flag_t kinds)
{
    if (rs_vm_nears_overflow()) rs_vm_raise_overflow_at(event, kinds);
}

#endif
