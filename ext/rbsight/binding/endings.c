/* Saves the profile on each way out of a process that Ruby sees. */
#include "binding/binding.h"
#include "record/service.h"
#include "record/session.h"
#include "vm/intercept.h"

static VALUE save_then_exec(int argc, VALUE *argv, VALUE self);
static VALUE save_then_exit(int argc, VALUE *argv, VALUE self);
static VALUE save_then_daemon(int argc, VALUE *argv, VALUE self);

static rs_intercept_t exec_intercept = {.replacement = save_then_exec};
static rs_intercept_t exit_intercept = {.replacement = save_then_exit};
static rs_intercept_t daemon_intercept = {.replacement = save_then_daemon};

static VALUE
resume(VALUE was_running)
{
    if (RTEST(was_running) && rs_session_recording()) rs_session_set_paused(false);
    rs_services_resume();
    return Qnil;
}

/* The call may fail, or return in a daemon, and then the recording goes on. */
static VALUE
save_then_call(rs_original_call_t call)
{
    rs_services_end();

    const rs_recording_t *recording = rs_session_recording();
    VALUE was_running = recording && !recording->paused ? Qtrue : Qfalse;
    rs_session_save(false);
    return rb_ensure(rs_vm_call_original, (VALUE)&call, resume, was_running);
}

static VALUE
save_then_exec(int argc, VALUE *argv, VALUE self)
{
    return save_then_call((rs_original_call_t){&exec_intercept, argc, argv, self});
}

static VALUE
save_then_exit(int argc, VALUE *argv, VALUE self)
{
    return save_then_call((rs_original_call_t){&exit_intercept, argc, argv, self});
}

static VALUE
save_then_daemon(int argc, VALUE *argv, VALUE self)
{
    return save_then_call((rs_original_call_t){&daemon_intercept, argc, argv, self});
}

static VALUE
save_at_exit(RB_BLOCK_CALL_FUNC_ARGLIST(object_id, unused))
{
    rs_services_end();
    rs_session_save(true);
    return Qnil;
}

void
rs_watch_endings(void)
{
    static bool watching;
    const VALUE owners[] = {rb_singleton_class(rb_mProcess), rb_singleton_class(rb_mKernel), rb_mKernel};

    if (watching) return;
    watching = true;
    for (size_t i = 0; i < RS_LENGTH(owners); i++) {
        rs_vm_intercept(owners[i], "exec", &exec_intercept);
        rs_vm_intercept(owners[i], "exit!", &exit_intercept);
    }
    rs_vm_intercept(owners[0], "daemon", &daemon_intercept);

    /* Finalizers run after every at_exit block, even those that were registered before rbsight was loaded. */
    VALUE immortal = rb_obj_alloc(rb_cObject);
    rb_gc_register_mark_object(immortal);
    rb_define_finalizer(immortal, rb_proc_new(save_at_exit, Qnil));
}
