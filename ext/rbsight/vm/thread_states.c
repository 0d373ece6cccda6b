#include "vm/thread_states.h"

#include <ruby/ractor.h>
#include <ruby/thread.h>

#include "os/system.h"

/* The hooks of Ruby 3.2 do not say which thread they mean, and run on a new one before it can be asked. */
#if defined(HAVE_RB_INTERNAL_THREAD_ADD_EVENT_HOOK) && RS_RUBY_SERIES >= 303 && !RS_WINDOWS
static rb_internal_thread_specific_key_t key;
static bool has_key;

static VALUE
create_key(VALUE unused)
{
    key = rb_internal_thread_specific_key_create();
    has_key = true;
    return Qnil;
}

void *
rs_vm_thread_data(VALUE thread)
{
    return has_key ? rb_internal_thread_specific_get(thread, key) : NULL;
}

void
rs_vm_set_thread_data(VALUE thread, void *data)
{
    if (has_key) rb_internal_thread_specific_set(thread, key, data);
}

static void (*the_listener)(VALUE, rs_thread_state_t);

static void
on_thread_event(rb_event_flag_t event, const rb_internal_thread_event_data_t *data, void *unused)
{
    the_listener(data->thread, event == (RUBY_INTERNAL_THREAD_EVENT_RESUMED)     ? RS_THREAD_RUNS
                               : event == (RUBY_INTERNAL_THREAD_EVENT_READY)     ? RS_THREAD_QUEUES
                               : event == (RUBY_INTERNAL_THREAD_EVENT_SUSPENDED) ? RS_THREAD_BLOCKS
                                                                                 : RS_THREAD_ENDS);
}

/* Removing the hook would take a lock that a forked child may have inherited from a thread that it does not have. */
bool
rs_vm_watch_thread_states(void (*listener)(VALUE thread, rs_thread_state_t entered))
{
    const rb_event_flag_t EVENTS = (RUBY_INTERNAL_THREAD_EVENT_RESUMED) | (RUBY_INTERNAL_THREAD_EVENT_READY) |
                                   (RUBY_INTERNAL_THREAD_EVENT_SUSPENDED) | (RUBY_INTERNAL_THREAD_EVENT_EXITED);

    if (the_listener) return true;
    rb_rescue(create_key, Qnil, NULL, Qnil); /* Ruby has only a few keys for all libraries */
    the_listener = listener;
    return rb_internal_thread_add_event_hook(on_thread_event, EVENTS, NULL) != NULL;
}
#else
void *
rs_vm_thread_data(VALUE thread)
{
    return NULL;
}

void
rs_vm_set_thread_data(VALUE thread, void *data)
{
}

bool
rs_vm_watch_thread_states(void (*listener)(VALUE thread, rs_thread_state_t entered))
{
    return false;
}
#endif

static VALUE
ask(VALUE receiver, ID method, VALUE otherwise)
{
    return rb_method_basic_definition_p(CLASS_OF(receiver), method) ? rb_funcall(receiver, method, 0) : otherwise;
}

VALUE
rs_vm_ask_threads(void)
{
    return ask(rb_cThread, rb_intern("list"), rb_ary_new_from_args(2, rb_thread_main(), rb_thread_current()));
}

VALUE
rs_vm_ask_thread_name(VALUE thread)
{
    return ask(thread, rb_intern("name"), Qnil);
}

bool
rs_vm_ask_if_thread_lives(VALUE thread)
{
    return RTEST(ask(thread, rb_intern("alive?"), Qtrue));
}

/* Before 4.0 a core method that is written in Ruby, as this one is, does not count as basic. */
long
rs_vm_ask_other_ractors(void)
{
    return NUM2LONG(rb_funcall(rb_cRactor, rb_intern("count"), 0)) - 1;
}
