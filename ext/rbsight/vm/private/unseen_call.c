#include "vm/backend.h"
#include "vm/private/headers.h"

void
rs_vm_call_unseen(VALUE (*function)(VALUE), VALUE argument)
{
    rb_execution_context_t *ec = (rb_execution_context_t *)rs_private_current_fiber();
    rb_trace_arg_t *tracing = ec->trace_arg, quiet = {.ec = ec, .cfp = ec->cfp};
    rb_atomic_t mask = ec->interrupt_mask;
    VALUE error = ec->errinfo;

    ec->trace_arg = &quiet; /* as rb_suppress_tracing() does, which is not exported */
    ec->interrupt_mask =
        TIMER_INTERRUPT_MASK | PENDING_INTERRUPT_MASK | POSTPONED_JOB_INTERRUPT_MASK | TRAP_INTERRUPT_MASK;
    rb_protect(function, argument, &(int){0});
    ec->interrupt_mask = mask;
    ec->trace_arg = tracing;
    ec->errinfo = error;
}
