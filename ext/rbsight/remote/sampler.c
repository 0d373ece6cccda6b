#include "remote/sampler.h"

#include "format/document.h"
#include "remote/cpu_waits.h"

enum { ATTEMPTS = 32, LIST_ATTEMPTS = 4, MOST_ROWS = 1000 };
/* A sample this much overdue, as after rbsight was suspended, does not tell what happened meanwhile. */
static const uint64_t LONGEST_DELAY_NS = 250000000;

typedef struct {
    uint64_t self, native, name, seen_in_round;
    uint32_t number, row;
    bool has_origin;
    rs_task_t task;
    rs_cpu_waits_t cpu_waits;
    rs_remote_stack_t stack;
} track_t;

static void
release_samples(rs_remote_sampler_t *sampler, track_t *track)
{
    if (track->cpu_waits.held.count)
        rs_cpu_waits_release(&track->cpu_waits, rs_task_times(&track->task), &sampler->totals);
}

static void
clear_track(rs_remote_sampler_t *sampler, track_t *track)
{
    release_samples(sampler, track);
    RS_RELEASE(track->cpu_waits.held);
    rs_task_close(&track->task);
    RS_RELEASE(track->stack);
    *track = (track_t){.row = RS_NONE};
}

static track_t *
track_of(rs_remote_sampler_t *sampler, const rs_remote_thread_t *thread)
{
    uint64_t *slot = rs_map_slot(&sampler->tracks, thread->address, 0);

    if (slot && !*slot) *slot = (uintptr_t)calloc(1, sizeof(track_t));

    track_t *track = slot ? (track_t *)(uintptr_t)*slot : NULL;
    if (!track) return NULL;
    if (!track->number || track->self != thread->self) {
        clear_track(sampler, track);
        track->self = thread->self;
        track->number = thread->is_main ? 1 : ++sampler->numbered + 1;
    }
    track->seen_in_round = sampler->round;
    return track;
}

static bool
drop_if_gone(const rs_map_entry_t *entry, void *sampler)
{
    track_t *track = (track_t *)(uintptr_t)entry->value;

    if (track && track->seen_in_round == ((rs_remote_sampler_t *)sampler)->round) return false;
    if (track) clear_track(sampler, track);
    free(track);
    return true;
}

static uint32_t
add_row(rs_remote_sampler_t *sampler, const char *name, uint32_t number)
{
    rs_remote_row_t row = {rs_pool_intern(&sampler->walker.codes.strings, name, strlen(name)), number, 0};

    return row.name != RS_NONE && RS_APPEND(sampler->totals.rows, row) ? (uint32_t)sampler->totals.rows.count - 1
                                                                       : RS_NONE;
}

static void
update_name(rs_remote_sampler_t *sampler, const rs_remote_thread_t *thread, track_t *track)
{
    rs_buffer_t name = {0};

    rs_remote_add_thread_name(&sampler->walker.codes, thread, &track->stack, &name);

    uint32_t id = name.size ? rs_pool_intern(&sampler->walker.codes.strings, name.bytes, name.size) : RS_NONE;
    if (id != RS_NONE) sampler->totals.rows.items[track->row].name = id;
    rs_buffer_free(&name);
    track->name = thread->name;
    track->has_origin = track->stack.count > 1;
}

/* Past the limit, threads share a row. */
static uint32_t
row_of(rs_remote_sampler_t *sampler, const rs_remote_thread_t *thread, track_t *track)
{
    if (track->row == RS_NONE) {
        bool is_full = sampler->totals.rows.count >= MOST_ROWS && !thread->is_main;

        if (is_full && sampler->shared_row == RS_NONE) sampler->shared_row = add_row(sampler, "other threads", 0);
        track->row = is_full ? sampler->shared_row : add_row(sampler, "thread", track->number);
        if (track->row == RS_NONE) return RS_NONE;
        sampler->totals.rows.items[track->row].thread_count++;
        track->has_origin = false;
    }
    if (track->row != sampler->shared_row && (track->name != thread->name || !track->has_origin)) {
        update_name(sampler, thread, track);
    }
    return track->row;
}

static rs_remote_state_t
state_of(rs_remote_sampler_t *sampler, const rs_remote_thread_t *thread, track_t *track)
{
    const rs_remote_vm_t *vm = sampler->walker.codes.vm;

    if (rs_remote_may_run(thread) && (!track->task.id || track->native != thread->native)) {
        release_samples(sampler, track);
        rs_task_open(&track->task, vm->memory->pid, rs_remote_task_id(vm, thread));
        track->native = thread->native;
    }
    return rs_remote_state(thread, &track->task);
}

static void
sample_thread(rs_remote_sampler_t *sampler, const rs_remote_thread_t *thread, rs_remote_sample_t sample)
{
    const rs_remote_vm_t *vm = sampler->walker.codes.vm;
    track_t *track = track_of(sampler, thread);

    if (!track) {
        sampler->totals.lost_samples++;
        return;
    }
    sample.state = state_of(sampler, thread, track);

    bool waits = sample.state == RS_REMOTE_BLOCKED || sample.state == RS_REMOTE_GVL_WAIT;
    if (waits) release_samples(sampler, track);
    if (waits && sampler->options.only_on_cpu) return;

    int attempts = vm->memory->pid ? ATTEMPTS : 1;
    bool is_read = rs_remote_read_stack(&sampler->walker, thread->address, thread->context, attempts, &track->stack);
    if (!is_read && rs_remote_word(vm, thread->context + vm->layout->context_thread) != thread->address) {
        return; /* it has just ended */
    }
    sample.row = row_of(sampler, thread, track);
    sample.node = rs_remote_totals_node(&sampler->totals, is_read ? &track->stack : NULL, sample.state);
    if (sample.row == RS_NONE) {
        sampler->totals.lost_samples++;
    } else if (waits) {
        rs_remote_totals_add(&sampler->totals, &sample);
    } else {
        rs_cpu_waits_hold(&track->cpu_waits, sample, rs_task_times(&track->task), &sampler->totals);
    }
}

