#include "vm/overflow.h"

volatile uintptr_t rs_vm_safe_stack_page;

bool
rs_vm_check_stack_page(uintptr_t page, volatile uintptr_t *safe_page)
{
    if (ruby_stack_check()) return true;
    *safe_page = page;
    return false;
}

void
rs_vm_raise_overflow_at(rb_trace_arg_t *event, rb_event_flag_t kinds)
{
    if (rb_tracearg_event_flag(event) & kinds) rb_raise(rb_eSysStackError, "stack level too deep");
}
