#include "trace/merge.h"

typedef struct {
    rs_recording_t *to, *from;
    const rs_group_ids_t *groups;
    uint32_t *frames; /* by the source's frame; 0 until it is needed */
    struct {
        uint32_t node, root; /* the root is the fiber's, or 0 above that */
        bool is_listed;      /* in the flat list of calls past the node limit */
    } * places;              /* by the source's node */
} merge_t;

static uint32_t
copy_string(const merge_t *merge, uint32_t string)
{
    const rs_pool_t *strings = &merge->from->names.strings;
    uint32_t id =
        rs_pool_intern(&merge->to->names.strings, rs_pool_at(strings, string), rs_pool_size_of(strings, string));

    return id == RS_NONE ? 0 : id;
}

static uint32_t
copy_function(const merge_t *merge, uint32_t id)
{
    rs_names_t *names = &merge->to->names;
    rs_function_t function = merge->from->names.functions.items[id];
    size_t known = names->functions.count;

    function.key.name = function.final_name = copy_string(merge, function.key.name);
    function.key.file = copy_string(merge, function.key.file);
    function.path = copy_string(merge, function.path);
    id = rs_names_foreign_function(names, &function.key, function.named_at_ns);
    if (id >= known) names->functions.items[id] = function;
    return id;
}

static uint32_t
copy_frame(const merge_t *merge, uint32_t id)
{
    if (merge->frames[id]) return merge->frames[id];

    rs_frame_t frame = rs_names_frame_at(&merge->from->names, id);
    frame.subject = frame.kind == RS_FRAME_THREAD   ? merge->groups->items[frame.subject]
                    : frame.kind == RS_FRAME_LABELS ? copy_string(merge, frame.subject)
                                                    : copy_function(merge, frame.subject);
    return merge->frames[id] = rs_names_frame(&merge->to->names, frame);
}

static bool
merge_groups(const merge_t *merge, rs_group_ids_t *groups)
{
    rs_threads_t *threads = &merge->to->threads;

    for (size_t i = 0; i < merge->from->threads.groups.count; i++) {
        rs_thread_group_t *group = &merge->from->threads.groups.items[i];
        uint32_t name = copy_string(merge, group->name);
        uint32_t id = i < groups->count ? groups->items[i] : rs_threads_add_group(threads, name, !group->number);

        if (id == RS_NONE || (i == groups->count && !RS_APPEND(*groups, id))) return false;
        if (threads->groups.items[id].number) threads->groups.items[id].name = name;
        threads->groups.items[id].threads += group->threads;
        group->threads = 0;
    }
    return true;
}

static void
merge_node(const merge_t *merge, size_t id)
{
    const rs_node_t *node = &merge->from->tree.nodes.items[id];
    rs_tree_t *tree = &merge->to->tree;
    uint32_t frame = copy_frame(merge, node->frame);
    rs_frame_t named = rs_names_frame_at(&merge->to->names, frame);
    __auto_type place = merge->places[node->parent];

    place.is_listed |= named.line < 0;
    place.node = !place.root || place.is_listed ? rs_tree_child(tree, place.node, frame)
                                                : rs_recording_child(merge->to, place.node, frame);
    if (!place.root && named.kind == RS_FRAME_CODE) place.root = place.node;
    merge->places[id] = place;
    tree->nodes.items[place.node].amount += node->amount;
    rs_trace_count_calls(merge->to, place.root, place.node, frame, node->count);
}

static void
merge_sums(const merge_t *merge, rs_map_t *to, const rs_map_t *from)
{
    RS_MAP_EACH (from, entry) {
        uint64_t *sum = rs_map_slot(to, (uintptr_t)merge->places[entry->first - 1].node + 1, 0);

        if (sum) *sum += entry->value;
    }
}

void
rs_trace_merge(rs_trace_t *target, rs_trace_t *source, rs_group_ids_t *groups)
{
    merge_t merge = {.to = target->recording, .from = source->recording, .groups = groups};
    size_t count = merge.from->tree.nodes.count;

    merge.frames = calloc(rs_pool_count(&merge.from->names.frames), sizeof(*merge.frames));
    merge.places = calloc(count, sizeof(*merge.places));
    if (merge.frames && merge.places && merge_groups(&merge, groups)) {
        for (size_t id = 1; id < count; id++) merge_node(&merge, id);
        merge_sums(&merge, &target->waited, &source->waited);
        merge_sums(&merge, &target->cpu_waited, &source->cpu_waited);
        merge_sums(&merge, &target->suspended, &source->suspended);
        rs_trace_zero_figures(source);
    } else {
        merge.to->losses[RS_LOSS_OUT_OF_MEMORY]++;
    }
    for (int loss = 0; loss < RS_LOSS_COUNT; loss++) merge.to->losses[loss] += merge.from->losses[loss];
    memset(merge.from->losses, 0, sizeof(merge.from->losses));
    merge.to->names.lost_functions += merge.from->names.lost_functions;
    merge.to->names.lost_label_sets += merge.from->names.lost_label_sets;
    merge.from->names.lost_functions = merge.from->names.lost_label_sets = 0;
    free(merge.frames);
    free(merge.places);
}
