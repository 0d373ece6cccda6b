/* The log between the ticker, which may not name methods, and the tree. */
#include "record/paths.h"
#include "record/sample_state.h"
#include "record/samples.h"

#ifdef RS_PRIVATE_VM
#define MAX_LOG_SIZE (32 << 20)

/* Either a run, or a change of stack that is followed by its new frames. */
typedef struct {
    rs_sampled_thread_t *thread;
    rs_run_t run;
    uint32_t kept_frames, new_frames;
    bool changes_stack, cut;
} entry_t;

static bool
append(const entry_t *entry, const rs_vm_frame_t *frames)
{
    rs_buffer_t *log = &rs_sampling.log;
    size_t frames_size = entry->new_frames * sizeof(*frames);

    if (log->size + sizeof(*entry) + frames_size > MAX_LOG_SIZE || !rs_buffer_room(log, sizeof(*entry) + frames_size)) {
        log->failed = false;
        return false;
    }
    rs_buffer_add(log, entry, sizeof(*entry));
    rs_buffer_add(log, frames, frames_size);
    return true;
}

static void
drop(rs_sampled_thread_t *thread, const rs_run_t *run)
{
    thread->dropped_ns += run->weight_ns;
    rs_sampling.recording->losses[RS_LOSS_DROPPED_SAMPLES] += run->samples;
}

static void
close_run(rs_sampled_thread_t *thread)
{
    if (thread->run.samples && !append(&(entry_t){.thread = thread, .run = thread->run}, NULL))
        drop(thread, &thread->run);
    thread->run = (rs_run_t){0};
}

bool
rs_log_stack(rs_sampled_thread_t *thread)
{
    rs_stack_copy_t *copy = rs_sampling.copy;
    size_t shared = 0;

    for (size_t i = 0; i < copy->count; i++) rs_vm_place_frame(&copy->frames[i]);
    while (shared < copy->count && shared < thread->stack.count &&
           !memcmp(&copy->frames[shared], &thread->stack.items[shared], sizeof(rs_vm_frame_t))) {
        shared++;
    }

    bool same = thread->has_stack && shared == copy->count && shared == thread->stack.count;
    bool trusted = thread->has_stack && thread->stack_epoch == rs_sampling.epoch;
    if (same && (trusted || thread->still_ticks)) return false;

    if (!same && (!thread->steady_frames || shared < thread->steady_frames)) thread->steady_frames = shared + 1;

    size_t kept = trusted && !copy->cut && thread->stack.count < RS_MAX_DEPTH ? shared : 0;
    entry_t entry = {thread, {0}, (uint32_t)kept, (uint32_t)(copy->count - kept), true, copy->cut};
    close_run(thread);
    thread->has_stack = RS_RESERVE(thread->stack, copy->count + 1) && append(&entry, copy->frames + kept);
    thread->stack.count = thread->has_stack ? copy->count : 0;
    thread->stack_epoch = rs_sampling.epoch;
    if (thread->has_stack)
        memcpy(thread->stack.items + kept, copy->frames + kept, entry.new_frames * sizeof(rs_vm_frame_t));
    return !same;
}

/* Otherwise the first stack after a checkpoint would get all the time that it took. */
static void
mark_if_blind(const rs_sampled_thread_t *thread, rs_run_t *run)
{
    uint64_t until_ns = rs_sampling.blind_until_ns;

    if (!thread->steady_frames || run->start_ns >= until_ns || run->end_ns < until_ns) return;
    run->is_blind = true;
    run->known_frames = (uint32_t)thread->steady_frames - 1;
    run->tier = RS_TIER_NONE;
    if (run->state == RS_STATE_GC_MARK || run->state == RS_STATE_GC_SWEEP) run->state = RS_STATE_RUNNING;
}

static bool
continues(const rs_run_t *last, const rs_run_t *run)
{
    return last->samples && last->state == run->state && last->tier == run->tier && last->end_ns >= run->start_ns &&
           !last->is_blind && !run->is_blind;
}

void
rs_log_run(rs_sampled_thread_t *thread, rs_run_t run)
{
    run.tier = run.state == RS_STATE_RUNNING ? thread->tier : RS_TIER_NONE;
    mark_if_blind(thread, &run);
    thread->steady_frames = 0;
    if (!thread->has_stack) {
        drop(thread, &run);
    } else if (continues(&thread->run, &run)) {
        thread->run.end_ns = run.end_ns;
        thread->run.weight_ns += run.weight_ns;
        thread->run.samples += run.samples;
    } else {
        close_run(thread);
        thread->run = run;
    }
}

static uint32_t
pseudo_frame(const char *name)
{
    return rs_paths_pseudo_frame(rs_sampling.recording, name);
}

