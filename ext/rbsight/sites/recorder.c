#include "sites/recorder.h"

#include "os/clock.h"
#include "sites/state.h"
#include "vm/label_entries.h"
#include "vm/ractors.h"

#ifdef RS_PRIVATE_VM
rs_sites_t rs_sites;

static struct {
    VALUE costs; /* name => nanoseconds, from Rbsight::MissCosts */
    uint64_t event_ps;
    bool hooked, collected;
} recorder;

static void
note_warm_site(VALUE iseq, size_t position, rs_site_t site, void *unused)
{
    const uint64_t *found = rs_map_find(&rs_sites.sites, (uintptr_t)site, 0);
    const rs_call_cache_t *cache = rs_vm_cache_is_filled(site->cache) ? site->cache : NULL;
    uint64_t *warm = cache ? rs_map_slot(&rs_sites.warm, (uintptr_t)site, 0) : NULL;

    if (warm) *warm = (uintptr_t)cache;
    if (found) ((rs_site_record_t *)(uintptr_t)*found)->last_cache = cache;
}

static void
note_warm_sites(VALUE iseq)
{
    rs_vm_each_site(iseq, note_warm_site, NULL);
}

static void
narrow_context(VALUE labels, void *unused)
{
    rs_recording_t *recording = rs_sites.recording;

    rs_sites.context =
        rs_recording_child(recording, rs_sites.context, rs_names_labels_frame(&recording->names, labels));
}

bool
rs_sites_are_counting(void)
{
    rs_recording_t *recording = rs_sites.recording;

    if (recording->forked) rs_recording_restart(recording);
    if (recording->paused || !recorder.hooked) return false;
    if (!rs_sites.counting) {
        if (rs_sites.counts_from_ns && rs_clock_monotonic_ns() < rs_sites.counts_from_ns) return false;
        /* Without this, a site that is already warm would show a miss. */
        rs_vm_each_iseq(note_warm_sites);
        rs_sites.counting = true;
        rs_sites.events = rs_sites.counted_events;
        recording->resumed_ns = rs_clock_monotonic_ns();
    }
    if (rs_sites.fiber != rs_vm_current_fiber()) {
        rs_sites.fiber = rs_vm_current_fiber();
        rs_sites.context = rs_sites.root;
        rs_vm_each_label(rs_vm_own_entry(), narrow_context, NULL);
    }
    return true;
}

