#include "sample/sampler.h"

#include <errno.h>

#include "os/clock.h"
#include "sample/gc_pauses.h"
#include "sample/jit_totals.h"
#include "sample/triggers/triggers.h"
#include "unwind/registers.h"
#include "vm/hooks.h"
#include "vm/label_entries.h"
#include "vm/thread_states.h"

/* Below this, the thread that ticks for safepoints costs too much to be a default. */
enum { FINEST_SAFEPOINTS_NS = 1000000 };

uint64_t
rs_sampler_monotonic_ns(void)
{
    const rs_sampler_t *sampler = rs_sampler_current();

    return sampler ? sampler->recording->started_ns + rs_sampler_now_ns(sampler) : rs_clock_monotonic_ns();
}

static void
end_entry(void *state, const rs_ended_entry_t *entry)
{
    if (rs_sampler_current()) rs_marks_end_entry(state, entry);
}

uint64_t
rs_sampler_running_samples(void)
{
    const rs_sampler_t *sampler = rs_sampler_current();

    return sampler ? sampler->running_samples : 0;
}

const char *
rs_sampler_unwinder_unavailable_reason(void)
{
    return RS_CAN_UNWIND ? rs_vm_unavailable_reason(RS_VM_EXECUTION) : "the unwinder needs Linux on x86-64";
}

/* False when memory runs out. */
static bool
start_unwinder(rs_sampler_t *sampler)
{
#if RS_CAN_UNWIND
    rs_machine_t *(*new_machine)(rs_recording_t *) = RS_IF_PRIVATE_VM(rs_machine_new);

    if (new_machine && sampler->has_timers && !rs_sampler_unwinder_unavailable_reason())
        return (sampler->machine = new_machine(sampler->recording)) != NULL;
#endif
    return true;
}

static void
choose_triggers(rs_sampler_t *sampler)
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
    if (reads_vm && sampler->measures_waits) *next = &rs_fiber_trigger;
}

static void
note_queued(VALUE handle, void *state)
{
    rs_sampler_t *sampler = state;
    rs_sampled_thread_t *thread = rs_sampled_threads_find(sampler, handle);

    if (thread && !thread->ready_ns) thread->ready_ns = 1;
}

static void
resume(rs_sampler_t *sampler)
{
    rs_waits_own_thread(rb_thread_current());
    rs_sampler_lock_log();
    rs_gc_set_counting(true);
    sampler->resumed_ns = sampler->polled_ns = rs_sampler_now_ns(sampler);
    if (sampler->hears_of_waits && rs_vm_can_read(RS_VM_SCHEDULER)) rs_vm_each_gvl_waiter(note_queued, sampler);
    RS_EACH_SAMPLED_THREAD (sampler, thread) rs_sampled_thread_set_sampled(thread, true);
    sampler->is_running = true;
    RS_CALL_TRIGGERS(sampler, start, sampler);
    pthread_cond_signal(&sampler->background.wake);
    rs_sampler_unlock_log();
}

/* The log is let go meanwhile, since the public API may wait for another Ractor's GC. The tables' lock keeps the
 * threads in their places. */
static void
stop_threads(rs_sampler_t *sampler)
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
weigh_samples(rs_sampler_t *sampler)
{
    if (!sampler->log.size) rs_sampled_threads_drop_ended(sampler);
    rs_consumer_flush(sampler);
}

static void
flush(void *state)
{
    rs_sampler_t *sampler = state;

    if (!sampler->is_running) return;
    if (!sampler->hears_of_waits) rs_threads_ask_ruby();
    if (rs_sampler_current() != sampler || !sampler->is_running) return;
    rs_tables_lock();
    rs_sampler_lock_log();
    RS_CALL_TRIGGERS(sampler, stop, sampler);
    sampler->is_running = false;
    rs_sampled_threads_end_killed(sampler);
    stop_threads(sampler);
    rs_collect(sampler);
    rs_consumer_name_log(sampler, true);
    weigh_samples(sampler);
    rs_gc_set_counting(false);
    rs_sampler_unlock_log();
    rs_tables_unlock();
}

static void
pause_or_resume(void *state)
{
    rs_sampler_t *sampler = state;

    if (!sampler->recording->paused) resume(sampler);
}