static uint32_t
frame_of(const rs_vm_frame_t *logged)
{
    if (logged->method == RS_NAMED_FRAME) return (uint32_t)logged->position;
    if (logged->method == RS_LOOKUP_FRAME) return rs_paths_lookup_frame(rs_sampling.recording, logged->position);
    return rs_paths_frame(rs_sampling.recording, logged);
}

static void
replay_stack(const entry_t *entry, const rs_vm_frame_t *frames)
{
    rs_recording_t *recording = rs_sampling.recording;
    rs_sampled_thread_t *thread = entry->thread;

    if (entry->kept_frames < thread->path.count) thread->path.count = entry->kept_frames;
    if (!thread->path.count) {
        thread->path_root = rs_recording_thread_root(recording, &thread->base);
        if (entry->cut)
            thread->path_root = rs_recording_child(recording, thread->path_root, pseudo_frame("(stack cut)"));
        thread->path_is_cut = entry->cut;
    }

    uint32_t node = thread->path.count ? thread->path.items[thread->path.count - 1] : thread->path_root;
    for (uint32_t i = 0; i < entry->new_frames; i++) {
        node = rs_paths_enter(recording, node, frame_of(&frames[i]));
        recording->losses[RS_LOSS_OUT_OF_MEMORY] += !RS_APPEND(thread->path, node);
    }
}

/* A stack that was woven during a GC has its frame already, above the native ones. Those of any other are not the
 * GC's. */
static uint32_t
in_gc_frame(uint32_t node, rs_state_t state)
{
    rs_recording_t *recording = rs_sampling.recording;
    uint32_t marking = pseudo_frame(rs_paths_gc_name(RS_STATE_GC_MARK));
    uint32_t sweeping = pseudo_frame(rs_paths_gc_name(RS_STATE_GC_SWEEP));
    const rs_node_t *nodes = recording->tree.nodes.items;
    uint32_t outer = node;

    while (rs_names_frame_at(&recording->names, nodes[outer].frame).kind == RS_FRAME_NATIVE)
        outer = nodes[outer].parent;
    if (nodes[outer].frame == marking || nodes[outer].frame == sweeping) return node;
    return rs_recording_child(recording, outer, state == RS_STATE_GC_MARK ? marking : sweeping);
}

static uint32_t
leaf_of(const rs_sampled_thread_t *thread, const rs_run_t *run)
{
    rs_recording_t *recording = rs_sampling.recording;
    rs_state_t state = run->state;
    size_t depth = run->is_blind && run->known_frames < thread->path.count ? run->known_frames : thread->path.count;
    uint32_t node = depth ? thread->path.items[depth - 1] : thread->path_root;

    if (run->is_blind) return rs_recording_child(recording, node, pseudo_frame("(not sampled)"));
    if (!depth) node = rs_recording_child(recording, node, pseudo_frame(RS_OUTSIDE_RUBY));
    return state == RS_STATE_GC_MARK || state == RS_STATE_GC_SWEEP ? in_gc_frame(node, state) : node;
}

static void
count_run(rs_sampled_thread_t *thread, const rs_run_t *run)
{
    rs_recording_t *recording = rs_sampling.recording;
    rs_samples_t samples = {run->state, run->tier, run->samples, run->weight_ns};
    uint32_t node = rs_samples_add(recording, leaf_of(thread, run), samples);

    if (thread->path_is_cut) recording->losses[RS_LOSS_CUT_STACKS] += run->samples;
    rs_timeline_add(&recording->timeline, (rs_span_t){run->start_ns, run->end_ns, thread->base.group, node});
}

static void
count_dropped(rs_sampled_thread_t *thread)
{
    rs_recording_t *recording = rs_sampling.recording;
    uint32_t root = rs_recording_thread_root(recording, &thread->base);
    uint32_t node = rs_tree_child(&recording->tree, root, pseudo_frame("(dropped samples)"));

    recording->tree.nodes.items[node].amount += thread->dropped_ns;
    thread->dropped_ns = 0;
}

void
rs_log_drain(void)
{
    rs_buffer_t *log = &rs_sampling.log;

    for (size_t at = 0; at < log->size;) {
        const entry_t *entry = (const entry_t *)(log->bytes + at);

        if (entry->changes_stack) {
            replay_stack(entry, (const rs_vm_frame_t *)(entry + 1));
        } else {
            count_run(entry->thread, &entry->run);
        }
        at += sizeof(*entry) + entry->new_frames * sizeof(rs_vm_frame_t);
    }
    log->size = 0;
    rs_sampling.drains++;
    rs_sampling.wants_drain = false;
}

void
rs_log_settle_thread(rs_sampled_thread_t *thread)
{
    if (thread->run.samples) count_run(thread, &thread->run);
    thread->run = (rs_run_t){0};
    if (thread->dropped_ns) count_dropped(thread);
}
#endif