bool
rs_remote_sample(rs_remote_sampler_t *sampler, uint64_t now_ns)
{
    const rs_remote_vm_t *vm = sampler->walker.codes.vm;
    bool listed = false;

    for (int i = 0; i < LIST_ATTEMPTS && !listed; i++) {
        listed = rs_remote_list_threads(vm, &sampler->threads);
        sampler->walker.torn_reads += !listed;
    }
    if (!listed) return rs_remote_is_alive(vm);
    if (now_ns - sampler->sampled_ns > 2 * sampler->options.interval_ns + LONGEST_DELAY_NS) {
        sampler->unrecorded_ns += now_ns - sampler->options.interval_ns - sampler->sampled_ns;
        sampler->sampled_ns = now_ns - sampler->options.interval_ns;
    }

    rs_remote_sample_t sample = {.start_ns = sampler->sampled_ns - sampler->started_ns,
                                 .end_ns = now_ns - sampler->started_ns};
    sampler->round++;
    sampler->sampled_ns = now_ns;
    /* Those that run come first: their states are the soonest out of date. */
    for (int runs = 1; runs >= 0; runs--) {
        for (size_t i = 0; i < sampler->threads.all.count; i++) {
            const rs_remote_thread_t *thread = &sampler->threads.all.items[i];

            if (thread->holds_gvl == runs) sample_thread(sampler, thread, sample);
        }
    }
    if (sampler->tracks.count > sampler->threads.all.count) rs_map_delete_if(&sampler->tracks, drop_if_gone, sampler);
    return true;
}

static bool
begin(rs_remote_sampler_t *sampler)
{
    sampler->shared_row = RS_NONE;
    sampler->started_ns = sampler->sampled_ns;
    sampler->rounds_at_start = sampler->round;
    sampler->walker.torn_reads = sampler->unrecorded_ns = 0;

    bool is_ready = rs_remote_totals_init(&sampler->totals, &sampler->walker.codes, sampler->options.most_nodes);
    sampler->totals.only_on_cpu = sampler->options.only_on_cpu;
    return is_ready;
}

bool
rs_remote_sampler_init(rs_remote_sampler_t *sampler, const rs_remote_vm_t *vm, rs_remote_options_t options,
                       uint64_t now_ns)
{
    *sampler = (rs_remote_sampler_t){
        .options = options, .walker = {.codes.vm = vm, .keeps_callers = true}, .sampled_ns = now_ns};
    return begin(sampler);
}

static void
put_loss(rs_buffer_t *doc, const char *reason, uint64_t count)
{
    if (count) rs_doc_put_integer(doc, reason, (int64_t)count);
}

bool
rs_remote_sampler_take(rs_remote_sampler_t *sampler, rs_buffer_t *doc)
{
    RS_MAP_EACH_POINTER (&sampler->tracks, track_t, track) release_samples(sampler, track);
    rs_doc_tag(doc, RS_DOC_MAP);
    rs_remote_totals_put(&sampler->totals, doc);
    rs_doc_put_integer(doc, "duration_ns", (int64_t)(sampler->sampled_ns - sampler->started_ns));
    rs_doc_open(doc, "details", RS_DOC_MAP);
    rs_doc_put_flag(doc, "outside", true);
    rs_doc_put_flag(doc, "sees_gc", sampler->walker.codes.vm->gc_flags != 0);
    rs_doc_put_integer(doc, "interval_ns", (int64_t)sampler->options.interval_ns);
    rs_doc_put_integer(doc, "timeline_grain_ns", (int64_t)sampler->totals.timeline.grain_ns);
    rs_doc_put_integer(doc, "rounds", (int64_t)(sampler->round - sampler->rounds_at_start));
    rs_doc_put_integer(doc, "torn_reads", (int64_t)sampler->walker.torn_reads);
    rs_doc_tag(doc, RS_DOC_END);
    rs_doc_open(doc, "losses", RS_DOC_MAP);
    put_loss(doc, "dropped_samples", sampler->totals.dropped_samples);
    put_loss(doc, "truncated_samples", sampler->totals.truncated_samples);
    put_loss(doc, "out_of_memory", sampler->totals.lost_samples);
    put_loss(doc, "unrecorded_us", sampler->unrecorded_ns / 1000);
    rs_doc_tag(doc, RS_DOC_END);
    rs_doc_tag(doc, RS_DOC_END);

    RS_MAP_EACH_POINTER (&sampler->tracks, track_t, track) {
        track->row = RS_NONE;
        track->stack.count = 0;
    }
    rs_remote_totals_free(&sampler->totals);
    rs_remote_codes_free(&sampler->walker.codes);
    return begin(sampler);
}

void
rs_remote_sampler_free(rs_remote_sampler_t *sampler)
{
    sampler->round++;
    rs_map_delete_if(&sampler->tracks, drop_if_gone, sampler);
    rs_map_free(&sampler->tracks);
    rs_remote_totals_free(&sampler->totals);
    rs_remote_threads_free(&sampler->threads);
    rs_remote_walker_free(&sampler->walker);
}
