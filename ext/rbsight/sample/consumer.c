/* The consumer's second step: names the frames in the log, and adds its samples to the tree and the timeline. */
#include "recording/paths.h"
#include "sample/gc_pauses.h"
#include "sample/state.h"

enum { MAX_PENDING = 1024 };

static uint32_t
below(rs_recording_t *recording, uint32_t node, const char *name)
{
    return rs_recording_child(recording, node, rs_paths_pseudo_frame(recording, name));
}

static uint32_t
root_of(rs_sampled_thread_t *thread)
{
    rs_recording_t *recording = thread->sampler->recording;

    if (!thread->group && thread->handle) {
        const rs_thread_t *registered = rs_threads_register(&recording->threads, thread->handle);

        thread->group = registered ? registered->group + 1 : 0;
    }
    if (!thread->group)
        thread->group = rs_threads_named_group(&recording->threads, *thread->name ? thread->name : "thread") + 1;
    return rs_recording_thread_root(recording, &(rs_thread_t){.group = thread->group ? thread->group - 1 : 0});
}

static uint32_t
frame_of(rs_recording_t *recording, const rs_vm_frame_t *logged)
{
    if (logged->method == RS_ADDRESS_FRAME)
        return rs_names_frame(&recording->names,
                              (rs_frame_t){.kind = RS_FRAME_NATIVE, .subject = (uint32_t)logged->position});
    if (logged->method == RS_GC_FRAME)
        return rs_paths_pseudo_frame(recording,
                                     logged->position ? rs_paths_gc_name(logged->position) : RS_OUTSIDE_RUBY);
    if (logged->method == RS_LOOKUP_FRAME) return rs_paths_lookup_frame(recording, logged->position);
    return rs_paths_frame(recording, logged);
}

static void
replay_stack(const rs_log_entry_t *entry)
{
    rs_sampled_thread_t *thread = entry->thread;
    rs_recording_t *recording = thread->sampler->recording;
    const rs_vm_frame_t *frames = (const rs_vm_frame_t *)(entry + 1);

    if (entry->kept_frames < thread->path.count) thread->path.count = entry->kept_frames;
    if (!thread->path.count) {
        thread->path_root = entry->cut ? below(recording, root_of(thread), "(stack cut)") : root_of(thread);
        thread->path_is_cut = entry->cut;
    }

    uint32_t node = thread->path.count ? thread->path.items[thread->path.count - 1] : thread->path_root;
    for (uint32_t i = 0; i < entry->new_frames; i++) {
        node = rs_paths_enter(recording, node, frame_of(recording, &frames[i]));
        recording->losses[RS_LOSS_OUT_OF_MEMORY] += !RS_APPEND(thread->path, node);
    }
    thread->has_path = true;
}

static rs_frame_t
frame_at(const rs_recording_t *recording, uint32_t node)
{
    return rs_names_frame_at(&recording->names, recording->tree.nodes.items[node].frame);
}

static uint32_t
leaf_of(const rs_sampled_thread_t *thread)
{
    rs_recording_t *recording = thread->sampler->recording;
    uint32_t node = thread->path.count ? thread->path.items[thread->path.count - 1] : thread->path_root, outer = node;

    while (frame_at(recording, outer).kind == RS_FRAME_LABELS) outer = recording->tree.nodes.items[outer].parent;
    return frame_at(recording, outer).kind == RS_FRAME_THREAD ? below(recording, node, RS_OUTSIDE_RUBY) : node;
}

/* A stack with native frames has its GC frame already, above those of the GC. */
static uint32_t
in_gc_frame(rs_recording_t *recording, uint32_t node, rs_state_t state)
{
    uint32_t marking = rs_paths_pseudo_frame(recording, rs_paths_gc_name(RS_STATE_GC_MARK));
    uint32_t sweeping = rs_paths_pseudo_frame(recording, rs_paths_gc_name(RS_STATE_GC_SWEEP));
    const rs_node_t *nodes = recording->tree.nodes.items;
    uint32_t outer = node;

    while (frame_at(recording, outer).kind == RS_FRAME_NATIVE) outer = nodes[outer].parent;
    if (nodes[outer].frame == marking || nodes[outer].frame == sweeping) return node;
    return rs_recording_child(recording, outer, state == RS_STATE_GC_MARK ? marking : sweeping);
}

