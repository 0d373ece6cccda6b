#include "record/sampler.h"

#include "os/clock.h"
#include "os/interrupt.h"
#include "os/thread.h"
#include "record/gc_pauses.h"
#include "record/jit_totals.h"
#include "record/sample_state.h"
#include "record/samples.h"
#include "vm/event.h"
#include "vm/hooks.h"
#include "vm/intercept.h"
#include "vm/label_entries.h"

#ifdef RS_PRIVATE_VM
rs_sampling_t rs_sampling;

static struct {
    bool hooked, keeps_hook, running;
    int start_error;
} sampler;

static void
lock(void)
{
    pthread_mutex_lock(&rs_sampling.lock);
}

static void
unlock(void)
{
    pthread_mutex_unlock(&rs_sampling.lock);
}

static rs_sampled_thread_t *
meet(VALUE handle)
{
    rs_sampled_thread_t *thread = NULL;

    if (RS_RESERVE(rs_sampling.roster, rs_sampling.roster.count + 1)) {
        thread = (rs_sampled_thread_t *)rs_threads_meet(&rs_sampling.recording->threads, handle);
    }
    rs_sampling.recording->losses[RS_LOSS_OUT_OF_MEMORY] += !thread;
    if (!thread) return NULL;
    if (!thread->vm) {
        thread->vm = rs_vm_thread(handle);
        thread->roster_slot = rs_sampling.roster.count++;
        rs_sampling.roster.items[thread->roster_slot] = (rs_roster_entry_t){thread, thread->vm, 0};
    }
    if (rs_vm_native_thread(thread->vm, &thread->native, &thread->kernel_id)) {
        thread->cpu_ns = thread->counted_cpu_ns = rs_thread_cpu_ns(thread->kernel_id);
    }
    return thread;
}

static void
meet_existing(VALUE handle)
{
    meet(handle);
}

static void
on_event(VALUE unused, rb_trace_arg_t *event)
{
    rs_recording_t *recording = rs_sampling.recording;

    if (!sampler.hooked) return;
    lock();
    if (rs_event_kind(event) & RUBY_EVENT_THREAD_BEGIN) {
        rs_sampled_thread_t *thread = meet(rb_thread_current());
        if (thread) thread->born_ns = rs_clock_monotonic_ns() - recording->started_ns;
    } else if (recording->options.source) {
        rs_sources_note_compiled(&recording->sources, &recording->names, rs_event_data(event));
    }
    unlock();
}

static void
add_hook(bool with_scripts)
{
    if (sampler.keeps_hook) return;
    rs_vm_add_hook(on_event, RUBY_EVENT_THREAD_BEGIN | (with_scripts ? RUBY_EVENT_SCRIPT_COMPILED : 0));
}

void
rs_sampler_keep_hook(void)
{
    if (RS_RUBY_SERIES > 301) return;
    if (!sampler.hooked) add_hook(true);
    sampler.keeps_hook = true;
    rs_vm_start_inheriting_labels(true);
}

static void
on_resumed(VALUE handle)
{
    lock();

    rs_sampled_thread_t *thread = sampler.running ? rs_sampled_thread(handle) : NULL;
    if (thread) rs_sample_sleeper(thread);
    unlock();
}

static VALUE lend_signal_to_trap(int argc, VALUE *argv, VALUE self);

static rs_intercept_t trap_intercept = {.replacement = lend_signal_to_trap};

static VALUE
set_lent(VALUE lent)
{
    lock();
    rs_sampling.signal_is_lent = RTEST(lent);
    if (RTEST(lent)) rs_interrupt_lend_signal();
    unlock();
    return Qnil;
}

/* So that `trap` returns the handler that it would have without us, and no tick reaches one that it has just set. */
static VALUE
lend_signal_to_trap(int argc, VALUE *argv, VALUE self)
{
    set_lent(Qtrue);
    return rb_ensure(rs_vm_call_original, (VALUE) & (rs_original_call_t){&trap_intercept, argc, argv, self}, set_lent,
                     Qfalse);
}

