#include "sample/sampler.h"

#include "os/clock.h"
#include "recording/checkpoints.h"
#include "sample/gc_pauses.h"
#include "sample/jit_totals.h"
#include "sample/triggers/triggers.h"
#include "vm/hooks.h"
#include "vm/label_entries.h"
#include "vm/thread_states.h"

/* Below this, the thread that ticks for safepoints costs too much to be a default. */
enum { FINEST_SAFEPOINTS_NS = 1000000 };

static rs_sampler_t *sampler;
static enum { UNHOOKED, HOOKED, KEPT } hook;
static int start_error;

static void
on_thread_begin(void)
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
    rb_event_flag_t kind = rb_tracearg_event_flag(event);

    if (!sampler || !rs_sampler_current()) return;
    if (kind == RUBY_EVENT_FIBER_SWITCH) {
        if (sampler->fibers) rs_fibers_note_switch(sampler);
    } else if (kind == RUBY_EVENT_THREAD_BEGIN) {
        on_thread_begin();
    } else if (kind == RUBY_EVENT_THREAD_END) {
        if (!sampler->hears_of_waits) rs_waits_end_own_thread(rs_waits_own_thread(rb_thread_current()));
    } else if (sampler->recording->options.source && rs_vm_can_read(RS_VM_FRAMES)) {
        rs_tables_lock();
        rs_sources_note_compiled(&sampler->recording->sources, &sampler->recording->names, rs_vm_event_data(event));
        rs_tables_unlock();
    }
}

static void
add_hook(void)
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
    add_hook();
    hook = KEPT;
    rs_vm_start_inheriting_labels(true);
}

uint64_t
rs_sampler_running_samples(void)
{
    return sampler ? sampler->running_samples : 0;
}

static void
choose_triggers(void)
{
    const rs_options_t *options = &sampler->recording->options;
    const rs_trigger_t **next = sampler->triggers;
    bool reads_vm = rs_vm_can_read(RS_VM_SCHEDULER);

    sampler->hears_of_waits = rs_waits_watch(options->by_hand);
    if (options->by_hand) {
        *next = &rs_manual_trigger;
        sampler->fake_clocks = &sampler->fake_reading;
        return;
    }
    sampler->interval.finest_ns = sampler->interval.cheap_ns = FINEST_SAFEPOINTS_NS;
    *next++ = &rs_safepoint_trigger;
#if RS_LINUX
    sampler->has_timers = reads_vm && options->signals && rs_timers_prepare(sampler);
    sampler->can_poll = reads_vm;
    if (sampler->has_timers) sampler->triggers[0] = &rs_timer_trigger;
    if (sampler->can_poll) *next++ = &rs_sleeper_trigger;
    if (sampler->has_timers && options->native) *next++ = &rs_native_thread_trigger;
#endif
    if (reads_vm && sampler->measures_waits) *next = &rs_execution_context_trigger;
}

static void
note_queued(VALUE handle, void *unused)
{
    rs_sampled_thread_t *thread = rs_sampled_threads_find(sampler, handle);

    if (thread && !thread->ready_ns) thread->ready_ns = 1;
}

static void
resume(void)
{
    rs_waits_own_thread(rb_thread_current());
    rs_sampler_lock_log();
    rs_gc_set_counting(true);
    sampler->resumed_ns = sampler->polled_ns = rs_sampler_now_ns(sampler);
    if (sampler->hears_of_waits && rs_vm_can_read(RS_VM_SCHEDULER)) rs_vm_each_gvl_waiter(note_queued, NULL);
    RS_EACH_SAMPLED_THREAD (sampler, thread) rs_sampled_thread_set_sampled(thread, true);
    sampler->is_running = true;
    RS_CALL_TRIGGERS(sampler, start, sampler);
    pthread_cond_signal(&sampler->background.wake);
    rs_sampler_unlock_log();
    rs_checkpoints_start(sampler->recording);
}

/* With the log locked. Without the VM's own structures, only Ruby can tell that a thread was killed. */
static void
end_killed_threads(void)
{
    RS_EACH_SAMPLED_THREAD (sampler, thread) {
        uint64_t *found = thread->vm || !thread->handle
                              ? NULL
                              : rs_map_find(&sampler->recording->threads.by_handle, thread->handle, 0);

        if (found && rs_threads_has_ended((const rs_thread_t *)(uintptr_t)*found)) rs_sampled_thread_end(thread);
    }
}

