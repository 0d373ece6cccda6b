/* The events of Ruby that the sampler follows: threads, fibers and compiled code. */
#include "sample/sampler.h"
#include "sample/triggers/triggers.h"
#include "vm/hooks.h"
#include "vm/label_entries.h"

static enum { UNHOOKED, HOOKED, KEPT } hook;

static void
on_thread_begin(rs_sampler_t *sampler)
{
    /* Events are kept by thread, and may come before any sample. */
    rs_tables_lock();
    rs_threads_register(&sampler->recording->threads, rb_thread_current());
    rs_tables_unlock();
    rs_waits_own_thread(rb_thread_current());
}

static void
on_event(VALUE unused, rb_trace_arg_t *event)
{
    rs_sampler_t *sampler = rs_sampler_current(); /* the hook may outlive it */
    rb_event_flag_t kind = rb_tracearg_event_flag(event);

    if (!sampler) return;
    if (kind == RUBY_EVENT_FIBER_SWITCH) {
        if (sampler->fibers) rs_fibers_note_switch(sampler);
    } else if (kind == RUBY_EVENT_THREAD_BEGIN) {
        on_thread_begin(sampler);
    } else if (kind == RUBY_EVENT_THREAD_END) {
        if (!sampler->hears_of_waits) rs_waits_end_own_thread(rs_waits_own_thread(rb_thread_current()));
    } else if (rs_vm_can_read(RS_VM_FRAMES)) {
        if (sampler->is_running) rs_marks_compile_file(sampler, rs_vm_event_data(event));
        if (!sampler->recording->options.source) return;
        rs_tables_lock();
        rs_sources_note_compiled(&sampler->recording->sources, &sampler->recording->names, rs_vm_event_data(event));
        rs_tables_unlock();
    }
}

void
rs_sampler_add_hook(void)
{
    if (hook != UNHOOKED) return;
    hook = HOOKED;
    rs_vm_add_hook(on_event, RUBY_EVENT_THREAD_BEGIN | RUBY_EVENT_THREAD_END | RUBY_EVENT_FIBER_SWITCH |
                                 RUBY_EVENT_SCRIPT_COMPILED);
}

void
rs_sampler_keep_hook(void)
{
    if (RS_RUBY_SERIES > 301) return;
    rs_sampler_add_hook();
    hook = KEPT;
    rs_vm_start_inheriting_labels(true);
}

void
rs_sampler_remove_hook(void)
{
    if (hook != HOOKED) return;
    rs_vm_remove_hook(on_event);
    hook = UNHOOKED;
}