static void
intercept_trap(void)
{
    VALUE signal = rb_const_get(rb_cObject, rb_intern("Signal"));
    const VALUE owners[] = {rb_singleton_class(signal), signal, rb_singleton_class(rb_mKernel), rb_mKernel};

    if (trap_intercept.original) return;
    for (size_t i = 0; i < RS_LENGTH(owners); i++) rs_vm_intercept(owners[i], "trap", &trap_intercept);
}

static void
pause_or_resume(void)
{
    bool running = !rs_sampling.recording->paused;

    lock();
    sampler.running = running;
    rs_gc_set_counting(running);
    RS_EACH_SAMPLED_THREAD (thread) {
        thread->next_close_look = 0;
        thread->sampled_until_ns = rs_clock_monotonic_ns() - rs_sampling.recording->started_ns;
        rs_sampling.roster.items[thread->roster_slot].due_tick = 0;
        if (running) thread->cpu_ns = thread->counted_cpu_ns = rs_thread_cpu_ns(thread->kernel_id);
    }
    unlock();
    rs_ticker_set_ticking(running);
}

/* A thread that waits shows no sign of having lost a label. */
static void
leave_block(bool had_heirs)
{
    if (!had_heirs) return;
    lock();
    RS_EACH_SAMPLED_THREAD (thread) {
        thread->next_close_look = 0;
        rs_sampling.roster.items[thread->roster_slot].due_tick = 0;
    }
    unlock();
}

static void
begin(void)
{
    rs_jit_totals_begin();
    rs_vm_each_thread(meet_existing);
    sampler.start_error = rs_ticker_start();
    rs_sampling.recording->losses[RS_LOSS_OUT_OF_MEMORY] += sampler.start_error != 0;
    pause_or_resume();
}

static void
start(rs_recording_t *recording)
{
    rs_ticker_init();
    rs_sampling.recording = recording;
    rs_sampling.copy = malloc(sizeof(*rs_sampling.copy));
    if (!rs_sampling.copy || !rs_machine_start(recording)) rb_memerror();
    if (recording->options.signals) intercept_trap();
    rs_sampling.mn_threads = rs_vm_has_mn_threads();
    if (rs_sampling.mn_threads) rs_vm_watch_resumes(on_resumed);
    rs_vm_watch_ractors();
    add_hook(recording->options.source);
    sampler.hooked = true;
    rs_gc_start(recording, &rs_sampling.lock);
    rs_recording_restart(recording);
    if (sampler.start_error) rb_syserr_fail(sampler.start_error, "rbsight cannot start its sampling thread");
}

/* Ticks that never got a stack stay with the thread's last one. */
static void
settle_thread(rs_sampled_thread_t *thread)
{
    rs_sample_catch_up(thread);
    rs_sample_sleeper(thread);
    if (thread->unseen.samples) rs_log_run(thread, thread->unseen);
    thread->unseen = (rs_run_t){0};
    thread->stack_is_tentative = false;
    rs_log_drain();
    rs_log_settle_thread(thread);
}

static void
settle(void)
{
    rs_ticker_set_ticking(false);
    lock();
    RS_EACH_SAMPLED_THREAD (thread) settle_thread(thread);
    unlock();
}

static void
free_thread(rs_sampled_thread_t *thread)
{
    RS_RELEASE(thread->stack);
    RS_RELEASE(thread->path);
}

static void
forget(void)
{
    RS_EACH_SAMPLED_THREAD (thread) free_thread(thread);
    RS_RELEASE(rs_sampling.roster);
    rs_buffer_free(&rs_sampling.log);
    rs_gc_forget();
    rs_machine_forget();
    rs_sampling.cost_ns = rs_sampling.blind_until_ns = 0;
    rs_sampling.may_be_moving = sampler.running = false;
}

static void
stop(void)
{
    rs_ticker_stop();
    rs_gc_stop();
    if (!sampler.hooked) return;
    sampler.hooked = false;
    if (!sampler.keeps_hook) rs_vm_remove_hook(on_event);
}

