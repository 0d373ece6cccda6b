#include "sites/recorder.h"

#include "os/clock.h"
#include "sites/state.h"
#include "vm/label_entries.h"
#include "vm/ractors.h"

static void
note_warm_site(VALUE iseq, size_t position, rs_site_t site, void *state)
{
    rs_sites_t *sites = state;
    const uint64_t *found = rs_map_find(&sites->records, (uintptr_t)site, 0);
    const rs_call_cache_t *cache = rs_vm_cache_is_filled(site->cache) ? site->cache : NULL;
    uint64_t *warm = cache ? rs_map_slot(&sites->warm, (uintptr_t)site, 0) : NULL;

    if (warm) *warm = (uintptr_t)cache;
    if (found) ((rs_site_record_t *)(uintptr_t)*found)->last_cache = cache;
}

static void
note_warm_sites(VALUE iseq, void *state)
{
    rs_vm_each_site(iseq, note_warm_site, state);
}

static void
narrow_context(VALUE labels, void *state)
{
    rs_sites_t *sites = state;
    rs_recording_t *recording = sites->recording;

    sites->context = rs_recording_child(recording, sites->context, rs_names_labels_frame(&recording->names, labels));
}

bool
rs_sites_are_counting(rs_sites_t *sites)
{
    rs_recording_t *recording = sites->recording;

    if (recording->forked) rs_recording_restart(recording);
    if (recording->paused || !sites->hooked) return false;
    if (!sites->counting) {
        if (sites->counts_from_ns && rs_clock_monotonic_ns() < sites->counts_from_ns) return false;
        /* Without this, a site that is already warm would show a miss. */
        rs_vm_each_iseq(note_warm_sites, sites);
        sites->counting = true;
        sites->events = sites->counted_events;
        recording->resumed_ns = rs_clock_monotonic_ns();
    }
    if (sites->fiber != rs_vm_current_fiber()) {
        sites->fiber = rs_vm_current_fiber();
        sites->context = sites->root;
        rs_vm_each_label(rs_vm_own_entry(), narrow_context, sites);
    }
    return true;
}

static void
begin(void *state)
{
    rs_sites_t *sites = state;
    rs_recording_t *recording = sites->recording;
    /* Caches belong to the process, so the counts are not kept by thread. */
    const rs_thread_t *thread = rs_threads_register(&recording->threads, recording->threads.main);

    sites->root = thread ? rs_recording_thread_root(recording, thread) : RS_TREE_TOP;
}

static uint64_t
time_probes_ns(VALUE probes)
{
    enum { ROUNDS = 5, RUNS = 50 };
    uint64_t best_ns = UINT64_MAX;

    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start_ns = rs_clock_monotonic_ns();

        for (int run = 0; run < RUNS; run++) {
            rb_funcall(probes, rb_intern("ruby_calls"), 1, INT2FIX(1));
            rb_funcall(probes, rb_intern("operators"), 1, INT2FIX(1));
        }
        uint64_t took_ns = rs_clock_monotonic_ns() - start_ns;
        if (took_ns < best_ns) best_ns = took_ns;
    }
    return best_ns * ROUNDS;
}

static rs_failure_t
start(void *state, rs_recording_t *recording)
{
    rs_sites_t *sites = state;
    const rs_options_t *options = &recording->options;
    rb_event_flag_t events = RUBY_EVENT_CALL | RUBY_EVENT_RAISE | RUBY_EVENT_FIBER_SWITCH | RUBY_EVENT_THREAD_BEGIN |
                             (options->c_calls ? RUBY_EVENT_C_CALL : 0) |
                             (options->source ? RUBY_EVENT_SCRIPT_COMPILED : 0);

    sites->recording = recording;
    sites->counting = true;
    sites->id_initialize = rb_intern("initialize");
    sites->id_method_missing = rb_intern("method_missing");
    sites->costs = options->miss_costs;
    rs_invalidations_watch();
    rs_ractors_keep_all();
    rs_sites_start_retiring(sites);
    begin(sites);

    /* What an event costs, so that reports can tell how long the program would have taken by itself. */
    uint64_t untraced_ns = time_probes_ns(options->probes);
    rs_vm_add_hook_with(rs_sites_hook, events, sites);
    sites->hooked = true;
    uint64_t traced_ns = time_probes_ns(options->probes);
    sites->event_ps = traced_ns > untraced_ns && sites->events ? (traced_ns - untraced_ns) * 1000 / sites->events : 0;

    rs_recording_restart(recording);
    sites->counts_from_ns = options->after_ns ? recording->started_ns + options->after_ns : 0;
    sites->saw_whole_run = options->from_require && !options->after_ns;
    rs_sites_are_counting(sites);
    return (rs_failure_t){0};
}

