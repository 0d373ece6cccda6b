#include "memory/allocation_stacks.h"

#include "recording/paths.h"
#include "vm/allocation.h"
#include "vm/private/stack_copy.h"

/* A frame of the last stack. Most allocations share all but the innermost few with the one before. */
typedef struct {
    rs_vm_frame_t frame; /* as read, with its pc */
    uint32_t node;
    uint32_t payer; /* the node that objects made here count toward; 0 if they are rbsight's own */
} step_t;

typedef enum { PAYER_UNKNOWN, PAYER_ITSELF, PAYER_CALLER, PAYER_NOBODY } payer_t;

static struct {
    rs_recording_t *recording;
    rs_stack_copy_t *copy;
    step_t *steps; /* the first stands for the thread */
    size_t depth;
    VALUE thread;
    RS_VECTOR(uint8_t) payers; /* by frame */
    uint32_t outside_frame, cut_frame, code_class, variables_class;
} paths;

static uint32_t
class_frame(uint32_t function)
{
    return rs_names_frame(&paths.recording->names, (rs_frame_t){.kind = RS_FRAME_CLASS, .subject = function});
}

bool
rs_memory_paths_start(rs_recording_t *recording)
{
    rs_names_t *names = &recording->names;

    paths.recording = recording;
    paths.copy = malloc(sizeof(*paths.copy));
    paths.steps = malloc((RS_MAX_DEPTH + 1) * sizeof(*paths.steps));
    paths.outside_frame = rs_paths_pseudo_frame(recording, "(outside Ruby code)");
    paths.cut_frame = rs_paths_pseudo_frame(recording, "(stack cut)");
    paths.code_class = class_frame(rs_names_pseudo_function(names, "(compiled code)"));
    paths.variables_class = class_frame(rs_names_pseudo_function(names, "(captured variables)"));
    return paths.copy && paths.steps;
}

void
rs_memory_paths_forget(void)
{
    paths.thread = 0;
}

/* Ruby 3.1 compacts in steps, so addresses may have been cached since the marking. */
void
rs_memory_paths_forget_addresses(void)
{
    rs_map_clear(&paths.recording->frame_cache);
    rs_memory_paths_forget();
}

void
rs_memory_paths_free(void)
{
    free(paths.copy);
    free(paths.steps);
    RS_RELEASE(paths.payers);
    memset(&paths, 0, sizeof(paths));
}

/* What a core method makes counts toward the line that called it. Whether such a method has a frame at all depends
 * on the Ruby and on the JIT, and Class#new would lead every report. */
static payer_t
choose_payer(uint32_t frame)
{
    static const char CORE[] = "<internal:";
    const rs_names_t *names = &paths.recording->names;
    const rs_function_t *function = rs_names_function_of(names, frame);

    if (!function) return PAYER_ITSELF;
    if (function->role == RS_ROLE_OWN || function->role == RS_ROLE_THROUGH) return PAYER_NOBODY;
    if (function->role == RS_ROLE_BASE || function->key.kind == RS_FUNCTION_VM) return PAYER_ITSELF;

    bool core = !strncmp(rs_names_text(names, function->key.file), CORE, strlen(CORE));
    return core || function->key.kind == RS_FUNCTION_C ? PAYER_CALLER : PAYER_ITSELF;
}

static uint32_t
payer_at(uint32_t node, const step_t *caller)
{
    uint32_t frame = paths.recording->tree.nodes.items[node].frame;

    if (!RS_RESERVE(paths.payers, frame + 1)) return node;
    while (paths.payers.count <= frame) paths.payers.items[paths.payers.count++] = PAYER_UNKNOWN;
    if (!paths.payers.items[frame]) paths.payers.items[frame] = (uint8_t)choose_payer(frame);

    payer_t payer = paths.payers.items[frame];
    return payer == PAYER_NOBODY ? 0 : payer == PAYER_CALLER ? caller->payer : node;
}