/* `detail` is the cause of a blocked state, and the tier and JIT reason of any other. */
static uint32_t
in_state(rs_recording_t *recording, uint32_t leaf, rs_state_t state, int32_t detail)
{
    rs_frame_t frame = {.kind = RS_FRAME_STATE, .subject = state, .line = detail};

    return rs_tree_child(&recording->tree, leaf, rs_names_frame(&recording->names, frame));
}

/* The same stack in another state. Only a running thread is in the GC. */
static uint32_t
beside(rs_recording_t *recording, uint32_t node, rs_state_t state)
{
    rs_state_t its_state = frame_at(recording, node).subject;
    uint32_t leaf = recording->tree.nodes.items[node].parent;

    if (its_state == RS_STATE_GC_MARK || its_state == RS_STATE_GC_SWEEP) {
        while (frame_at(recording, leaf).kind == RS_FRAME_NATIVE) leaf = recording->tree.nodes.items[leaf].parent;
        if (recording->tree.nodes.items[leaf].frame != RS_TRUNCATED) leaf = recording->tree.nodes.items[leaf].parent;
    }
    return in_state(recording, leaf, state, RS_TIER_NONE);
}

/* Without thread hooks, a tick flags the thread that ran last. That one takes its sample before it leaves the call in
 * which it waited, but any other only later, somewhere else. */
static bool
ends_in_wait(const rs_recording_t *recording, uint32_t leaf)
{
    static const char *const WAITS[] = {"sleep", "join", "value", "pop", "wait", "select", "read", "gets", "accept"};
    const rs_function_t *function = rs_names_function_of(&recording->names, recording->tree.nodes.items[leaf].frame);

    if (recording->threads.registered == 1) return true;
    if (!function || (function->key.file && *rs_names_text(&recording->names, function->key.file) != '<')) return false;

    const char *name = rs_names_text(&recording->names, function->key.name);
    for (size_t i = 0; i < RS_LENGTH(WAITS); i++) {
        if (strstr(name + strcspn(name, "#."), WAITS[i])) return true;
    }
    return false;
}

/* 0 for a sample that has lost its stack. */
static uint32_t
node_of(rs_sampled_thread_t *thread, const rs_sample_t *sample)
{
    rs_recording_t *recording = thread->sampler->recording;
    bool is_wait = sample->kind == RS_EVENT_WAIT || sample->kind == RS_EVENT_PAST_WAIT;
    uint32_t leaf = sample->stack == RS_STACK_UNKNOWN || !thread->has_path ? 0 : leaf_of(thread);

    if (sample->kind == RS_EVENT_PAST_WAIT && leaf && !ends_in_wait(recording, leaf)) leaf = 0;
    if (!leaf && !is_wait) return 0;
    if (!leaf) leaf = below(recording, root_of(thread), "(waiting)");
    if (sample->state == RS_STATE_GC_MARK || sample->state == RS_STATE_GC_SWEEP)
        leaf = in_gc_frame(recording, leaf, sample->state);
    return in_state(recording, leaf, sample->state,
                    sample->state == RS_STATE_BLOCKED ? (int32_t)rs_wait_cause(recording, sample)
                                                      : (int32_t)(sample->tier + RS_TIER_COUNT * sample->jit_reason));
}

static void
add_span(rs_sampled_thread_t *thread, uint32_t node, uint64_t start_ns, uint64_t end_ns)
{
    if (start_ns < thread->last_span.end_ns) start_ns = thread->last_span.end_ns;
    /* Fibers wait side by side, which one track cannot show. */
    if (end_ns <= start_ns || thread == thread->sampler->fibers) return;
    thread->last_span = (rs_span_t){start_ns, end_ns, thread->group - 1, node};
    rs_timeline_add(&thread->sampler->recording->timeline, thread->last_span);
}

static uint64_t
before(uint64_t moment_ns, uint64_t duration_ns)
{
    return moment_ns > duration_ns ? moment_ns - duration_ns : 0;
}

