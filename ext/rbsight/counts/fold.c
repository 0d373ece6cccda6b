/* Names the paths, and adds their counts to the recording's tree, each frame at its first line.
 * Past the node limit a call goes under "(truncated)" and its caller, so the counts of methods and edges stay exact. */
#include "counts/state.h"
#include "recording/paths.h"

/* The rest is left to the samples. */
static size_t
node_limit(const rs_recording_t *recording)
{
    return recording->options.max_nodes / 4 * 3;
}

bool
rs_counts_has_room(const rs_recording_t *recording)
{
    return recording->tree.nodes.count < node_limit(recording);
}

/* 0 past the limit, even if a sample has since added the node: it would have only some of its calls. */
static uint32_t
child_within_limit(rs_recording_t *recording, uint32_t parent, uint32_t frame)
{
    uint32_t child = rs_tree_find(&recording->tree, parent, frame);

    if (!child && rs_counts_has_room(recording)) child = rs_tree_add(&recording->tree, parent, frame);
    return child < node_limit(recording) ? child : 0;
}

static uint32_t
frame_of(rs_recording_t *recording, const rs_call_paths_t *paths, const rs_call_path_t *path)
{
    uint32_t labels = (uint32_t)FIX2LONG(path->method);

    if (!FIXNUM_P(path->method)) return rs_paths_frame(recording, &(rs_vm_frame_t){0, path->iseq, path->method});
    return rs_names_labels_frame_of(&recording->names, rs_pool_at(&paths->labels, labels),
                                    rs_pool_size_of(&paths->labels, labels));
}

static uint32_t
cut_node(rs_recording_t *recording, const rs_call_place_t *caller, uint32_t frame)
{
    uint32_t node = rs_tree_child(&recording->tree, caller->context, RS_TRUNCATED);
    uint32_t outer = recording->tree.nodes.items[caller->node].frame;

    if (outer != RS_TRUNCATED && rs_names_function_of(&recording->names, outer))
        node = rs_tree_child(&recording->tree, node, outer);
    return rs_tree_child(&recording->tree, node, frame);
}

/* What is hidden is as in recording/serialize.c, which cannot tell once a path is cut. */
static rs_call_place_t
place_below(rs_recording_t *recording, const rs_call_place_t *caller, uint32_t frame)
{
    rs_call_place_t place = {caller->node, caller->context, caller->is_cut, caller->is_hidden, 0};
    const rs_function_t *function = rs_names_function_of(&recording->names, frame);

    /* A rescue or ensure clause is no call. */
    if (rs_names_frame_at(&recording->names, frame).kind == RS_FRAME_CLAUSE) return place;
    if (function && function->visibility == RS_HIDDEN_WITH_CALLEES) place.is_hidden = true;
    if (!function || function->visibility == RS_HIDDEN_WITH_CALLERS) place.is_hidden = false;
    if (!function) place.context = rs_tree_child(&recording->tree, caller->context, frame);
    place.node = caller->is_cut ? 0 : child_within_limit(recording, caller->node, frame);
    place.is_cut = !place.node;
    if (place.is_cut) place.node = function ? cut_node(recording, caller, frame) : place.context;
    return place;
}

static rs_call_place_t
place_of(rs_recording_t *recording, const rs_call_paths_t *paths, const rs_call_path_t *path)
{
    if (path->parent)
        return place_below(recording, &paths->places.items[path->parent], frame_of(recording, paths, path));

    const rs_thread_t *thread = rs_threads_register(&recording->threads, path->method);
    uint32_t root = thread ? rs_recording_thread_root(recording, thread) : 0;
    return (rs_call_place_t){.node = root, .context = root};
}

void
rs_counts_name(rs_counter_t *counter, rs_call_paths_t *paths)
{
    if (!RS_RESERVE(paths->places, paths->paths.count)) {
        for (size_t id = 0; id < paths->paths.count; id++) counter->lost_calls += paths->paths.items[id].calls;
        rs_call_paths_clear(paths);
        return;
    }
    if (!paths->places.count) paths->places.items[paths->places.count++] = (rs_call_place_t){0};
    for (; paths->places.count < paths->paths.count; paths->places.count++)
        paths->places.items[paths->places.count] =
            place_of(counter->recording, paths, &paths->paths.items[paths->places.count]);
}

void
rs_counts_add(rs_counter_t *counter, uint32_t node, int64_t calls)
{
    while (node >= counter->calls.count && RS_APPEND(counter->calls, 0)) continue;
    if (node && node < counter->calls.count) {
        counter->calls.items[node] += calls;
    } else if (calls > 0) {
        counter->lost_calls += (uint64_t)calls;
    }
}

void
rs_counts_fold(rs_counter_t *counter, rs_call_paths_t *paths)
{
    for (size_t id = 0; id < paths->places.count; id++) {
        rs_call_place_t *place = &paths->places.items[id];
        /* During a checkpoint the program goes on counting. */
        uint64_t calls = __atomic_load_n(&paths->paths.items[id].calls, __ATOMIC_RELAXED) - place->folded_calls;

        place->folded_calls += calls;
        if (!calls || place->is_hidden) continue;
        if (place->is_cut) counter->cut_calls += calls;
        rs_counts_add(counter, place->node, (int64_t)calls);
    }
    if (!paths->is_shared) rs_requests_fold(counter);
}
