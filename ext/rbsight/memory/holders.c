#include "memory/holders.h"

#include "recording/serialize.h"
#include "vm/private/heap.h"

enum { MAX_OBJECTS = 50000000, MAX_ROWS = 8000, MAX_ORIGINS = 20000 };
/* A container of this size is measured against its size at the start, whether or not it was counted. */
enum { LARGE_SIZE = 4 * RS_HEAP_LARGE_SIZE };

typedef struct {
    rs_holders_t *holders;
    rs_address_set_t reachable;
    uint32_t *allocators; /* by node of the graph: the node of the recording's tree, or 0 */
    rs_map_t older_sizes; /* by object, and by the contents that one has come to share */
    rs_map_t origins;
} pass_t;

static bool
was_reached(VALUE object, void *data)
{
    const pass_t *pass = data;
    const rs_holders_t *holders = pass->holders;

    if (!rs_address_set_has(&pass->reachable, object)) return false;

    size_t size = rs_is_container(object) && holders->objects->track_older ? rs_heap_size_of(object) : 0;
    if (size >= RS_HEAP_LARGE_SIZE) holders->objects->track_older(holders->objects_state, object, size);
    return true;
}

void
rs_holders_note_start(rs_holders_t *holders)
{
    bool was_enabled = !RTEST(rb_gc_disable());
    pass_t pass = {.holders = holders};

    holders->at_start = rs_process_size_begin();
    if (rs_heap_find_reachable(&pass.reachable)) rs_process_size_add_heap(&holders->at_start, was_reached, &pass);
    rs_address_set_free(&pass.reachable);
    if (was_enabled) rb_gc_enable();
}

static bool
is_in_graph(VALUE object, void *heap)
{
    return rs_heap_graph_find(heap, object);
}

static void
note_tracked(VALUE object, uint32_t allocator, uint64_t older_size, void *data)
{
    pass_t *pass = data;
    uint32_t node = rs_heap_graph_find(&pass->holders->heap, object);

    if (node) pass->allocators[node] = allocator ? allocator : pass->allocators[node];
    if (!node || !older_size) return;

    uintptr_t contents = rs_heap_size_of(object) < RS_HEAP_LARGE_SIZE ? rs_heap_large_contents(object) : 0;
    uint64_t *slot = rs_map_slot(&pass->older_sizes, contents ? contents : object, 0);
    if (slot) *slot = older_size;
}

static uint64_t
growth_of_container(const pass_t *pass, VALUE object, uint64_t size)
{
    const uint64_t *older = rs_map_find(&pass->older_sizes, object, 0);
    uintptr_t contents = older ? 0 : rs_heap_large_contents(object);

    if (contents) older = rs_map_find(&pass->older_sizes, contents, 0);
    return !older ? size : size > *older ? size - *older : 0;
}

static rs_holding_t
measure_object(uint32_t node, void *data)
{
    pass_t *pass = data;
    const rs_holders_t *holders = pass->holders;
    VALUE object = holders->heap.objects.items[node];
    uint32_t row = holders->heap.rows.items[node], allocator = pass->allocators[node];
    rs_holding_t own = {.bytes = rs_heap_size_of(object), .objects = !(row & RS_HIDDEN_OBJECT)};
    uint64_t made = allocator ? own.bytes * holders->recording->options.every : 0;
    bool is_measured = own.bytes >= LARGE_SIZE && rs_is_container(object) && holders->objects->track_older &&
                       holders->at_start.is_known;
    uint64_t *origin = made ? rs_map_slot(&pass->origins, allocator, row & ~RS_HIDDEN_OBJECT) : NULL;

    own.grown_bytes = is_measured ? growth_of_container(pass, object, own.bytes) : made;
    if (origin) *origin += made;
    return own;
}