/* A sample stands for the time since the last one; but no pause or other gap is filled. */
static uint64_t
start_of(const rs_sampled_thread_t *thread, const rs_sample_t *sample)
{
    uint64_t spent_ns = sample->spent.cpu_ns + sample->spent.cpu_wait_ns + sample->spent.waiting_ns;

    return before(sample->end_ns,
                  (spent_ns > sample->weight_ns ? spent_ns : sample->weight_ns) + sample->weight_ns / 2);
}

static void
remember(rs_sampled_thread_t *thread, const rs_pending_sample_t *pending, uint32_t node, uint64_t time_ns,
         bool is_exact)
{
    rs_history_add(&thread->history,
                   (rs_past_sample_t){pending->sample.end_ns, time_ns, pending->fiber, node, is_exact});
}

static void
count_running(rs_sampled_thread_t *thread, const rs_pending_sample_t *pending)
{
    const rs_sample_t *sample = &pending->sample;
    uint32_t node = pending->node;
    rs_recording_t *recording = thread->sampler->recording;
    uint64_t start_ns = start_of(thread, sample);

    /* A wait for a CPU begins and ends at the same instruction, which is about where the next sample falls. */
    if (thread->cpu_wait_ns >= sample->weight_ns) {
        uint32_t waiting = beside(recording, node, RS_STATE_CPU_WAIT);
        uint64_t ran_ns = sample->spent.cpu_ns < sample->weight_ns ? sample->spent.cpu_ns : sample->weight_ns;

        recording->tree.nodes.items[waiting].amount += thread->cpu_wait_ns;
        remember(thread, pending, waiting, thread->cpu_wait_ns, false);
        thread->cpu_wait_ns = 0;
        if (sample->spent.cpu_wait_ns > ran_ns) add_span(thread, waiting, start_ns, before(sample->end_ns, ran_ns));
    }
    rs_batch_add(&thread->running, &recording->tree, node, sample->weight_ns);
    add_span(thread, node, start_ns, sample->end_ns);
}

static void
count(rs_sampled_thread_t *thread, const rs_pending_sample_t *pending)
{
    const rs_sample_t *sample = &pending->sample;
    uint32_t node = pending->node;
    rs_sampler_t *sampler = thread->sampler;
    rs_recording_t *recording = sampler->recording;
    bool counts_waits = sampler->measures_waits && !(thread->kernel_id && !thread->handle);

    thread->running.time_ns += sample->spent.cpu_ns;
    thread->all_cpu_ns += sample->spent.cpu_ns;
    if (counts_waits) thread->waiting.time_ns += sample->spent.waiting_ns;
    if (counts_waits) thread->cpu_wait_ns += sample->spent.cpu_wait_ns;
    if (!node) return;

    uint64_t intervals = sample->kind == RS_EVENT_RUNNING ? 1 : sample->weight_ns / rs_interval_ns(&sampler->interval);
    rs_node_t *nodes = recording->tree.nodes.items;
    nodes[node].count += intervals ? intervals : 1;
    recording->losses[RS_LOSS_TRUNCATED_SAMPLES] += nodes[nodes[node].parent].frame == RS_TRUNCATED;
    if (sample->kind == RS_EVENT_RUNNING) {
        count_running(thread, pending);
    } else if (sample->kind == RS_EVENT_WAITING) {
        rs_batch_add(&thread->waiting, &recording->tree, node, sample->weight_ns);
        add_span(thread, node, start_of(thread, sample), sample->end_ns);
    } else {
        nodes[node].amount += sample->weight_ns;
        /* The run that this wait ended is shown as the thread's last sample. */
        if (thread->running.last_node)
            add_span(thread, thread->running.last_node, before(sample->start_ns, sample->spent.cpu_ns),
                     sample->start_ns);
        add_span(thread, node, sample->start_ns, sample->end_ns);
    }
    remember(thread, pending, node, sample->weight_ns,
             sample->kind != RS_EVENT_RUNNING && sample->kind != RS_EVENT_WAITING);
    if (thread->last_span.node == node && thread->last_span.end_ns == sample->end_ns)
        rs_wait_note_locks(sampler, pending, thread->last_span.start_ns);
}

