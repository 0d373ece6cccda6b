#include "memory/heap_graph.h"

#include "vm/modules.h"
#include "vm/private/heap.h"
#include "vm/private/scheduler.h"

/* No slot is smaller than five words. */
enum { REGION_SIZE = 1 << 16, SLOT_SIZE = 5 * sizeof(VALUE), REGION_SLOTS = REGION_SIZE / SLOT_SIZE + 1 };

static const char *const WORDS[RS_REFERENCE_KINDS][2] = {
    [RS_REFERENCE_UNNAMED] = {"", ""},
    [RS_REFERENCE_CONSTANT] = {"::", ""},
    [RS_REFERENCE_VARIABLE] = {"", ""},
    [RS_REFERENCE_FIBER_LOCAL] = {"Thread.current[:", "]"},
    [RS_REFERENCE_THREAD_VARIABLE] = {"thread variable :", ""},
    [RS_REFERENCE_FIBER_STORAGE] = {"Fiber[:", "]"},
    [RS_REFERENCE_SELF] = {"self", ""},
    [RS_REFERENCE_STACK] = {"stack", ""},
    [RS_REFERENCE_ELEMENT] = {"Array element", ""},
    [RS_REFERENCE_KEY] = {"Hash key", ""},
    [RS_REFERENCE_VALUE] = {"Hash value", ""},
    [RS_REFERENCE_VM] = {"the VM", ""},
};

typedef struct {
    rs_heap_graph_t *heap;
    rs_names_t *names;
    size_t max_objects;
    bool reads_vm, failed;
    rs_map_t words, types; /* by kind and ID, and by class or block */
    rs_reference_visitor_t named;
    rs_address_set_t gc_roots, threads;
    RS_VECTOR(VALUE) cached; /* by inline caches, which count only if nothing else holds them */
    uint32_t last_root;      /* of the first ones: an edge to those changes no dominator */

    /* Of the object whose references are being listed; 0 for the roots. */
    uint32_t source, first_new;
    rs_reference_kind_t other_kind;
} walk_t;

uint32_t
rs_heap_graph_find(const rs_heap_graph_t *heap, VALUE object)
{
    const uint64_t *end = rs_map_find(&heap->regions, object / REGION_SIZE + 1, 0);

    return end && *end ? heap->nodes.items[*end - REGION_SLOTS + object % REGION_SIZE / SLOT_SIZE] : 0;
}

static bool
add_to_index(rs_heap_graph_t *heap, VALUE object, uint32_t node)
{
    uint64_t *end = rs_map_slot(&heap->regions, object / REGION_SIZE + 1, 0);

    if (!end || (!*end && !RS_RESERVE(heap->nodes, heap->nodes.count + REGION_SLOTS))) return false;
    if (!*end) {
        memset(heap->nodes.items + heap->nodes.count, 0, REGION_SLOTS * sizeof(uint32_t));
        *end = heap->nodes.count += REGION_SLOTS;
    }
    heap->nodes.items[*end - REGION_SLOTS + object % REGION_SIZE / SLOT_SIZE] = node;
    return true;
}

static uint32_t
words_of(walk_t *walk, rs_reference_kind_t kind, ID name)
{
    uint64_t *known = rs_map_slot(&walk->words, kind + 1, name);

    if (known && !*known) {
        rs_buffer_add_text(&walk->names->scratch, WORDS[kind][0]);
        if (name) rs_vm_add_id(&walk->names->scratch, name);
        rs_buffer_add_text(&walk->names->scratch, WORDS[kind][1]);
        *known = (uint64_t)rs_names_take_scratch(walk->names) + 1;
    }
    return known ? (uint32_t)*known - 1 : 0;
}

static bool
is_hidden(VALUE object)
{
    return BUILTIN_TYPE(object) == T_IMEMO || BUILTIN_TYPE(object) == T_ICLASS || !RBASIC(object)->klass ||
           rs_vm_is_singleton(object);
}