static void
flush(void *state)
{
    rs_sites_t *sites = state;

    if (sites->counting) {
        sites->counted_events = sites->events;
    } else {
        sites->recording->resumed_ns = rs_clock_monotonic_ns();
    }
}

static void
pause_or_resume(void *state)
{
    rs_sites_t *sites = state;

    sites->fiber = NULL;
    if (sites->recording->paused) return;
    sites->counting = sites->saw_whole_run = false;
    rs_sites_are_counting(sites);
}

static void
reset(void *state)
{
    rs_sites_t *sites = state;

    rs_sites_free_table(sites);
    sites->fiber = NULL;
    sites->counting = sites->saw_whole_run = sites->methods_lost = false;
    sites->events = sites->counted_events = sites->unusual_ns = 0;
}

static void
stop(void *state)
{
    rs_sites_t *sites = state;

    if (sites->hooked) rs_vm_remove_hook(rs_sites_hook);
    sites->hooked = false;
    rs_sites_stop_retiring(sites);
}

static void
free_all(void *state)
{
    rs_sites_t *sites = state;

    reset(sites);
    rs_ractors_release();
}

static void
leave_fiber(void *state)
{
    rs_sites_t *sites = state;

    sites->fiber = NULL;
}

static void
enter_block(void *state, VALUE labels)
{
    rs_sites_t *sites = state;

    leave_fiber(sites);
}

static void
leave_block(void *state, bool had_heirs)
{
    rs_sites_t *sites = state;

    leave_fiber(sites);
}

static void
mark(void *state)
{
    rs_sites_t *sites = state;

    rs_threads_mark(&sites->recording->threads, NULL, NULL);
    rs_sites_mark(sites);
    rb_gc_mark(sites->costs);
    rs_ractors_mark();
    sites->collected = true;
    rs_vm_trigger_job();
}

static void
job(void *state)
{
    rs_sites_t *sites = state;

    /* From 3.4 the GC empties valid caches. The next call may get the very same one back, and that is still a miss. */
    if (sites->collected && RS_RUBY_SERIES >= 304) {
        RS_EACH_SITE_RECORD (sites, record) {
            if (record->last_cache && !record->site->cache->method) record->last_cache = NULL;
        }
    }
    sites->collected = false;
    rs_ractors_rearm();
}

static void
before_snapshot(void *state, rs_snapshot_kind_t kind)
{
    rs_sites_t *sites = state;

    rs_sites_add_uncalled(sites);
}

static int
write_cost(VALUE name, VALUE nanoseconds, VALUE details)
{
    rs_doc_put_integer((rs_buffer_t *)details, RSTRING_PTR(name), FIX2LONG(nanoseconds));
    return ST_CONTINUE;
}

static void
measure(void *state, rs_metrics_t *metrics, rs_buffer_t *details)
{
    rs_sites_t *sites = state;
    const rs_recording_t *recording = sites->recording;
    int64_t *invalidations = rs_recording_add_metric(recording, metrics, "invalidations");
    int64_t *emptied = rs_recording_add_metric(recording, metrics, "emptied_caches");

    details->failed |= !invalidations || !emptied;
    for (size_t i = 1; !details->failed && i < recording->tree.nodes.count; i++) {
        invalidations[i] = (int64_t)recording->tree.nodes.items[i].count;
        emptied[i] = (int64_t)recording->tree.nodes.items[i].amount;
    }
    rs_doc_put_flag(details, "c_calls", recording->options.c_calls);
    rs_doc_put_integer(details, "cost_ns",
                       (int64_t)(sites->counted_events * sites->event_ps / 1000 + sites->unusual_ns));
    if (RB_TYPE_P(sites->costs, T_HASH)) rb_hash_foreach(sites->costs, write_cost, (VALUE)details);
}

const rs_recorder_t rs_site_recorder = {
    .mode = "sites",
    .state_size = sizeof(rs_sites_t),
    .chooses_source = true,
    .start = start,
    .before_snapshot = before_snapshot,
    .flush = flush,
    .pause_or_resume = pause_or_resume,
    .reset = reset,
    .begin = begin,
    .stop = stop,
    .free = free_all,
    .forked = leave_fiber,
    .mark = mark,
    .compact = rs_sites_update_addresses,
    .job = job,
    .enter_block = enter_block,
    .leave_block = leave_block,
    .measure = measure,
    .write_tables = rs_sites_write,
};
