#include "counts/recorder.h"

#include <errno.h>

#include "counts/state.h"
#include "os/clock.h"
#include "recording/paths.h"
#include "recording/session.h"
#include "vm/hooks.h"
#include "vm/overflow.h"
#include "vm/private/heap.h"
#include "vm/private/probes.h"
#include "vm/private/scheduler.h"

/* How long a checkpoint waits for a GC to name the paths. */
static const uint64_t PATIENCE_NS = RS_NS_PER_SECOND;

rs_counting_t rs_counting;

#define EACH_SET(paths)                                                                                                \
    for (rs_call_paths_t * (paths) = rs_counting.sets; (paths) < rs_counting.sets + RS_PATH_SETS; (paths)++)

static bool
can_stamp_frames(void)
{
    return rs_vm_can_read(RS_VM_FRAMES) && sizeof(VALUE) == sizeof(uint64_t);
}

const char *
rs_counts_hook_reason(VALUE helper)
{
    const char *(*check)(VALUE) = RS_IF_PRIVATE_VM(rs_probes_unavailable_reason);

    if (!check || !rs_vm_can_read(RS_VM_FRAMES)) return rs_vm_unavailable_reason(RS_VM_FRAMES);
    return can_stamp_frames() ? check(helper) : "probes need a 64-bit Ruby";
}

static bool
has_had_ractors(void)
{
    return rs_vm_can_read(RS_VM_SCHEDULER) && rs_vm_other_ractors();
}

static void
init_locks(void)
{
    EACH_SET (paths) pthread_mutex_init(&paths->lock, NULL);
}

static rs_failure_t
start(void *state, rs_recording_t *recording)
{
    rs_counter_t *counter = state;
    bool by_hook = !recording->options.call_probes;
    const rs_call_source_t *source = RS_IF_PRIVATE_VM(by_hook ? &rs_frame_hook_source : &rs_probe_source);

    counter->recording = recording;
    if (!rs_counting.sets[1].is_shared) init_locks();
    EACH_SET (paths) {
        /* Far apart, and from 0, which is no stamp. */
        if (!paths->first_stamp) paths->first_stamp = (uint32_t)(paths - rs_counting.sets + 1) << 27;
        paths->is_shared = paths != rs_counting.sets;
    }
    EACH_SET (paths) {
        if (!rs_call_paths_init(paths)) return (rs_failure_t){.error = ENOMEM};
    }
    if (!by_hook && rs_heap_other_ractors_run())
        return (rs_failure_t){.message = "calls cannot start to be counted while other Ractors run"};
    counter->source = source && can_stamp_frames() ? source : &rs_public_hook_source;
    return (rs_failure_t){.error = counter->source->start() ? 0 : ENOMEM};
}

/* Once it returns, no other Ractor is in the middle of counting. */
static void
stop_counting(void)
{
    rs_counting.counter = NULL;
    EACH_SET (paths) {
        pthread_mutex_lock(&paths->lock);
        pthread_mutex_unlock(&paths->lock);
    }
}

static void
name_and_fold(rs_counter_t *counter, rs_call_paths_t *paths)
{
    rs_counts_name(counter, paths);
    rs_counts_fold(counter, paths);
}

static void
clear(rs_counter_t *counter, rs_call_paths_t *paths)
{
    name_and_fold(counter, paths);
    if (!paths->is_shared) rs_requests_outlive_paths(counter);
    rs_call_paths_clear(paths);
}

static void
pause_or_resume(void *state)
{
    rs_counter_t *counter = state;

    if (!counter->recording->paused) {
        rs_counting.counter = counter;
        return;
    }
    stop_counting();
    rs_tables_lock();
    EACH_SET (paths) name_and_fold(counter, paths);
    rs_tables_unlock();
}

static void
reset(void *state)
{
    rs_counter_t *counter = state;

    stop_counting();
    rs_counting.has_forked = false;
    EACH_SET (paths) rs_call_paths_clear(paths);
    rs_requests_clear(counter);
    counter->calls.count = counter->lost_calls = counter->cut_calls = 0;
}

static void
begin(void *state)
{
    rs_counter_t *counter = state;

    if (counter->source->begin) counter->source->begin();
    pause_or_resume(counter);
}

/* A checkpoint or another Ractor may have held a lock, and have been adding a path. */
static void
forked(void *state)
{
    rs_counting.counter = NULL;
    rs_counting.has_forked = true;
    init_locks();
}

rs_counter_t *
rs_counts_after_fork(void)
{
    if (rs_counting.has_forked && !rs_vm_nears_overflow()) rs_session_recording();
    return rs_counting.counter;
}

static void
stop(void *state)
{
    rs_counter_t *counter = state;

    stop_counting();
    rs_counting.has_forked = false;
    if (counter->source && !counter->is_stopped) counter->source->stop();
    counter->is_stopped = true;
}

static void
free_all(void *state)
{
    rs_counter_t *counter = state;

    EACH_SET (paths) rs_call_paths_free(paths);
    rs_requests_clear(counter);
    RS_RELEASE(counter->calls);
    if (counter->source && counter->source->restore_code && !counter->recording->keeps_probes)
        counter->source->restore_code();
}