static int
by_bytes(const void *one, const void *other)
{
    const rs_holder_origin_t *a = one, *b = other;

    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static void
keep_largest_origins(rs_holders_t *holders, const rs_map_t *origins, const uint32_t *places)
{
    rs_map_t moved = {0};

    RS_MAP_EACH (origins, entry) {
        uint64_t *sum = places[entry->second] ? rs_map_slot(&moved, entry->first, places[entry->second]) : NULL;

        if (sum) *sum += entry->value;
    }
    RS_MAP_EACH (&moved, entry)
        (void)RS_APPEND(holders->origins,
                        (rs_holder_origin_t){(uint32_t)entry->second, (uint32_t)entry->first, entry->value});
    rs_map_free(&moved);
    if (holders->origins.count <= MAX_ORIGINS) return;
    qsort(holders->origins.items, holders->origins.count, sizeof(rs_holder_origin_t), by_bytes);
    holders->origins.count = MAX_ORIGINS;
}

static bool
add_up(rs_holders_t *holders, pass_t *pass)
{
    rs_heap_graph_t *heap = &holders->heap;

    if (!(pass->allocators = calloc(heap->objects.count, sizeof(uint32_t)))) return false;
    if (!heap->is_cut) rs_process_size_add_heap(&holders->at_end, is_in_graph, heap);
    holders->objects->each_tracked(holders->objects_state, note_tracked, pass);
    rs_heap_graph_drop_index(heap);
    if (!rs_holder_tree_add_up(&heap->tree, &heap->graph, heap->rows.items, measure_object, pass)) return false;

    uint32_t *places = rs_holder_tree_prune(&heap->tree, MAX_ROWS);
    if (!places) return false;
    keep_largest_origins(holders, &pass->origins, places);
    free(places);
    return true;
}

rs_reachable_t
rs_holders_walk(rs_holders_t *holders)
{
    rs_holders_clear(holders);
    holders->at_end = rs_process_size_begin();
    if (!rs_heap_graph_build(&holders->heap, &holders->recording->names, MAX_OBJECTS)) rs_holders_clear(holders);

    bool is_whole = holders->heap.objects.count && !holders->heap.is_cut;
    return (rs_reachable_t){is_whole ? is_in_graph : NULL, &holders->heap};
}

void
rs_holders_add_up(rs_holders_t *holders)
{
    uint64_t *losses = holders->recording->losses;
    pass_t pass = {.holders = holders};

    if (!holders->heap.objects.count || !add_up(holders, &pass)) {
        losses[RS_LOSS_OUT_OF_MEMORY]++;
        rs_holders_clear(holders);
    }
    losses[RS_LOSS_HOLDERS_CUT] = holders->heap.is_cut ? holders->heap.objects.count - 1 : 0;
    rs_heap_graph_drop_objects(&holders->heap);
    free(pass.allocators);
    rs_map_free(&pass.older_sizes);
    rs_map_free(&pass.origins);
}

static void
write_row(const rs_holders_t *holders, const rs_holder_t *row, rs_buffer_t *doc)
{
    const rs_names_t *names = &holders->recording->names;
    const rs_object_type_t *type = rs_pool_at(&holders->heap.types, row->type);

    rs_doc_tag(doc, RS_DOC_MAP);
    rs_doc_put_integer(doc, "process", 0);
    rs_doc_put_integer(doc, "parent", row->parent);
    rs_names_put(names, doc, "name", row->name);
    rs_names_put(names, doc, "class_name", type->class_name);
    if (type->file) rs_names_put(names, doc, "file", type->file);
    if (type->file) rs_doc_put_integer(doc, "line", type->line);
    if (row->repeats) rs_doc_put_flag(doc, "repeats", true);
    rs_doc_put_integer(doc, "objects", (int64_t)row->own.objects);
    rs_doc_put_integer(doc, "bytes", (int64_t)row->own.bytes);
    rs_doc_put_integer(doc, "retained_bytes", (int64_t)row->retained.bytes);
    rs_doc_put_integer(doc, "retained_objects", (int64_t)row->retained.objects);
    rs_doc_put_integer(doc, "grown_bytes", (int64_t)row->retained.grown_bytes);
    rs_doc_put_integer(doc, "dominator", row->dominator);
    rs_doc_put_integer(doc, "other_holder", row->other_holder);
    rs_doc_tag(doc, RS_DOC_END);
}

void
rs_holders_write(const rs_holders_t *holders, rs_export_t *export, rs_buffer_t *doc)
{
    if (!holders->heap.tree.rows.count) return;
    rs_doc_open(doc, "holders", RS_DOC_LIST);
    for (size_t i = 1; i < holders->heap.tree.rows.count; i++)
        write_row(holders, &holders->heap.tree.rows.items[i], doc);
    rs_doc_tag(doc, RS_DOC_END);
    rs_doc_open(doc, "holder_origins", RS_DOC_LIST);
    for (size_t i = 0; i < holders->origins.count; i++) {
        const rs_holder_origin_t *origin = &holders->origins.items[i];

        if (rs_export_stack(export, origin->node) < 0) continue;
        rs_doc_tag(doc, RS_DOC_MAP);
        rs_doc_put_integer(doc, "process", 0);
        rs_doc_put_integer(doc, "holder", origin->row);
        rs_doc_put_integer(doc, "stack", rs_export_stack(export, origin->node));
        rs_doc_put_integer(doc, "context", rs_export_context(export, origin->node));
        rs_doc_put_integer(doc, "bytes", (int64_t)origin->bytes);
        rs_doc_tag(doc, RS_DOC_END);
    }
    rs_doc_tag(doc, RS_DOC_END);
}

void
rs_holders_clear(rs_holders_t *holders)
{
    rs_heap_graph_free(&holders->heap);
    RS_RELEASE(holders->origins);
    holders->at_end.is_known = holders->heap.is_cut = false;
}
