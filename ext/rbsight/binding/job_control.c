/* What `rbsight record` needs to stand in for its command and Ruby cannot do. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "binding/binding.h"
#include "os/system.h"

/* Whether Ctrl-C reaches this process group, and so the command, from the terminal itself. */
static VALUE
in_foreground_p(VALUE self)
{
#if !RS_JOB_CONTROL
    return Qtrue;
#else
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NOCTTY);
    bool foreground = terminal >= 0 && tcgetpgrp(terminal) == getpgrp();

    if (terminal >= 0) close(terminal);
    return foreground ? Qtrue : Qfalse;
#endif
}

/* With the system's default action, which `trap` refuses to restore for SEGV and its kind. */
static VALUE
raise_signal(VALUE self, VALUE number)
{
    (void)signal(NUM2INT(number), SIG_DFL);
    (void)raise(NUM2INT(number));
    return Qnil;
}

static VALUE
job_control_p(VALUE self)
{
    return RS_JOB_CONTROL ? Qtrue : Qfalse;
}

void
rs_define_job_control(void)
{
    rb_define_singleton_method(rs_native_module, "job_control?", job_control_p, 0);
    rb_define_singleton_method(rs_native_module, "in_foreground?", in_foreground_p, 0);
    rb_define_singleton_method(rs_native_module, "raise_signal", raise_signal, 1);
}