/* What a minor GC may free. A Thread is never old, but the recording keeps it until it has ended. */
static void
retire_young(rs_counter_t *counter, rs_call_paths_t *paths)
{
    size_t kept = 0;

    for (; paths->aged < paths->paths.count; paths->aged++) {
        const rs_call_path_t *path = &paths->paths.items[paths->aged];

        if (path->parent && (rs_vm_is_young(path->iseq) || rs_vm_is_young(path->method)))
            rs_call_paths_retire(paths, (uint32_t)paths->aged);
    }
    for (size_t i = 0; i < paths->roots.count; i++) {
        uint32_t root = paths->roots.items[i];
        const uint64_t *thread =
            rs_map_find(&counter->recording->threads.by_handle, paths->paths.items[root].method, 0);

        if (thread && *thread && !rs_threads_has_ended((const rs_thread_t *)(uintptr_t)*thread)) {
            paths->roots.items[kept++] = root;
        } else {
            rs_call_paths_retire(paths, root);
        }
    }
    paths->roots.count = kept;
}

static void
keep_alive(const rs_call_paths_t *paths)
{
    for (size_t id = 1; id < paths->paths.count; id++) {
        if (paths->paths.items[id].parent == RS_RETIRED_PATH) continue;
        rb_gc_mark(paths->paths.items[id].iseq);
        rb_gc_mark(paths->paths.items[id].method);
    }
}

/* No probe is under way during a GC. If a checkpoint has the tables, the GC waits only while it names paths. */
static void
mark(void *state)
{
    rs_counter_t *counter = state;

    if (counter->source && counter->source->mark) counter->source->mark();
    if (!counter->source || !rb_during_gc() || counter->recording->forked) return;
    if (!rs_tables_try_lock()) {
        EACH_SET (paths) {
            pthread_mutex_lock(&paths->lock);
            keep_alive(paths);
            pthread_mutex_unlock(&paths->lock);
        }
        return;
    }
    EACH_SET (paths) {
        if (rs_recording_gc_is_major() || paths->paths.count >= RS_MANY_PATHS) {
            clear(counter, paths);
        } else {
            rs_counts_name(counter, paths);
            retire_young(counter, paths);
        }
    }
    counter->namings++;
    rs_tables_unlock();
}

static void
job(void *state)
{
    rs_counter_t *counter = state;

    if (rs_counting.sets->paths.count < RS_MANY_PATHS || !rs_tables_try_lock()) return;
    clear(counter, rs_counting.sets);
    rs_tables_unlock();
}

/* As the sampler does for its log: a program that has gone a second without a GC is not defining names. */
static bool
flush_without_gvl(void *state, uint64_t *asked_ns)
{
    rs_counter_t *counter = state;
    uint64_t now_ns = rs_clock_monotonic_ns();
    bool is_ready = true;

    if (!counter->asked_ns) {
        counter->asked_ns = now_ns;
        counter->awaited_naming = counter->namings + 1;
    }
    EACH_SET (paths) {
        pthread_mutex_lock(&paths->lock);
        if (paths->paths.count > 1 && paths->places.count < paths->paths.count &&
            counter->namings < counter->awaited_naming) {
            if (now_ns - counter->asked_ns < PATIENCE_NS) {
                is_ready = false;
            } else if (rs_vm_can_read(RS_VM_SCHEDULER) && !has_had_ractors() && !rb_during_gc()) {
                rs_counts_name(counter, paths);
            }
        }
        if (is_ready) rs_counts_fold(counter, paths);
        pthread_mutex_unlock(&paths->lock);
    }
    return is_ready;
}

static void
enter_block(void *state, VALUE labels)
{
    if (rs_counting.counter && !NIL_P(labels) && rs_paths_is_unrouted(RSTRING_PTR(labels))) rs_requests_begin(state);
}

/* Other threads and fibers are no longer under the label. */
static void
leave_block(void *state, bool had_heirs)
{
    if (had_heirs) rs_call_paths_void_stamps(rs_counting.sets);
}

static void
end_entry(void *state, const rs_ended_entry_t *entry)
{
    if (entry->is_request) rs_requests_end(state, entry->labels);
}

/* A method that was counted only some of the time has no count at all. */
static void
measure(void *state, rs_metrics_t *metrics, rs_buffer_t *details)
{
    rs_counter_t *counter = state;
    rs_recording_t *recording = counter->recording;
    int64_t *calls = rs_recording_add_metric(recording, metrics, "calls");

    details->failed |= !calls;
    for (size_t i = 1; calls && i < counter->calls.count; i++) {
        const rs_function_t *function = rs_names_function_of(&recording->names, recording->tree.nodes.items[i].frame);

        if (function && !function->is_core && !(recording->options.call_probes && function->lacks_probe))
            calls[i] = counter->calls.items[i];
    }
    counter->asked_ns = 0;
    recording->losses[RS_LOSS_CALLS_ON_CUT_PATHS] = counter->cut_calls;
    recording->losses[RS_LOSS_UNCOUNTED_CALLS] = counter->lost_calls;
    rs_doc_put_flag(details, "call_probes", recording->options.call_probes);
    if (!recording->options.call_probes && has_had_ractors()) rs_doc_put_flag(details, "uncounted_ractors", true);
}

const rs_recorder_t rs_call_counter = {
    .state_size = sizeof(rs_counter_t),
    .start = start,
    .flush_without_gvl = flush_without_gvl,
    .pause_or_resume = pause_or_resume,
    .reset = reset,
    .begin = begin,
    .stop = stop,
    .free = free_all,
    .forked = forked,
    .mark = mark,
    .job = job,
    .enter_block = enter_block,
    .leave_block = leave_block,
    .end_entry = end_entry,
    .measure = measure,
};