static bool
begin_at_thread(VALUE handle, bool cut)
{
    rs_recording_t *recording = paths.recording;
    const rs_thread_t *thread = rs_threads_register(&recording->threads, handle);
    uint32_t root = thread ? rs_recording_thread_root(recording, thread) : 0;

    if (root && cut) root = rs_recording_child(recording, root, paths.cut_frame);
    recording->losses[RS_LOSS_OUT_OF_MEMORY] += !root;
    paths.steps[0] = (step_t){.node = root, .payer = root};
    paths.depth = 0;
    paths.thread = root && !cut ? handle : 0;
    return root;
}

static bool
is_same_frame(const rs_vm_frame_t *one, const rs_vm_frame_t *other)
{
    return one->position == other->position && one->iseq == other->iseq && one->method == other->method;
}

static uint32_t
find_payer(rb_trace_arg_t *event)
{
    rs_stack_copy_t *copy = paths.copy;
    VALUE thread = rb_thread_current();
    size_t depth = 0;

    rs_allocation_copy_stack(event, copy);
    if ((thread != paths.thread || copy->cut) && !begin_at_thread(thread, copy->cut)) return 0;

    size_t most = copy->count < paths.depth ? copy->count : paths.depth;
    while (depth < most && is_same_frame(&copy->frames[depth], &paths.steps[depth + 1].frame)) depth++;
    if (depth < copy->count) paths.depth = copy->count;
    for (; depth < copy->count; depth++) {
        const step_t *caller = &paths.steps[depth];
        rs_vm_frame_t placed = copy->frames[depth];

        rs_vm_place_frame(&placed);

        uint32_t node = rs_paths_descend(paths.recording, caller->node, &placed);
        paths.steps[depth + 1] = (step_t){copy->frames[depth], node, payer_at(node, caller)};
    }

    uint32_t payer = paths.steps[depth].payer;
    size_t inherited = 0;
    while (inherited < depth && rs_vm_is_label_frame(&copy->frames[inherited])) inherited++;
    return payer && payer == paths.steps[inherited].node
               ? rs_recording_child(paths.recording, payer, paths.outside_frame)
               : payer;
}

static uint32_t
frame_of_class(VALUE klass)
{
    enum { CLASS_KEY = 2 }; /* apart from the keys of recording/paths.c */
    rs_recording_t *recording = paths.recording;
    const uint64_t *cached = rs_map_find(&recording->frame_cache, klass, CLASS_KEY);

    if (cached) return (uint32_t)*cached;

    uint32_t frame = class_frame(rs_names_class(&recording->names, rb_class_real(klass)));
    rs_recording_cache(recording, klass, CLASS_KEY, frame, klass, 0);
    return frame;
}

uint32_t
rs_memory_paths_count(rb_trace_arg_t *event, VALUE object)
{
    rs_recording_t *recording = paths.recording;
    VALUE klass = 0;
    rs_allocated_t kind = rs_allocation_classify(object, &klass);
    uint32_t payer = kind == RS_ALLOCATED_INTERNAL ? 0 : find_payer(event);

    if (!payer) return 0;

    uint32_t frame = kind == RS_ALLOCATED_OBJECT ? frame_of_class(klass)
                     : kind == RS_ALLOCATED_CODE ? paths.code_class
                                                 : paths.variables_class;
    uint32_t node = rs_tree_child(&recording->tree, payer, frame);
    rs_node_t *nodes = recording->tree.nodes.items;

    recording->losses[RS_LOSS_OUT_OF_MEMORY] += !node;
    if (!node || kind != RS_ALLOCATED_OBJECT) return node;
    nodes[node].count++;
    recording->losses[RS_LOSS_TRUNCATED_OBJECTS] += nodes[payer].frame == RS_TRUNCATED;
    recording->losses[RS_LOSS_CUT_OBJECTS] += paths.copy->cut;
    return node;
}
