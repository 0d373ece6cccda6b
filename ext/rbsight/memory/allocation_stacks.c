#include "memory/allocation_stacks.h"

#include "recording/paths.h"
#include "vm/allocation.h"

typedef enum { ATTRIBUTION_UNKNOWN, ATTRIBUTE_TO_ITSELF, ATTRIBUTE_TO_CALLER, ATTRIBUTE_TO_NOBODY } attribution_t;

static uint32_t
class_frame(rs_allocation_stacks_t *stacks, uint32_t function)
{
    return rs_names_frame(&stacks->recording->names, (rs_frame_t){.kind = RS_FRAME_CLASS, .subject = function});
}

bool
rs_allocation_stacks_start(rs_allocation_stacks_t *stacks, rs_recording_t *recording)
{
    rs_names_t *names = &recording->names;

    stacks->recording = recording;
    stacks->copy = malloc(sizeof(*stacks->copy));
    stacks->steps = malloc((RS_MAX_DEPTH + 1) * sizeof(*stacks->steps));
    stacks->outside_frame = rs_paths_pseudo_frame(recording, "(outside Ruby code)");
    stacks->cut_frame = rs_paths_pseudo_frame(recording, "(stack cut)");
    stacks->code_class = class_frame(stacks, rs_names_pseudo_function(names, "(compiled code)"));
    stacks->variables_class = class_frame(stacks, rs_names_pseudo_function(names, "(captured variables)"));
    return stacks->copy && stacks->steps;
}

void
rs_allocation_stacks_drop_last(rs_allocation_stacks_t *stacks)
{
    stacks->thread = 0;
}

/* Ruby 3.1 compacts in steps, so addresses may have been cached since the marking. */
void
rs_allocation_stacks_drop_addresses(rs_allocation_stacks_t *stacks)
{
    rs_map_clear(&stacks->recording->frame_cache);
    rs_allocation_stacks_drop_last(stacks);
}

void
rs_allocation_stacks_free(rs_allocation_stacks_t *stacks)
{
    free(stacks->copy);
    free(stacks->steps);
    RS_RELEASE(stacks->attributions);
}

/* What a core method makes counts toward the line that called it. Whether such a method has a frame at all depends
 * on the Ruby and on the JIT, and Class#new would lead every report. */
static attribution_t
choose_attribution(rs_allocation_stacks_t *stacks, uint32_t frame)
{
    static const char CORE[] = "<internal:";
    const rs_names_t *names = &stacks->recording->names;
    const rs_function_t *function = rs_names_function_of(names, frame);

    if (!function) return ATTRIBUTE_TO_ITSELF;
    if (function->visibility == RS_HIDDEN_WITH_CALLEES || function->visibility == RS_HIDDEN_ALONE)
        return ATTRIBUTE_TO_NOBODY;
    if (function->visibility == RS_HIDDEN_WITH_CALLERS || function->key.kind == RS_FUNCTION_VM)
        return ATTRIBUTE_TO_ITSELF;

    bool core = !strncmp(rs_names_text(names, function->key.file), CORE, strlen(CORE));
    return core || function->key.kind == RS_FUNCTION_C ? ATTRIBUTE_TO_CALLER : ATTRIBUTE_TO_ITSELF;
}

static uint32_t
attributed_node_at(rs_allocation_stacks_t *stacks, uint32_t node, const rs_allocation_step_t *caller)
{
    uint32_t frame = stacks->recording->tree.nodes.items[node].frame;

    if (!RS_RESERVE(stacks->attributions, frame + 1)) return node;
    while (stacks->attributions.count <= frame)
        stacks->attributions.items[stacks->attributions.count++] = ATTRIBUTION_UNKNOWN;
    if (!stacks->attributions.items[frame])
        stacks->attributions.items[frame] = (uint8_t)choose_attribution(stacks, frame);

    attribution_t attribution = stacks->attributions.items[frame];
    return attribution == ATTRIBUTE_TO_NOBODY ? 0 : attribution == ATTRIBUTE_TO_CALLER ? caller->attributed_node : node;
}