static uint32_t
type_of(walk_t *walk, VALUE object)
{
    VALUE block = walk->reads_vm ? rs_vm_block_of(object) : 0;
    /* Another Ractor may have been stopped while it builds a class, whose own class then has no superclass yet. */
    VALUE klass = is_hidden(object)                 ? Qnil
                  : BUILTIN_TYPE(object) == T_CLASS ? rb_cClass
                                                    : rb_class_real(RBASIC(object)->klass);
    uint64_t *known = rs_map_slot(&walk->types, block ? block : klass | 1, 0);

    if (known && !*known) {
        rs_object_type_t type = {0};
        rs_code_t code;

        if (RTEST(klass)) rs_vm_add_module_name(&walk->names->scratch, klass);
        type.class_name = rs_names_take_scratch(walk->names);
        if (block && rs_vm_describe(&(rs_vm_frame_t){.iseq = block}, &code)) {
            type.file = rs_names_ruby_string(walk->names, code.path);
            type.line = code.line;
        }
        *known = (uint64_t)rs_pool_intern(&walk->heap->types, &type, sizeof(type)) + 1;
    }
    walk->failed |= !known || *known > UINT32_MAX;
    return known ? (uint32_t)*known - 1 : 0;
}

/* What Ruby hides belongs to whatever refers to it, and so do the contents that a string shares with another. Nested
 * Arrays and Hashes are not taken for a linked list. */
static uint32_t
row_of(walk_t *walk, VALUE object, rs_reference_kind_t kind, uint32_t name)
{
    uint32_t parent = walk->heap->rows.items[walk->source] & ~RS_HIDDEN_OBJECT;
    bool is_contents = walk->source && BUILTIN_TYPE(walk->heap->objects.items[walk->source]) == T_STRING &&
                       BUILTIN_TYPE(object) == T_STRING;
    bool is_nested = (BUILTIN_TYPE(object) == T_ARRAY || BUILTIN_TYPE(object) == T_HASH) &&
                     (kind == RS_REFERENCE_ELEMENT || kind == RS_REFERENCE_VALUE);

    if (walk->source && (is_contents || is_hidden(object))) return parent | RS_HIDDEN_OBJECT;
    return rs_holder_tree_child(&walk->heap->tree, parent, name, type_of(walk, object), !is_nested);
}

static void
add_edge(walk_t *walk, uint32_t target)
{
    rs_graph_t *graph = &walk->heap->graph;

    walk->failed |= walk->source ? !RS_APPEND(graph->targets, target) : !RS_APPEND(graph->roots, target);
}

static void
add_object(walk_t *walk, VALUE object, rs_reference_kind_t kind, uint32_t name)
{
    rs_heap_graph_t *heap = walk->heap;
    uint32_t node = (uint32_t)heap->objects.count;

    heap->is_cut |= node > walk->max_objects || heap->graph.targets.count >= INT32_MAX;
    if (heap->is_cut || walk->failed) return;
    /* A thread's turn comes as a root. */
    if (walk->source && BUILTIN_TYPE(object) == T_DATA && rs_address_set_has(&walk->threads, object)) return;

    uint32_t row = row_of(walk, object, kind, name);
    walk->failed |=
        !RS_APPEND(heap->objects, object) || !RS_APPEND(heap->rows, row) || !add_to_index(heap, object, node);
    add_edge(walk, node);
}

/* A named reference is among the object's others too, or those of a hidden one under it, so it only adds a name. */
static void
visit_named(VALUE target, rs_reference_kind_t kind, ID name, void *data)
{
    walk_t *walk = data;

    if (!RB_SPECIAL_CONST_P(target) && !rs_heap_graph_find(walk->heap, target))
        add_object(walk, target, kind, words_of(walk, kind, name));
}

static void
visit_other(VALUE target, void *data)
{
    walk_t *walk = data;
    uint32_t node = rs_heap_graph_find(walk->heap, target);

    if (!node) {
        add_object(walk, target, walk->other_kind, words_of(walk, walk->other_kind, 0));
    } else if (node > walk->last_root && (node < walk->first_new || !walk->source) && !walk->heap->is_cut) {
        add_edge(walk, node);
    }
}

static void
put_off(VALUE target, void *data)
{
    walk_t *walk = data;

    if (!rs_heap_graph_find(walk->heap, target)) walk->failed |= !RS_APPEND(walk->cached, target);
}

static void
walk_on(walk_t *walk)
{
    rs_heap_graph_t *heap = walk->heap;

    while (!walk->failed && heap->graph.first_edge.count <= heap->objects.count) {
        VALUE object = heap->objects.items[walk->source = rs_graph_size(&heap->graph)];

        walk->first_new = (uint32_t)heap->objects.count;
        if (walk->reads_vm && BUILTIN_TYPE(object) == T_IMEMO && rs_vm_is_inline_cache(object)) {
            rs_heap_each_reference(object, put_off, walk);
        } else {
            walk->other_kind = rs_vm_kind_of_other_references(object);
            rs_vm_each_named_reference(object, &walk->named);
            rs_heap_each_reference(object, visit_other, walk);
        }
        walk->failed |= !RS_APPEND(heap->graph.first_edge, (uint32_t)heap->graph.targets.count);
    }
    walk->source = 0;
}