static void
begin(void)
{
    rs_recording_t *recording = rs_sites.recording;
    /* Caches belong to the process, so the counts are not kept by thread. */
    const rs_thread_t *thread = rs_threads_register(&recording->threads, recording->threads.main);

    rs_sites.root = thread ? rs_recording_thread_root(recording, thread) : RS_TREE_TOP;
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

static void
start(rs_recording_t *recording)
{
    const rs_options_t *options = &recording->options;
    rb_event_flag_t events = RUBY_EVENT_CALL | RUBY_EVENT_RAISE | RUBY_EVENT_FIBER_SWITCH | RUBY_EVENT_THREAD_BEGIN |
                             (options->c_calls ? RUBY_EVENT_C_CALL : 0) |
                             (options->source ? RUBY_EVENT_SCRIPT_COMPILED : 0);

    rs_sites = (rs_sites_t){.recording = recording, .counting = true};
    rs_sites.id_initialize = rb_intern("initialize");
    rs_sites.id_method_missing = rb_intern("method_missing");
    recorder.costs = options->miss_costs;
    rs_invalidations_watch();
    rs_ractors_keep_all();
    rs_sites_start_retiring();
    begin();

    /* What an event costs, so that reports can tell how long the program would have taken by itself. */
    uint64_t untraced_ns = time_probes_ns(options->probes);
    rs_vm_add_hook(rs_sites_hook, events);
    recorder.hooked = true;
    uint64_t traced_ns = time_probes_ns(options->probes);
    recorder.event_ps =
        traced_ns > untraced_ns && rs_sites.events ? (traced_ns - untraced_ns) * 1000 / rs_sites.events : 0;

    rs_recording_restart(recording);
    rs_sites.counts_from_ns = options->after_ns ? recording->started_ns + options->after_ns : 0;
    rs_sites.saw_whole_run = options->from_require && !options->after_ns;
    rs_sites_are_counting();
}

static void
settle(void)
{
    if (rs_sites.counting) {
        rs_sites.counted_events = rs_sites.events;
    } else {
        rs_sites.recording->resumed_ns = rs_clock_monotonic_ns();
    }
}

static void
pause_or_resume(void)
{
    rs_sites.fiber = NULL;
    if (rs_sites.recording->paused) return;
    rs_sites.counting = rs_sites.saw_whole_run = false;
    rs_sites_are_counting();
}

static void
forget(void)
{
    rs_sites_free_table();
    rs_sites.fiber = NULL;
    rs_sites.counting = rs_sites.saw_whole_run = rs_sites.methods_lost = false;
    rs_sites.events = rs_sites.counted_events = rs_sites.unusual_ns = 0;
}

static void
stop(void)
{
    if (recorder.hooked) rs_vm_remove_hook(rs_sites_hook);
    recorder.hooked = false;
    rs_sites_stop_retiring();
}

static void
free_all(void)
{
    forget();
    rs_ractors_release();
    rs_sites.recording = NULL;
    recorder.costs = Qnil;
}

static void
leave_fiber(void)
{
    rs_sites.fiber = NULL;
}

static void
enter_block(VALUE labels)
{
    leave_fiber();
}

static void
leave_block(bool had_heirs)
{
    leave_fiber();
}

static void
ignore_thread(rs_thread_t *thread)
{
}

static void
mark(void)
{
    if (!rs_sites.recording) return;
    rs_threads_mark(&rs_sites.recording->threads, ignore_thread);
    rb_gc_mark(recorder.costs);
    rs_ractors_mark();
    recorder.collected = true;
    rs_vm_trigger_job();
}

static void
job(void)
{
    /* From 3.4 the GC empties valid caches. The next call may get the very same one back, and that is still a miss. */
    if (recorder.collected && RS_RUBY_SERIES >= 304) {
        RS_EACH_SITE_RECORD (record) {
            if (record->last_cache && !record->site->cache->method) record->last_cache = NULL;
        }
    }
    recorder.collected = false;
    rs_ractors_rearm();
}

static int
write_cost(VALUE name, VALUE nanoseconds, VALUE details)
{
    rs_doc_put_integer((rs_buffer_t *)details, RSTRING_PTR(name), FIX2LONG(nanoseconds));
    return ST_CONTINUE;
}

static void
measure(rs_metrics_t *metrics, rs_buffer_t *details)
{
    const rs_recording_t *recording = rs_sites.recording;
    int64_t *invalidations = rs_recording_add_metric(recording, metrics, "invalidations");
    int64_t *emptied = rs_recording_add_metric(recording, metrics, "emptied_caches");

    details->failed |= !invalidations || !emptied;
    for (size_t i = 1; !details->failed && i < recording->tree.nodes.count; i++) {
        invalidations[i] = (int64_t)recording->tree.nodes.items[i].count;
        emptied[i] = (int64_t)recording->tree.nodes.items[i].amount;
    }
    rs_doc_put_flag(details, "c_calls", recording->options.c_calls);
    rs_doc_put_integer(details, "after_ns", (int64_t)recording->options.after_ns);
    rs_doc_put_integer(details, "cost_ns",
                       (int64_t)(rs_sites.counted_events * recorder.event_ps / 1000 + rs_sites.unusual_ns));
    if (RB_TYPE_P(recorder.costs, T_HASH)) rb_hash_foreach(recorder.costs, write_cost, (VALUE)details);
}

const rs_recorder_t rs_site_recorder = {
    .mode = "sites",
    .thread_record_size = sizeof(rs_thread_t),
    .chooses_source = true,
    .start = start,
    .conclude = rs_sites_add_uncalled,
    .settle = settle,
    .pause_or_resume = pause_or_resume,
    .forget = forget,
    .begin = begin,
    .stop = stop,
    .free = free_all,
    .forked = leave_fiber,
    .mark = mark,
    .job = job,
    .enter_block = enter_block,
    .leave_block = leave_block,
    .measure = measure,
    .write_tables = rs_sites_write,
};
#endif