/* All but the last `left`. */
static void
count_pending(rs_sampled_thread_t *thread, size_t left)
{
    size_t counted = thread->pending.count - left;

    for (size_t i = 0; i < counted; i++) count(thread, &thread->pending.items[i]);
    if (left) memmove(thread->pending.items, thread->pending.items + counted, left * sizeof(*thread->pending.items));
    thread->pending.count = left;
}

/* A sleep that goes on is as it was last seen, since the thread may have woken by the time that it is reported. */
static rs_pending_sample_t
named(const rs_log_entry_t *entry)
{
    rs_sampled_thread_t *thread = entry->thread;
    rs_recording_t *recording = thread->sampler->recording;
    rs_pending_sample_t pending = {entry->sample, entry->fiber, 0, 0};
    const rs_sample_t *sample = &entry->sample;

    if (sample->kind == RS_EVENT_TIME) return pending;
    if (sample->stack == RS_STACK_SAME_WAIT) {
        pending.node = thread->last_wait.node;
        pending.joined = thread->last_wait.joined;
        pending.sample.state = thread->last_wait.sample.state;
        pending.sample.waiting = thread->last_wait.sample.waiting;
        return pending;
    }
    pending.node = node_of(thread, sample);
    pending.joined = rs_wait_joined_number(recording, sample);
    if (!pending.node) return pending;
    recording->losses[RS_LOSS_CUT_STACKS] += thread->path_is_cut;
    if (sample->kind == RS_EVENT_WAITING) thread->last_wait = pending;
    if (sample->kind == RS_EVENT_RUNNING && thread->handle)
        rs_gc_note_tick(before(sample->end_ns, sample->weight_ns), sample->end_ns, sample->state != RS_STATE_RUNNING);
    return pending;
}

static void
end_entry(rs_sampled_thread_t *thread, const rs_sample_t *mark)
{
    rs_entry_table_t *table = &thread->sampler->recording->entries;

    if (mark->entry.labels != RS_NONE) rs_marks_apply_route(thread, mark);
    if (!mark->entry.serial) return;
    count_pending(thread, 0);
    pthread_mutex_lock(&table->lock);
    rs_history_give(&thread->history, &table->durations, mark->entry.serial, mark->start_ns, mark->entry.fiber);
    pthread_mutex_unlock(&table->lock);
}

static void
take(const rs_log_entry_t *entry)
{
    rs_sampled_thread_t *thread = entry->thread;
    rs_pending_sample_t pending = named(entry);

    if (entry->sample.mark == RS_MARK_ENTRY) end_entry(thread, &entry->sample);
    if (entry->sample.mark == RS_MARK_FILE && entry->sample.stack == RS_STACK_OWN)
        rs_marks_apply_file(thread, &entry->sample, leaf_of(thread));
    if (thread->pending.count == MAX_PENDING) count_pending(thread, MAX_PENDING / 2);
    /* Time alone has no moment of its own, and must not end a mark's search. */
    if (entry->sample.kind == RS_EVENT_TIME && thread->pending.count)
        pending.sample.end_ns = thread->pending.items[thread->pending.count - 1].sample.end_ns;
    if (!RS_APPEND(thread->pending, pending)) count(thread, &pending);
}

void
rs_consumer_name_log(rs_sampler_t *sampler, bool unlocking)
{
    rs_buffer_t emptied = sampler->log_being_named;

    sampler->log_being_named = sampler->log;
    sampler->log = emptied;
    sampler->naming_asked_ns = 0;
    if (unlocking) rs_sampler_unlock_log();
    RS_EACH_LOG_ENTRY(&sampler->log_being_named, entry)
    {
        if (entry->sample.stack == RS_STACK_OWN) replay_stack(entry);
        /* While the thread can still be asked for its name. */
        if (entry->thread->handle && !entry->thread->group) root_of(entry->thread);
        take(entry);
    }
    if (unlocking) rs_sampler_lock_log();
    sampler->log_being_named.size = 0;
}

/* All that is known of time without a sample: the thread's last stack, or else its block. */
static uint32_t
fallback_of(rs_sampled_thread_t *thread, uint32_t origin)
{
    rs_recording_t *recording = thread->sampler->recording;

    if (origin) return rs_recording_child(recording, root_of(thread), origin);
    return thread->has_path ? leaf_of(thread) : below(recording, root_of(thread), RS_OUTSIDE_RUBY);
}

