/* An event hook that does nothing: what the VM charges for tracing before any tracer has done its work. */
#include <ruby.h>
#include <ruby/debug.h>

static void
ignore_event(VALUE data, const rb_trace_arg_t *event)
{
}

/* With RAW_ARG the VM calls the hook with two arguments, whatever the declared type says. */
#define HOOK ((rb_event_hook_func_t)(void (*)(void))ignore_event)

static VALUE
remove_hook(VALUE unused)
{
    rb_remove_event_hook(HOOK);
    return Qnil;
}

static VALUE
floor_trace(VALUE self, VALUE c_calls)
{
    rb_event_flag_t events = RUBY_EVENT_CALL | RUBY_EVENT_RETURN;

    if (RTEST(c_calls)) events |= RUBY_EVENT_C_CALL | RUBY_EVENT_C_RETURN;
    rb_add_event_hook2(HOOK, events, Qnil, RUBY_EVENT_HOOK_FLAG_SAFE | RUBY_EVENT_HOOK_FLAG_RAW_ARG);
    return rb_ensure(rb_yield, Qnil, remove_hook, Qnil);
}

void
Init_floor(void)
{
    rb_define_module_function(rb_define_module("Floor"), "trace", floor_trace, 1);
}