/* A class that no constant holds any more, as after reloading, is no root: something keeps it alive. */
static void
visit_if_module(VALUE target, rs_reference_kind_t kind, ID name, void *data)
{
    walk_t *walk = data;

    if (!rs_vm_is_module(target) || rs_heap_graph_find(walk->heap, target)) return;
    rs_vm_add_module_name(&walk->names->scratch, target);
    add_object(walk, target, kind, rs_names_take_scratch(walk->names));
}

/* Some globals make their values when they are asked. */
static void
visit_global(VALUE target, rs_reference_kind_t kind, ID name, void *data)
{
    walk_t *walk = data;

    if (!RB_SPECIAL_CONST_P(target) && rs_address_set_has(&walk->gc_roots, target))
        visit_named(target, kind, name, walk);
}

static void
note_root(VALUE object, void *data)
{
    walk_t *walk = data;

    rs_address_set_add(&walk->gc_roots, object);
}

static void
note_thread(VALUE thread, void *data)
{
    walk_t *walk = data;

    rs_address_set_add(&walk->threads, thread);
}

static void
visit_thread(VALUE thread, void *walk)
{
    visit_named(thread, RS_REFERENCE_UNNAMED, 0, walk);
}

static void
walk_from_roots(walk_t *walk)
{
    rs_heap_graph_t *heap = walk->heap;

    visit_if_module(rb_cObject, RS_REFERENCE_CONSTANT, 0, walk);
    for (size_t i = 1; i < heap->objects.count; i++)
        rs_vm_each_constant(heap->objects.items[i], &(rs_reference_visitor_t){visit_if_module, walk});
    rs_heap_each_root(note_root, walk);
    rs_vm_each_global(&(rs_reference_visitor_t){visit_global, walk});
    if (walk->reads_vm) rs_vm_each_thread(note_thread, walk);
    walk->last_root = (uint32_t)heap->objects.count - 1;
    walk_on(walk);
    if (walk->reads_vm) rs_vm_each_thread(visit_thread, walk);
    walk_on(walk);
    walk->other_kind = RS_REFERENCE_VM;
    rs_heap_each_root(visit_other, walk);
    for (walk_on(walk); walk->cached.count && !walk->failed; walk_on(walk))
        visit_named(walk->cached.items[--walk->cached.count], RS_REFERENCE_VM, 0, walk);
}

bool
rs_heap_graph_build(rs_heap_graph_t *heap, rs_names_t *names, size_t max_objects)
{
    walk_t walk = {.heap = heap, .names = names, .max_objects = max_objects, .named = {visit_named, &walk}};

    *heap = (rs_heap_graph_t){0};
    walk.reads_vm = rs_vm_can_read(RS_VM_FRAMES) && rs_vm_can_read(RS_VM_SCHEDULER);
    walk.failed = !rs_holder_tree_init(&heap->tree) || !RS_APPEND(heap->objects, 0) || !RS_APPEND(heap->rows, 0) ||
                  !RS_APPEND(heap->graph.first_edge, 0) || !RS_APPEND(heap->graph.first_edge, 0);
    if (!walk.failed) walk_from_roots(&walk);
    rs_map_free(&walk.words);
    rs_map_free(&walk.types);
    rs_address_set_free(&walk.gc_roots);
    rs_address_set_free(&walk.threads);
    RS_RELEASE(walk.cached);
    return !walk.failed;
}

void
rs_heap_graph_drop_index(rs_heap_graph_t *heap)
{
    rs_map_free(&heap->regions);
    RS_RELEASE(heap->nodes);
}

void
rs_heap_graph_drop_objects(rs_heap_graph_t *heap)
{
    rs_heap_graph_drop_index(heap);
    rs_graph_free(&heap->graph);
    RS_RELEASE(heap->objects);
    RS_RELEASE(heap->rows);
}

void
rs_heap_graph_free(rs_heap_graph_t *heap)
{
    rs_heap_graph_drop_objects(heap);
    rs_holder_tree_free(&heap->tree);
    rs_pool_free(&heap->types);
}
