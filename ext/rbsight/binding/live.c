#include "binding/live.h"

#include <errno.h>

#include "sample/sampler.h"
#include "vm/modules.h"

#ifdef RS_HAVE_SERVICES
typedef struct {
    VALUE planner;
    const char *request;
    rs_buffer_t *fault;
} attempt_t;

void
rs_live_add(const rs_service_t *service)
{
    rs_watch_endings();
    rs_sampler_keep_hook();

    int error = rs_vm_can_read(RS_VM_SCHEDULER) ? rs_services_add(service) : ENOTSUP;
    if (error == ENOTSUP) rs_raise("Error", "this Ruby's threads do not have the layout that rbsight knows");
    if (error) rb_syserr_fail(error, "rbsight cannot start a thread");
}

static VALUE
plan_and_start(VALUE data)
{
    const attempt_t *attempt = (const attempt_t *)data;
    VALUE options = rb_funcall(attempt->planner, rb_intern("call"), 1, rb_utf8_str_new_cstr(attempt->request));

    return rb_funcall(rs_native_module, rb_intern("start"), 1, options);
}

static VALUE
note_fault(VALUE data)
{
    VALUE message = rb_funcall(rb_errinfo(), rb_intern("message"), 0);

    rs_vm_add_string(((const attempt_t *)data)->fault, StringValue(message));
    return Qnil;
}

bool
rs_live_start(const rs_owner_t *owner, VALUE planner, const char *request, long main_pid, rs_buffer_t *fault)
{
    attempt_t attempt = {planner, request, fault};
    VALUE program_error = rb_errinfo();
    int failed = 0, ignored;

    rb_protect(plan_and_start, (VALUE)&attempt, &failed);
    if (!failed) rs_session_lend(owner, main_pid);
    if (failed && fault) rb_protect(note_fault, (VALUE)&attempt, &ignored);
    /* Anything else is a `throw` under way, which the job that we are in puts back itself. */
    if (NIL_P(program_error) || RB_TYPE_P(program_error, T_OBJECT)) rb_set_errinfo(program_error);
    return !failed;
}

void
rs_live_discard(const rs_owner_t *owner)
{
    if (rs_session_is_lent_to(owner)) rs_session_discard();
}
#endif

void
rs_define_live(void)
{
#ifdef RS_HAVE_SERVICES
    rs_define_agent();
    rs_define_continuous();
#endif
}