/* The waits that are still open would otherwise be missing, however long they are. */
static bool
flush_without_gvl(void *state, uint64_t *asked_ns)
{
    rs_sampler_t *sampler = state;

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
add_thread(VALUE handle, void *state)
{
    rs_sampler_t *sampler = state;

    rs_sampled_threads_add(sampler, handle);
}

static void
begin(void *state)
{
    rs_sampler_t *sampler = state;
    rs_threads_t *threads = &sampler->recording->threads;

    rs_jit_totals_begin();
    rs_sampler_lock_log();
    rs_sampler_set_current(sampler);
    add_thread(rb_thread_current(), sampler);
    if (rs_vm_can_read(RS_VM_SCHEDULER) && !sampler->fake_clocks) rs_vm_each_thread(add_thread, sampler);
    for (long i = 0; RTEST(sampler->first_threads) && i < RARRAY_LEN(sampler->first_threads); i++)
        add_thread(RARRAY_AREF(sampler->first_threads, i), sampler);
    sampler->first_threads = Qfalse;
    rs_threads_register(threads, threads->main);
    RS_EACH_SAMPLED_THREAD (sampler, thread) rs_threads_register(threads, thread->handle);
    rs_sampler_unlock_log();
    sampler->start_error = rs_background_start(sampler);
    sampler->recording->losses[RS_LOSS_OUT_OF_MEMORY] += sampler->start_error != 0;
    pause_or_resume(sampler);
}

static rs_failure_t
start(void *state, rs_recording_t *recording)
{
    rs_sampler_t *sampler = state;

    sampler->recording = recording;
    sampler->interval.given_ns = recording->options.interval_ns;
    sampler->measures_waits = recording->options.measure == RS_MEASURE_WALL;
    sampler->copy = malloc(sizeof(*sampler->copy));
    choose_triggers(sampler);
    if (!sampler->copy || !start_unwinder(sampler)) return (rs_failure_t){.error = ENOMEM};
    if (rs_vm_can_read(RS_VM_SCHEDULER)) rs_vm_watch_ractors();
    rs_vm_prepare_foreign_triggers();
    rs_sampler_add_hook();
    rs_gc_start(recording);
    if (!rs_vm_can_read(RS_VM_SCHEDULER) && !sampler->fake_clocks) sampler->first_threads = rs_vm_ask_threads();
    rs_recording_restart(recording);
    if (sampler->start_error) return (rs_failure_t){sampler->start_error, "rbsight cannot start its sampling thread"};
    return (rs_failure_t){0};
}

static void
stop_sampling(rs_sampler_t *sampler)
{
    rs_background_stop(sampler);
    rs_sampler_lock_log();
    rs_sampler_set_current(NULL);
    sampler->is_running = false;
    RS_CALL_TRIGGERS(sampler, stop, sampler);
    rs_sampler_unlock_log();
}

static void
reset(void *state)
{
    rs_sampler_t *sampler = state;

    stop_sampling(sampler);
    rs_sampler_lock_log();
    rs_sampled_threads_clear(sampler);
    rs_consumer_clear(sampler);
    rs_gc_forget();
    if (sampler->machine) sampler->machine->reset(sampler->machine);
    sampler->interval.samples = 0;
    sampler->running_samples = 0;
    sampler->dropped_samples = 0;
    sampler->cost_ns = 0;
    sampler->background.cpu_ns = 0;
    sampler->alert_until_ns = 0;
    sampler->rest_until_ns = 0;
    rs_sampler_unlock_log();
}

static void
stop(void *state)
{
    rs_sampler_t *sampler = state;

    stop_sampling(sampler);
    rs_gc_stop();
    rs_sampler_remove_hook();
}

static void
free_all(void *state)
{
    rs_sampler_t *sampler = state;

    reset(sampler);
    if (sampler->machine) sampler->machine->free(sampler->machine);
    rs_jit_totals_free();
    rs_buffer_free(&sampler->snapshot);
    free(sampler->copy);
}

static void
forked(void *state)
{
    rs_sampler_t *sampler = state;

    sampler->is_running = false;
}

static void
job(void *state)
{
    rs_sampler_t *sampler = state;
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
before_label_ends(void *state)
{
    rs_sampler_t *sampler = state;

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
measure(void *state, rs_metrics_t *metrics, rs_buffer_t *details)
{
    rs_sampler_t *sampler = state;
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
    if (sampler->machine) sampler->machine->write_details(sampler->machine, details);
    rs_sampler_unlock_log();
}

static void
before_snapshot(void *state, rs_snapshot_kind_t kind)
{
    rs_sampler_t *sampler = state;

    rs_jit_totals_conclude(sampler->recording);
}

static rs_frame_t
name_address(void *state, uint32_t id, bool complete, uint64_t *address)
{
    rs_sampler_t *sampler = state;

    rs_sampler_lock_log();

    rs_frame_t frame = sampler->machine->name_address(sampler->machine, id, complete, address);
    rs_sampler_unlock_log();
    return frame;
}

static void
write_tables(void *state, rs_export_t *export, rs_buffer_t *doc)
{
    rs_sampler_t *sampler = state;

    rs_sampler_lock_log();
    rs_gc_write_pauses(export, doc);
    rs_wait_write_locks(sampler, export, doc);
    if (sampler->machine) sampler->machine->write_code(sampler->machine, export, doc);
    rs_sampler_unlock_log();
}

const rs_recorder_t rs_sample_recorder = {
    .mode = "sample",
    .state_size = sizeof(rs_sampler_t),
    .start = start,
    .before_snapshot = before_snapshot,
    .flush = flush,
    .flush_without_gvl = flush_without_gvl,
    .pause_or_resume = pause_or_resume,
    .reset = reset,
    .begin = begin,
    .stop = stop,
    .free = free_all,
    .forked = forked,
    .mark = rs_sampler_mark,
    .job = job,
    .before_label_ends = before_label_ends,
    .end_entry = end_entry,
    .measure = measure,
    .name_address = name_address,
    .write_tables = write_tables,
};