/* The log is let go meanwhile, since the public API may wait for another Ractor's GC. The tables' lock keeps the
 * threads in their places. */
static void
stop_threads(void)
{
    for (size_t i = 0; i < sampler->threads.count; i++) {
        rs_sampled_thread_t *thread = sampler->threads.items[i];

        rs_sampler_unlock_log();
        rs_sampled_thread_lock(thread);
        rs_waits_flush(thread, true);
        thread->is_sampled = false;
        rs_sampled_thread_unlock(thread);
        rs_sampler_lock_log();
    }
}

/* With both locks. */
static void
weigh_samples(void)
{
    if (!sampler->log.size) rs_sampled_threads_drop_ended(sampler);
    rs_consumer_flush(sampler);
}

static void
settle(void)
{
    if (!sampler->is_running) return;
    rs_checkpoints_stop();
    if (!sampler->hears_of_waits) rs_threads_ask_ruby();
    if (!sampler || !sampler->is_running) return;
    rs_tables_lock();
    rs_sampler_lock_log();
    RS_CALL_TRIGGERS(sampler, stop, sampler);
    sampler->is_running = false;
    end_killed_threads();
    stop_threads();
    rs_collect(sampler);
    rs_consumer_name_log(sampler, true);
    weigh_samples();
    rs_gc_set_counting(false);
    rs_sampler_unlock_log();
    rs_tables_unlock();
}

static void
pause_or_resume(void)
{
    if (!sampler->recording->paused) resume();
}

/* The waits that are still open would otherwise be missing, however long they are. */
static bool
settle_without_gvl(uint64_t *asked_ns)
{
    rs_sampler_lock_log();
    RS_EACH_SAMPLED_THREAD (sampler, thread) {
        if (*asked_ns || !rs_sampled_thread_try(thread)) continue;
        rs_waits_flush(thread, false);
        rs_sampled_thread_unlock(thread);
    }
    rs_collect(sampler);

    bool is_named = rs_background_have_log_named(sampler, asked_ns);
    if (is_named) rs_consumer_flush(sampler);
    rs_sampler_unlock_log();
    return is_named;
}

static void
add_thread(VALUE handle, void *unused)
{
    rs_sampled_threads_add(sampler, handle);
}

static void
begin(void)
{
    rs_threads_t *threads = &sampler->recording->threads;

    rs_jit_totals_begin();
    rs_sampler_lock_log();
    rs_sampler_set_current(sampler);
    add_thread(rb_thread_current(), NULL);
    if (rs_vm_can_read(RS_VM_SCHEDULER) && !sampler->fake_clocks) rs_vm_each_thread(add_thread, NULL);
    for (long i = 0; RTEST(sampler->first_threads) && i < RARRAY_LEN(sampler->first_threads); i++)
        add_thread(RARRAY_AREF(sampler->first_threads, i), NULL);
    sampler->first_threads = Qfalse;
    rs_threads_register(threads, threads->main);
    RS_EACH_SAMPLED_THREAD (sampler, thread) rs_threads_register(threads, thread->handle);
    rs_sampler_unlock_log();
    start_error = rs_background_start(sampler);
    sampler->recording->losses[RS_LOSS_OUT_OF_MEMORY] += start_error != 0;
    pause_or_resume();
}

static void
start(rs_recording_t *recording)
{
    sampler = calloc(1, sizeof(*sampler));
    if (!sampler) rb_memerror();
    sampler->recording = recording;
    sampler->interval.given_ns = recording->options.interval_ns;
    sampler->measures_waits = recording->options.measure == RS_MEASURE_WALL;
    sampler->copy = malloc(sizeof(*sampler->copy));
    choose_triggers();
    if (!sampler->copy || (sampler->has_timers && !rs_machine_start(recording))) rb_memerror();
    if (rs_vm_can_read(RS_VM_SCHEDULER)) rs_vm_watch_ractors();
    rs_vm_prepare_foreign_triggers();
    add_hook();
    rs_gc_start(recording);
    if (!rs_vm_can_read(RS_VM_SCHEDULER) && !sampler->fake_clocks) sampler->first_threads = rs_vm_ask_threads();
    rs_recording_restart(recording);
    if (start_error) rb_syserr_fail(start_error, "rbsight cannot start its sampling thread");
}

