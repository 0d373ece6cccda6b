/* Marks tell the consumer what has since become known about a thread's samples: which entry into a label they were of,
 * which route a request took, and which file `require` was reading. A mark is made only after a sample, so there are
 * never more of them than of those. */
#include <ruby/fiber/scheduler.h>

#include "recording/paths.h"
#include "sample/state.h"

static bool
has_sample_since(const rs_sampled_thread_t *thread, uint64_t moment_ns)
{
    return thread->sampled_until_ns > moment_ns || thread->polled.unreported_ns;
}

static void
put_mark(rs_sampled_thread_t *thread, rs_sample_t mark)
{
    rs_sampled_thread_lock(thread);
    if (thread->is_sampled && has_sample_since(thread, mark.start_ns)) rs_capture(thread, mark, NULL, NULL);
    rs_sampled_thread_unlock(thread);
}

void
rs_marks_end_entry(rs_sampler_t *sampler, const rs_ended_entry_t *entry)
{
    rs_sampled_thread_t *thread = entry->serial || entry->is_request ? rs_waits_own_thread(rb_thread_current()) : NULL;
    rs_sample_t mark = {RS_EVENT_TIME, RS_STACK_SAME, .mark = RS_MARK_ENTRY, .start_ns = entry->start_ns};

    if (!thread) return;
    mark.entry.serial = entry->serial;
    mark.entry.labels = entry->is_request ? entry->labels : RS_NONE;
    /* Under a scheduler, the fibers of one thread serve different requests. */
    mark.entry.fiber = thread->vm && rs_vm_has_fiber_scheduler(thread->vm) ? rs_vm_current_fiber() : NULL;
    if (!thread->vm && !NIL_P(rb_fiber_scheduler_get())) return;
    put_mark(thread, mark);
    if (mark.entry.fiber && sampler->fibers) put_mark(sampler->fibers, mark);
}

void
rs_marks_compile_file(rs_sampler_t *sampler, VALUE iseq)
{
    rs_sampled_thread_t *thread = RB_TYPE_P(iseq, T_IMEMO) ? rs_waits_own_thread(rb_thread_current()) : NULL;

    if (!thread) return;

    rs_sample_t mark = {RS_EVENT_TIME, RS_STACK_OWN, .mark = RS_MARK_FILE, .start_ns = thread->compiled_ns};
    thread->compiled_ns = rs_sampler_now_ns(sampler);
    if (!has_sample_since(thread, mark.start_ns)) return;
    rs_tables_lock();
    mark.file_frame = rs_paths_frame(sampler->recording, &(rs_vm_frame_t){.iseq = iseq});
    rs_tables_unlock();
    put_mark(thread, mark);
}

/* The node with the same path as `node` from `from` down, but below `onto`. */
static uint32_t
graft(rs_recording_t *recording, uint32_t node, uint32_t from, uint32_t onto)
{
    RS_VECTOR(uint32_t) frames = {0};
    uint32_t state = recording->tree.nodes.items[node].frame, at = recording->tree.nodes.items[node].parent;

    for (; at != from; at = recording->tree.nodes.items[at].parent) {
        if (!RS_APPEND(frames, recording->tree.nodes.items[at].frame)) break;
    }
    while (at == from && frames.count) onto = rs_recording_child(recording, onto, frames.items[--frames.count]);
    RS_RELEASE(frames);

    uint32_t moved = at == from ? rs_tree_child(&recording->tree, onto, state) : 0;
    return moved ? moved : node;
}

#define EACH_PENDING_SINCE(thread, moment_ns, at)                                                                      \
    for (size_t at = (thread)->pending.count; (at)-- && (thread)->pending.items[at].sample.end_ns > (moment_ns);)

void
rs_marks_apply_route(rs_sampled_thread_t *thread, const rs_sample_t *mark)
{
    rs_recording_t *recording = thread->sampler->recording;

    EACH_PENDING_SINCE(thread, mark->start_ns, at)
    {
        rs_pending_sample_t *pending = &thread->pending.items[at];
        bool is_own = !mark->entry.fiber || mark->entry.fiber == pending->fiber;
        uint32_t unrouted = is_own ? rs_paths_unrouted_above(recording, pending->node) : 0;

        if (!unrouted) continue;

        uint32_t frame = rs_paths_entry_frame(recording, mark->entry.labels);
        pending->node = graft(recording, pending->node, unrouted,
                              rs_recording_child(recording, recording->tree.nodes.items[unrouted].parent, frame));
    }
}

size_t
rs_marks_count_unsettled(const rs_sampled_thread_t *thread)
{
    const uint64_t PATIENCE_NS = 4000000000;
    uint64_t now_ns = rs_sampler_now_ns(thread->sampler);
    size_t count = 0;

    EACH_PENDING_SINCE(thread, now_ns > PATIENCE_NS ? now_ns - PATIENCE_NS : 0, at)
    {
        if (rs_paths_unrouted_above(thread->sampler->recording, thread->pending.items[at].node))
            count = thread->pending.count - at;
    }
    return count;
}

/* The child of `ancestor` on the way to `node`, or 0. */
static uint32_t
child_toward(const rs_recording_t *recording, uint32_t ancestor, uint32_t node)
{
    while (node > ancestor && recording->tree.nodes.items[node].parent != ancestor)
        node = recording->tree.nodes.items[node].parent;
    return node > ancestor ? node : 0;
}

static bool
runs_a_file(const rs_recording_t *recording, uint32_t node)
{
    const rs_function_t *function = rs_names_function_of(&recording->names, recording->tree.nodes.items[node].frame);

    return function && *rs_names_text(&recording->names, function->key.name) == '<';
}

void
rs_marks_apply_file(rs_sampled_thread_t *thread, const rs_sample_t *mark, uint32_t loader)
{
    rs_recording_t *recording = thread->sampler->recording;
    const rs_function_t *function = rs_names_function_of(&recording->names, recording->tree.nodes.items[loader].frame);

    if (!function || function->key.kind != RS_FUNCTION_C || recording->options.native) return;
    EACH_PENDING_SINCE(thread, mark->start_ns, at)
    {
        rs_pending_sample_t *pending = &thread->pending.items[at];
        uint32_t child = child_toward(recording, loader, pending->node);

        if (!child || runs_a_file(recording, child)) continue;

        uint32_t file = rs_recording_child(recording, loader, mark->file_frame);
        pending->node = graft(recording, pending->node, loader,
                              rs_recording_child(recording, file, rs_paths_pseudo_frame(recording, "(compiling)")));
    }
}
