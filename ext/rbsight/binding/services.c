/* Turns on the agent and continuous mode, and starts their recordings. */
#include <errno.h>
#include <unistd.h>

#include "agent/agent.h"
#include "agent/channel.h"
#include "agent/continuous.h"
#include "binding/binding.h"
#include "os/socket.h"
#include "sample/sampler.h"
#include "vm/modules.h"

typedef struct {
    VALUE planner;
    const char *request;
    const rs_owner_t *owner;
    long main_pid;
    rs_buffer_t *reason;
} attempt_t;

static void
add_service(const rs_service_t *service)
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

    rs_start_recording(options, attempt->owner, attempt->main_pid);
    return Qnil;
}

static VALUE
note_reason(VALUE data)
{
    VALUE message = rb_funcall(rb_errinfo(), rb_intern("message"), 0);

    rs_vm_add_string(((const attempt_t *)data)->reason, StringValue(message));
    return Qnil;
}

static bool
try_to_start(VALUE planner, const char *request, const rs_owner_t *owner, long main_pid, rs_buffer_t *reason)
{
    attempt_t attempt = {planner, request, owner, main_pid, reason};
    VALUE program_error = rb_errinfo();
    int failed = 0, ignored;

    rb_protect(plan_and_start, (VALUE)&attempt, &failed);
    if (failed && reason) rb_protect(note_reason, (VALUE)&attempt, &ignored);
    /* Anything else is a `throw` under way, which the job that we are in puts back itself. */
    if (NIL_P(program_error) || RB_TYPE_P(program_error, T_OBJECT)) rb_set_errinfo(program_error);
    return !failed;
}

static rs_starter_t
starter_for(VALUE planner)
{
    rb_gc_register_mark_object(planner);
    return (rs_starter_t){try_to_start, planner};
}

static VALUE
listen_in(VALUE self, VALUE folder, VALUE planner)
{
    static char *kept_path;
    const char *path = StringValueCStr(folder), *reason = rs_socket_folder_unusable_reason(path);

    if (kept_path) return Qnil;
    if (reason) rs_raise("Error", "cannot keep sockets in %s: %s", path, reason);
    if (!(kept_path = strdup(path))) rb_memerror();
    add_service(rs_agent_configure(kept_path, starter_for(planner)));
    if (!rs_channel_await_socket()) rs_raise("Error", "cannot listen on %s/%ld.sock", kept_path, (long)getpid());
    return Qnil;
}

static VALUE
record_periods(VALUE self, VALUE path, VALUE period, VALUE keep, VALUE main_process, VALUE planner)
{
    static rs_period_folder_t folder;
    uint64_t period_ns = NUM2ULL(period);
    long main_pid = NUM2LONG(main_process);
    rs_buffer_t *reason;
    VALUE owner = rs_owned_buffer(&reason);

    if (folder.path) return Qnil;
    if (rs_session_recording()) rs_raise("Error", "it is already being recorded %s", rs_session_purpose());
    folder.keep = NUM2SIZET(keep);
    if (!(folder.path = strdup(StringValueCStr(path)))) rb_memerror();
    add_service(rs_continuous_configure(folder, period_ns, main_pid, starter_for(planner)));
    if (!rs_continuous_start_period(reason)) rs_raise("Error", "%.*s", (int)reason->size, (const char *)reason->bytes);
    RB_GC_GUARD(owner);
    return Qnil;
}

void
rs_define_services(void)
{
    rb_define_singleton_method(rs_native_module, "listen_in", listen_in, 2);
    rb_define_singleton_method(rs_native_module, "record_periods", record_periods, 5);
}