static void
stop_sampling(void)
{
    rs_checkpoints_stop();
    rs_background_stop(sampler);
    rs_sampler_lock_log();
    rs_sampler_set_current(NULL);
    sampler->is_running = false;
    RS_CALL_TRIGGERS(sampler, stop, sampler);
    rs_sampler_unlock_log();
}

static void
forget(void)
{
    stop_sampling();
    rs_sampler_lock_log();
    rs_sampled_threads_clear(sampler);
    rs_consumer_clear(sampler);
    rs_gc_forget();
    rs_machine_forget();
    sampler->interval.samples = sampler->running_samples = sampler->dropped_samples = 0;
    sampler->cost_ns = sampler->background.cpu_ns = sampler->alert_until_ns = sampler->rest_until_ns = 0;
    rs_sampler_unlock_log();
}

static void
stop(void)
{
    if (sampler) stop_sampling();
    rs_gc_stop();
    if (hook != HOOKED) return;
    rs_vm_remove_hook(on_event);
    hook = UNHOOKED;
}

static void
free_all(void)
{
    if (!sampler) return;
    forget();
    rs_machine_free();
    rs_jit_totals_free();
    rs_buffer_free(&sampler->snapshot);
    free(sampler->copy);
    free(sampler);
    sampler = NULL;
}

static void
forked(void)
{
    if (sampler) sampler->is_running = false;
}

/* While objects may be moving no stack can be read, so the samples that fall into this GC get the one from now. */
static void
capture_collector(void)
{
    rs_sampled_thread_t *thread = rs_sampled_threads_find(sampler, rb_thread_current());

    if (!sampler->has_timers || !thread || !rs_sampled_thread_try(thread)) return;
    if (thread->is_sampled) {
        rs_capture(thread, (rs_sample_t){.kind = RS_EVENT_TIME}, NULL, NULL);
        rs_machine_keep_collector(sampler->copy);
    }
    rs_sampled_thread_unlock(thread);
}

static void
ignore_thread(rs_thread_t *thread)
{
}

/* If a checkpoint has the tables, the GC does not wait for it: what is logged is kept alive until the next GC. */
static void
collect_for_gc(void)
{
    rs_threads_t *threads = &sampler->recording->threads;
    bool has_tables = rs_tables_try_lock();

    rs_sampler_lock_log();
    sampler->settled_epoch = sampler->epoch; /* nothing moves during a marking */
    if (rs_recording_gc_is_major()) capture_collector();
    rs_capture_exclude_gc(sampler, rs_recording_gc_is_major());
    rs_collect(sampler);
    sampler->log_epoch++;
    if (has_tables) {
        rs_consumer_name_log(sampler, false);
        end_killed_threads();
        rs_sampled_threads_drop_ended(sampler);
        rs_threads_mark(threads, ignore_thread);
        rs_tables_unlock();
    }
    rs_sampler_unlock_log();
}

static void
mark(void)
{
    if (!sampler) return;

    const rs_recording_t *recording = sampler->recording;
    uint64_t start_ns = rs_clock_monotonic_ns();
    /* Outside a GC, someone is only asking what we refer to. */
    if (rb_during_gc() && !recording->forked) collect_for_gc();
    rs_sampler_lock_log();
    rs_collect_mark_logs(sampler);
    RS_EACH_SAMPLED_THREAD (sampler, thread) rb_gc_mark(thread->handle);
    RS_EACH_THREAD (&recording->threads, rs_thread_t, thread) rb_gc_mark(thread->handle);
    RS_CALL_TRIGGERS(sampler, mark, sampler);
    rb_gc_mark(sampler->first_threads);
    rs_sampler_unlock_log();
    if (recording->names.loosened < recording->names.watches.count ||
        (RS_VM_RACTORS_DISARM_HOOKS && rs_vm_can_read(RS_VM_SCHEDULER) && rs_vm_other_ractors())) {
        rs_vm_trigger_job();
    }

    uint64_t took_ns = rs_clock_monotonic_ns() - start_ns;
    sampler->cost_ns += took_ns;
    rs_gc_exclude(took_ns);
}

