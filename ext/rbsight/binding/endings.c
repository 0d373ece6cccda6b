/* Saves the profile on each way out of a process that Ruby sees. */
#include "agent/service.h"
#include "binding/binding.h"
#include "os/ending_signals.h"
#include "recording/session.h"
#include "vm/intercept.h"

static VALUE save_then_exec(int argc, VALUE *argv, VALUE self);
static VALUE save_then_exit(int argc, VALUE *argv, VALUE self);
static VALUE save_then_daemon(int argc, VALUE *argv, VALUE self);

static rs_intercept_t exec_intercept = {.replacement = save_then_exec};
static rs_intercept_t exit_intercept = {.replacement = save_then_exit};
static rs_intercept_t daemon_intercept = {.replacement = save_then_daemon};

VALUE
rs_take_signals(VALUE unused)
{
    rb_thread_check_ints();
    return Qnil;
}

static bool
is_raising(VALUE error_class)
{
    return RB_TYPE_P(rb_errinfo(), T_OBJECT) && RTEST(rb_obj_is_kind_of(rb_errinfo(), error_class));
}

bool
rs_is_ending(void)
{
    return is_raising(rb_eSignal) || is_raising(rb_eSystemExit);
}

static VALUE
release_signals(VALUE exiting)
{
    rs_ending_signals_release(RTEST(exiting));
    return rs_take_signals(Qnil);
}

static VALUE
hold_signals(VALUE self)
{
    rs_ending_signals_hold();
    return rb_ensure(rb_yield, Qundef, release_signals, Qfalse);
}

static VALUE
save(VALUE exiting)
{
#if RS_LINUX
    rs_services_end();
#endif
    rs_session_save(RTEST(exiting));
    return Qnil;
}

/* A signal that Ruby has queued already would raise at the first method that saving calls. */
static VALUE
take_signals_then_save(VALUE exiting)
{
    return rb_ensure(rs_take_signals, Qnil, save, exiting);
}

static VALUE
save_holding_signals(VALUE exiting)
{
    rs_ending_signals_hold();
    return rb_ensure(take_signals_then_save, exiting, release_signals, exiting);
}

static VALUE
resume(VALUE was_running)
{
    if (RTEST(was_running) && rs_session_recording()) rs_session_set_paused(false);
#if RS_LINUX
    rs_services_resume();
#endif
    return Qnil;
}

static VALUE
save_and_call(VALUE call)
{
    if (rs_session_on_main_ractor()) save_holding_signals(Qfalse);
    return rs_vm_call_original(call);
}

/* The call may fail, or return in a daemon, and then the recording goes on. */
static VALUE
save_then_call(rs_original_call_t call)
{
    const rs_recording_t *recording = rs_session_recording();

    return rb_ensure(save_and_call, (VALUE)&call, resume, recording && !recording->paused ? Qtrue : Qfalse);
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

/* Out of a finalizer, a signal's exception would be only a warning. */
static VALUE
save_at_exit(RB_BLOCK_CALL_FUNC_ARGLIST(object_id, unused))
{
    int jump = 0;

    rb_protect(save_holding_signals, Qtrue, &jump);
    if (!jump) return Qnil;

    VALUE number = is_raising(rb_eSignal) ? rb_attr_get(rb_errinfo(), rb_intern("signo")) : Qnil;
    if (!FIXNUM_P(number)) rb_jump_tag(jump);
    rs_ending_signals_raise_at_exit(FIX2INT(number));
    rb_set_errinfo(Qnil);
    return Qnil;
}

/* Finalizers run after every at_exit block, even those that were registered before rbsight was loaded. */
static void
add_finalizer(void)
{
    VALUE immortal = rb_obj_alloc(rb_cObject);

    rb_gc_register_mark_object(immortal);
    rb_define_finalizer(immortal, rb_proc_new(save_at_exit, Qnil));
}

/* Ruby hands Ctrl-C back to the system before it runs finalizers, so ours must be the first. Some Rubies begin with
 * the oldest, and some with the newest. */
static void
begin_exit(VALUE unused)
{
    bool exits = is_raising(rb_eSystemExit) && rb_attr_get(rb_errinfo(), rb_intern("status")) != INT2FIX(0);
    bool raises = is_raising(rb_eException) && !rs_is_ending();
    rs_recording_t *recording = rs_session_recording();

    if (recording) recording->program_failed = exits || raises;
    add_finalizer();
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
    add_finalizer();
    rb_set_end_proc(begin_exit, Qnil);
}

void
rs_define_endings(void)
{
    rb_define_singleton_method(rs_native_module, "hold_signals", hold_signals, 0);
}
