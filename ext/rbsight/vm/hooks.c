#include "vm/hooks.h"

#include <stdatomic.h>

static rb_event_hook_func_t
untyped(rs_hook_t hook)
{
    return (rb_event_hook_func_t)(void (*)(void))hook;
}

static void
add_raw(rs_hook_t hook, rb_event_flag_t events, void *state)
{
    rb_add_event_hook2(untyped(hook), events, (VALUE)state + RUBY_FIXNUM_FLAG,
                       RUBY_EVENT_HOOK_FLAG_SAFE | RUBY_EVENT_HOOK_FLAG_RAW_ARG);
}

static void
ignore_event(VALUE unused, rb_trace_arg_t *event)
{
}

void
rs_vm_add_hook(rs_hook_t hook, rb_event_flag_t events)
{
    rs_vm_add_hook_with(hook, events, NULL);
}

void
rs_vm_add_hook_with(rs_hook_t hook, rb_event_flag_t events, void *state)
{
    /* From 3.4, update_global_event_hook() clears the caches of inlined builtins only when `call` comes on alone. */
    bool call_first = RS_RUBY_SERIES >= 304 && events & RUBY_EVENT_CALL && events & RUBY_EVENT_C_CALL;

    if (call_first) add_raw(ignore_event, RUBY_EVENT_CALL, NULL);
    add_raw(hook, events, state);
    if (call_first) rs_vm_remove_hook(ignore_event);
}

void
rs_vm_remove_hook(rs_hook_t hook)
{
    rb_remove_event_hook(untyped(hook));
}

void
rs_vm_remove_hook_with(rs_hook_t hook, void *state)
{
    rb_remove_event_hook_with_data(untyped(hook), (VALUE)state + RUBY_FIXNUM_FLAG);
}

/* Any change to the hook list makes the VM work out again which events are on. */
void
rs_vm_rearm_hooks(void)
{
    add_raw(ignore_event, RUBY_EVENT_THREAD_END, NULL);
    rs_vm_remove_hook(ignore_event);
}

#ifdef HAVE_RB_POSTPONED_JOB_PREREGISTER
static rb_postponed_job_handle_t job_handle;

void
rs_vm_define_job(void (*job)(void *))
{
    job_handle = rb_postponed_job_preregister(0, job, NULL);
}

void
rs_vm_trigger_job(void)
{
    if (job_handle != POSTPONED_JOB_HANDLE_INVALID) rb_postponed_job_trigger(job_handle);
}

void
rs_vm_prepare_foreign_triggers(void)
{
}

void
rs_vm_trigger_job_from_outside(void)
{
    rs_vm_trigger_job();
}
#else
static void (*the_job)(void *);

void
rs_vm_define_job(void (*job)(void *))
{
    the_job = job;
}

void
rs_vm_trigger_job(void)
{
    rb_postponed_job_register_one(0, the_job, NULL);
}

static void
do_nothing(void *unused)
{
}

/* These Rubies count a job in before they store it (Ruby bug 19991), so a thread that is running other jobs just then
 * calls what the slot held before. That must not be nothing. */
void
rs_vm_prepare_foreign_triggers(void)
{
    enum { SLOTS = 8 };

    for (int i = 0; i < SLOTS; i++) rb_postponed_job_register(0, do_nothing, NULL);
}

#ifdef _WIN32
/* There the usual call crashes on a thread that has no execution context (native_tls_get() in thread_win32.h). */
int rb_workqueue_register(unsigned flags, rb_postponed_job_func_t job, void *data);

static atomic_uint unanswered;

static void
answer(void *unused)
{
    if (atomic_exchange(&unanswered, 0)) the_job(NULL);
}

/* Each request takes memory until it is answered, so a program that waits gets fewer. */
void
rs_vm_trigger_job_from_outside(void)
{
    enum { EAGER = 64, GAP = 16 };
    unsigned before = unanswered++;

    if (before < EAGER || before % GAP == 0) rb_workqueue_register(0, answer, NULL);
}
#else
void
rs_vm_trigger_job_from_outside(void)
{
    rs_vm_trigger_job();
}
#endif
#endif