static void
job(void)
{
    uint64_t start_ns = rs_clock_monotonic_ns();

    if (sampler->is_running) RS_CALL_TRIGGERS(sampler, job, sampler);
    if (rs_tables_try_lock()) {
        rs_sampler_lock_log();
        if (sampler->naming_asked_ns) {
            rs_collect(sampler);
            rs_consumer_name_log(sampler, true);
        }
        rs_sampler_unlock_log();
        rs_names_make_weak(&sampler->recording->names);
        rs_tables_unlock();
    }
    sampler->cost_ns += rs_clock_monotonic_ns() - start_ns;
    if (RS_VM_RACTORS_DISARM_HOOKS && rs_vm_can_read(RS_VM_SCHEDULER) && rs_vm_other_ractors()) rs_vm_rearm_hooks();
}

/* A wait gets its labels as it ends, so those of the label's heirs are cut in two. */
static void
before_label_ends(void)
{
    rs_sampler_lock_log();
    RS_EACH_SAMPLED_THREAD (sampler, thread) {
        if (!thread->vm || thread->handle == rb_thread_current()) continue;
        rs_sampled_thread_lock(thread);
        thread->polled.state = RS_STATE_NONE;
        if (thread->is_suspended && rs_vm_has_stack(thread->vm) &&
            !NIL_P(rs_vm_inherited_entry(rs_vm_fiber_of(thread->vm))))
            rs_waits_flush(thread, false);
        rs_sampled_thread_unlock(thread);
    }
    rs_sampler_unlock_log();
}

static void
measure(rs_metrics_t *metrics, rs_buffer_t *details)
{
    rs_recording_t *recording = sampler->recording;
    int64_t *samples = rs_recording_add_metric(recording, metrics, "samples");
    int64_t *time = rs_recording_add_metric(recording, metrics, "time");

    details->failed |= !samples || !time;
    for (size_t i = 1; !details->failed && i < recording->tree.nodes.count; i++) {
        samples[i] = (int64_t)recording->tree.nodes.items[i].count;
        time[i] = (int64_t)recording->tree.nodes.items[i].amount;
    }
    recording->losses[RS_LOSS_DROPPED_SAMPLES] = sampler->dropped_samples;
    rs_doc_put_integer(details, "interval_ns", (int64_t)rs_interval_ns(&sampler->interval));
    rs_doc_put_flag(details, "interval_adapts", !sampler->interval.given_ns);
    rs_doc_put_integer(details, "timeline_grain_ns", (int64_t)recording->timeline.grain_ns);
    rs_doc_put_flag(details, "signals", sampler->has_timers);
    rs_doc_put_flag(details, "gvl_waits", sampler->hears_of_waits || sampler->can_poll);
    rs_doc_put_integer(details, "cost_ns", (int64_t)sampler->cost_ns);
    rs_doc_put_integer(details, "sampler_cpu_ns", (int64_t)sampler->background.cpu_ns);
    rs_recording_write_api(details);
    rs_jit_totals_write(details);
    rs_sampler_lock_log();
    rs_gc_write_details(details);
    rs_machine_write_details(details);
    rs_sampler_unlock_log();
}

static void
conclude(void)
{
    rs_jit_totals_conclude(sampler->recording);
}

static rs_frame_t
name_address(uint32_t place, bool complete, uint64_t *address)
{
    rs_sampler_lock_log();

    rs_frame_t frame = rs_machine_name_address(place, complete, address);
    rs_sampler_unlock_log();
    return frame;
}

static void
write_tables(rs_export_t *export, rs_buffer_t *doc)
{
    rs_sampler_lock_log();
    rs_gc_write_pauses(export, doc);
    rs_machine_write_code(export, doc);
    rs_sampler_unlock_log();
}

const rs_recorder_t rs_sample_recorder = {
    .mode = "sample",
    .thread_record_size = sizeof(rs_thread_t),
    .start = start,
    .conclude = conclude,
    .settle = settle,
    .settle_without_gvl = settle_without_gvl,
    .pause_or_resume = pause_or_resume,
    .forget = forget,
    .begin = begin,
    .stop = stop,
    .free = free_all,
    .forked = forked,
    .mark = mark,
    .job = job,
    .before_label_ends = before_label_ends,
    .measure = measure,
    .name_address = name_address,
    .write_tables = write_tables,
};