static bool
begin_at_thread(rs_allocation_stacks_t *stacks, VALUE handle, bool cut)
{
    rs_recording_t *recording = stacks->recording;
    const rs_thread_t *thread = rs_threads_register(&recording->threads, handle);
    uint32_t root = thread ? rs_recording_thread_root(recording, thread) : 0;

    if (root && cut) root = rs_recording_child(recording, root, stacks->cut_frame);
    recording->losses[RS_LOSS_OUT_OF_MEMORY] += !root;
    stacks->steps[0] = (rs_allocation_step_t){.node = root, .attributed_node = root};
    stacks->depth = 0;
    stacks->thread = root && !cut ? handle : 0;
    return root;
}

static bool
is_same_frame(const rs_vm_frame_t *one, const rs_vm_frame_t *other)
{
    return one->position == other->position && one->iseq == other->iseq && one->method == other->method;
}

static uint32_t
find_attributed_node(rs_allocation_stacks_t *stacks, rb_trace_arg_t *event)
{
    rs_stack_copy_t *copy = stacks->copy;
    VALUE thread = rb_thread_current();
    size_t depth = 0;

    rs_allocation_copy_stack(event, copy);
    if ((thread != stacks->thread || copy->cut) && !begin_at_thread(stacks, thread, copy->cut)) return 0;

    size_t most = copy->count < stacks->depth ? copy->count : stacks->depth;
    while (depth < most && is_same_frame(&copy->frames[depth], &stacks->steps[depth + 1].frame)) depth++;
    if (depth < copy->count) stacks->depth = copy->count;
    for (; depth < copy->count; depth++) {
        const rs_allocation_step_t *caller = &stacks->steps[depth];
        rs_vm_frame_t placed = copy->frames[depth];

        rs_vm_place_frame(&placed);

        uint32_t node = rs_paths_descend(stacks->recording, caller->node, &placed);
        stacks->steps[depth + 1] =
            (rs_allocation_step_t){copy->frames[depth], node, attributed_node_at(stacks, node, caller)};
    }

    uint32_t attributed_node = stacks->steps[depth].attributed_node;
    size_t inherited = 0;
    while (inherited < depth && rs_vm_is_label_frame(&copy->frames[inherited])) inherited++;
    return attributed_node && attributed_node == stacks->steps[inherited].node
               ? rs_recording_child(stacks->recording, attributed_node, stacks->outside_frame)
               : attributed_node;
}

static uint32_t
frame_of_class(rs_allocation_stacks_t *stacks, VALUE klass)
{
    enum { CLASS_KEY = 2 }; /* apart from the keys of recording/paths.c */
    rs_recording_t *recording = stacks->recording;
    const uint64_t *cached = rs_map_find(&recording->frame_cache, klass, CLASS_KEY);

    if (cached) return (uint32_t)*cached;

    uint32_t frame = class_frame(stacks, rs_names_class(&recording->names, rb_class_real(klass)));
    rs_recording_cache(recording, klass, CLASS_KEY, frame, klass, 0);
    return frame;
}

uint32_t
rs_allocation_stacks_count(rs_allocation_stacks_t *stacks, rb_trace_arg_t *event, VALUE object)
{
    rs_recording_t *recording = stacks->recording;
    VALUE klass = 0;
    rs_allocated_t kind = rs_allocation_classify(object, &klass);
    uint32_t attributed_node = kind == RS_ALLOCATED_INTERNAL ? 0 : find_attributed_node(stacks, event);

    if (!attributed_node) return 0;

    uint32_t frame = kind == RS_ALLOCATED_OBJECT ? frame_of_class(stacks, klass)
                     : kind == RS_ALLOCATED_CODE ? stacks->code_class
                                                 : stacks->variables_class;
    uint32_t node = rs_tree_child(&recording->tree, attributed_node, frame);
    rs_node_t *nodes = recording->tree.nodes.items;

    recording->losses[RS_LOSS_OUT_OF_MEMORY] += !node;
    if (!node || kind != RS_ALLOCATED_OBJECT) return node;
    nodes[node].count++;
    recording->losses[RS_LOSS_TRUNCATED_OBJECTS] += nodes[attributed_node].frame == RS_TRUNCATED;
    recording->losses[RS_LOSS_CUT_OBJECTS] += stacks->copy->cut;
    return node;
}