static void
free_all(void)
{
    forget();
    rs_machine_free();
    rs_jit_totals_free();
    rs_buffer_free(&rs_sampling.snapshot);
    free(rs_sampling.copy);
    rs_sampling.copy = NULL;
    rs_sampling.recording = NULL;
}

static void
forked(void)
{
    sampler.running = false;
}

static void
say_farewell(rs_thread_t *base)
{
    rs_sampled_thread_t *thread = (rs_sampled_thread_t *)base;
    rs_roster_entry_t last = rs_sampling.roster.items[--rs_sampling.roster.count];

    settle_thread(thread);
    rs_sampling.roster.items[thread->roster_slot] = last;
    last.thread->roster_slot = thread->roster_slot;
    free_thread(thread);
}

static void
mark(void)
{
    rs_recording_t *recording = rs_sampling.recording;

    if (!recording) return;
    lock();

    uint64_t start_ns = rs_clock_monotonic_ns();
    /* For the ticks that fall into this collection. Outside one, someone is only asking what we refer to. */
    if (sampler.running && rb_during_gc()) {
        rs_sample_own_stack();
        if (rs_sampled_thread(rb_thread_current())) rs_machine_keep_collector(rs_sampling.copy);
    }
    rs_log_drain();
    rs_threads_mark(&recording->threads, say_farewell);
    rs_sampling.epoch++;
    rs_sampling.may_be_moving = true;
    if (recording->names.loosened < recording->names.watches.count ||
        (RS_VM_RACTORS_DISARM_HOOKS && rs_vm_other_ractors())) {
        rs_vm_trigger_job();
    }

    uint64_t took_ns = rs_clock_monotonic_ns() - start_ns;
    rs_sampling.cost_ns += took_ns;
    rs_gc_exclude(took_ns);
    unlock();
}

static void
job(void)
{
    lock();

    uint64_t start_ns = rs_clock_monotonic_ns();
    const rs_sampled_thread_t *thread = rs_sampled_thread(rb_thread_current());
    if (thread && thread->unseen.samples) rs_sample_own_stack();
    if (rs_sampling.wants_drain) rs_log_drain();
    rs_sampling.cost_ns += rs_clock_monotonic_ns() - start_ns;
    unlock();

    /* Not under the lock: this allocates, and so may wait for another Ractor's GC, which would wait for the lock. */
    rs_names_loosen(&rs_sampling.recording->names);
    if (RS_VM_RACTORS_DISARM_HOOKS && rs_vm_other_ractors()) rs_vm_rearm_hooks();
}

static void
measure(rs_metrics_t *metrics, rs_buffer_t *details)
{
    rs_recording_t *recording = rs_sampling.recording;

    rs_samples_measure(recording, metrics, details);
    recording->losses[RS_LOSS_MN_THREADS] = rs_sampling.mn_threads;
    recording->losses[RS_LOSS_RACTORS] = rs_vm_other_ractors();
    rs_doc_put_flag(details, "signals", recording->options.signals);
    rs_doc_put_integer(details, "cost_ns", (int64_t)rs_sampling.cost_ns);
    rs_doc_put_integer(details, "sampler_cpu_ns", (int64_t)rs_ticker_cpu_ns());
    rs_machine_write_details(details);
    rs_jit_totals_write(details);
}

static void
conclude(void)
{
    rs_jit_totals_conclude(rs_sampling.recording);
}

static void
write_tables(rs_export_t *export, rs_buffer_t *doc)
{
    rs_gc_write_pauses(export, doc);
    rs_machine_write_code(export, doc);
}

const rs_recorder_t rs_sampler = {
    .mode = "sample",
    .thread_record_size = sizeof(rs_sampled_thread_t),
    .start = start,
    .conclude = conclude,
    .settle = settle,
    .pause_or_resume = pause_or_resume,
    .forget = forget,
    .begin = begin,
    .stop = stop,
    .free = free_all,
    .forked = forked,
    .mark = mark,
    .job = job,
    .leave_block = leave_block,
    .measure = measure,
    .name_place = rs_machine_name_place,
    .write_tables = write_tables,
};
#endif