static void
flush_batches(rs_recording_t *recording, rs_batch_t *running, rs_batch_t *waiting, uint32_t fallback)
{
    if (!running->last_node && running->time_ns)
        running->last_node = in_state(recording, fallback, RS_STATE_RUNNING, RS_TIER_NONE);
    if (!waiting->last_node && waiting->time_ns) {
        waiting->last_node = running->last_node ? beside(recording, running->last_node, RS_STATE_BLOCKED)
                                                : in_state(recording, fallback, RS_STATE_BLOCKED, RS_TIER_NONE);
    }
    rs_batch_flush(running, &recording->tree);
    rs_batch_flush(waiting, &recording->tree);
}

static void
flush_thread(rs_sampled_thread_t *thread)
{
    rs_recording_t *recording = thread->sampler->recording;
    bool is_sampled = thread->running.last_node || thread->waiting.last_node;

    /* Ruby's own helper threads use microseconds, and are not worth a row. */
    if (!thread->handle && !is_sampled && thread->running.time_ns < thread->sampler->interval.cheap_ns) return;
    if (!thread->running.time_ns && !thread->waiting.time_ns && !thread->cpu_wait_ns && !is_sampled) return;
    flush_batches(recording, &thread->running, &thread->waiting, fallback_of(thread, 0));
    if (!thread->running.last_node || !thread->cpu_wait_ns) return;

    uint32_t waiting = beside(recording, thread->running.last_node, RS_STATE_CPU_WAIT);
    recording->tree.nodes.items[waiting].amount += thread->cpu_wait_ns;
    thread->cpu_wait_ns = 0;
}

/* Few of many brief threads get a sample, so those samples stand for them all. */
void
rs_consumer_flush_ended(rs_sampled_thread_t *thread)
{
    rs_sampler_t *sampler = thread->sampler;
    rs_recording_t *recording = sampler->recording;
    rs_code_t code = {.kind = RS_CODE_BLOCK};

    count_pending(thread, 0);

    bool is_brief = thread->group && thread->all_cpu_ns < 2 * rs_interval_ns(&sampler->interval);
    uint32_t origin =
        is_brief && thread->vm && rs_vm_thread_origin(thread->handle, &code)
            ? rs_names_code_frame(&recording->names, rs_names_function(&recording->names, &code), code.line)
            : 0;
    uint64_t *slot = is_brief ? rs_map_slot(&sampler->brief_threads, origin + 1, 0) : NULL;

    if (slot && !*slot) *slot = (uintptr_t)calloc(1, sizeof(rs_brief_threads_t));

    rs_brief_threads_t *brief = slot ? (rs_brief_threads_t *)(uintptr_t)*slot : NULL;
    if (!brief) {
        flush_thread(thread);
        return;
    }
    if (!brief->fallback) brief->fallback = fallback_of(thread, origin);
    /* Without a sample of its own, a wait for a CPU is too short to be told from running. */
    thread->running.time_ns += thread->cpu_wait_ns;
    rs_batch_take(&brief->running, &recording->tree, &thread->running);
    rs_batch_take(&brief->waiting, &recording->tree, &thread->waiting);
}

void
rs_consumer_flush(rs_sampler_t *sampler)
{
    RS_EACH_SAMPLED_THREAD (sampler, thread) {
        count_pending(thread, sampler->is_running ? rs_marks_count_unsettled(thread) : 0);
        if (!thread->has_ended && (thread->group || !thread->handle)) flush_thread(thread);
    }
    RS_MAP_EACH_POINTER (&sampler->brief_threads, rs_brief_threads_t, brief)
        flush_batches(sampler->recording, &brief->running, &brief->waiting, brief->fallback);
}

void
rs_consumer_clear(rs_sampler_t *sampler)
{
    RS_MAP_EACH_POINTER (&sampler->brief_threads, rs_brief_threads_t, brief) {
        rs_batch_free(&brief->running);
        rs_batch_free(&brief->waiting);
        free(brief);
    }
    rs_map_free(&sampler->brief_threads);
    rs_lock_spans_free(&sampler->locks);
    rs_buffer_free(&sampler->log);
    rs_buffer_free(&sampler->log_being_named);
}
