/* The sampler's part in each GC: its samples are named before any code that they refer to is freed or moved. */
#include "os/clock.h"
#include "sample/gc_pauses.h"
#include "sample/state.h"
#include "vm/hooks.h"

/* While objects may be moving no stack can be read, so the samples that fall into this GC get the one from now. */
static void
capture_collector(rs_sampler_t *sampler)
{
    rs_sampled_thread_t *thread = rs_sampled_threads_find(sampler, rb_thread_current());

    if (!sampler->has_timers || !thread || !rs_sampled_thread_try(thread)) return;
    if (thread->is_sampled) {
        rs_capture(thread, (rs_sample_t){.kind = RS_EVENT_TIME}, NULL, NULL);
        if (sampler->machine) sampler->machine->keep_collector(sampler->machine, sampler->copy);
    }
    rs_sampled_thread_unlock(thread);
}

/* If a checkpoint has the tables, the GC does not wait for it: what is logged is kept alive until the next GC. */
static void
collect_for_gc(rs_sampler_t *sampler)
{
    rs_threads_t *threads = &sampler->recording->threads;
    bool has_tables = rs_tables_try_lock();

    rs_sampler_lock_log();
    sampler->settled_epoch = sampler->epoch; /* nothing moves during a marking */
    if (rs_recording_gc_is_major()) capture_collector(sampler);
    rs_capture_exclude_gc(sampler, rs_recording_gc_is_major());
    if (has_tables) rs_sampled_threads_end_killed(sampler);
    rs_collect(sampler);
    sampler->log_epoch++;
    if (has_tables) {
        rs_consumer_name_log(sampler, false);
        rs_sampled_threads_drop_ended(sampler);
        rs_threads_mark(threads, NULL, NULL);
        rs_tables_unlock();
    }
    rs_sampler_unlock_log();
}

void
rs_sampler_mark(void *state)
{
    rs_sampler_t *sampler = state;
    const rs_recording_t *recording = sampler->recording;
    uint64_t start_ns = rs_clock_monotonic_ns();
    /* Outside a GC, someone is only asking what we refer to. */
    if (rb_during_gc() && !recording->forked) collect_for_gc(sampler);
    rs_sampler_lock_log();
    rs_collect_mark_logs(sampler);
    RS_EACH_SAMPLED_THREAD (sampler, thread) rb_gc_mark(thread->handle);
    RS_EACH_THREAD (&recording->threads, rs_thread_t, thread) rb_gc_mark(thread->handle);
    RS_CALL_TRIGGERS(sampler, mark, sampler);
    rb_gc_mark(sampler->first_threads);
    rs_sampler_unlock_log();
    if (recording->names.weak_count < recording->names.unnamed_classes.count ||
        (RS_VM_RACTORS_DISARM_HOOKS && rs_vm_can_read(RS_VM_SCHEDULER) && rs_vm_other_ractors())) {
        rs_vm_trigger_job();
    }

    uint64_t took_ns = rs_clock_monotonic_ns() - start_ns;
    sampler->cost_ns += took_ns;
    rs_gc_exclude(took_ns);
}
