#include "tables/holder_tree.h"

enum { MAX_ROWS = 250000, MAX_DEPTH = 64, DEPTH_FROM_WHICH_ALL_REPEATS = 24 };

bool
rs_holder_tree_init(rs_holder_tree_t *tree)
{
    *tree = (rs_holder_tree_t){0};
    return RS_APPEND(tree->rows, (rs_holder_t){0});
}

static uint32_t
find_or_add(rs_holder_tree_t *tree, uint32_t parent, uint32_t name, uint32_t type, bool may_repeat)
{
    uint32_t depth = tree->rows.items[parent].depth + 1;

    for (uint32_t at = parent; at && (may_repeat || depth >= DEPTH_FROM_WHICH_ALL_REPEATS);) {
        rs_holder_t *row = &tree->rows.items[at];

        if (row->name == name && row->type == type) {
            row->repeats = true;
            return at;
        }
        at = row->parent;
    }
    if (depth > MAX_DEPTH || (parent && tree->rows.count >= MAX_ROWS)) return parent;
    if (!RS_APPEND(tree->rows, (rs_holder_t){.parent = parent, .depth = depth, .name = name, .type = type}))
        return parent;
    return (uint32_t)tree->rows.count - 1;
}

uint32_t
rs_holder_tree_child(rs_holder_tree_t *tree, uint32_t parent, uint32_t name, uint32_t type, bool may_repeat)
{
    uintptr_t first = ((uint64_t)name << 32) + parent + 1;
    const uint64_t *known = rs_map_find(&tree->children, first, type);

    if (known) return (uint32_t)*known;

    uint32_t row = find_or_add(tree, parent, name, type, may_repeat);
    uint64_t *slot = tree->children.count < 2 * (size_t)MAX_ROWS ? rs_map_slot(&tree->children, first, type) : NULL;
    if (slot) *slot = row;
    return row;
}

static void
add(rs_holding_t *sum, rs_holding_t more)
{
    sum->bytes += more.bytes;
    sum->objects += more.objects;
    sum->grown_bytes += more.grown_bytes;
}

/* Boyer and Moore's majority vote, by bytes. */
static void
vote(rs_holder_t *row, uint32_t dominator, uint64_t bytes)
{
    if (dominator == row->dominator) {
        row->votes += bytes;
    } else if (bytes <= row->votes) {
        row->votes -= bytes;
    } else {
        row->votes = bytes - row->votes;
        row->dominator = dominator;
    }
}

/* All that the walk has met since it entered an object is what that object dominates. */
static void
leave(rs_holder_t *row, rs_holding_t met, uint32_t dominator)
{
    rs_holding_t retained = {met.bytes - row->before.bytes, met.objects - row->before.objects,
                             met.grown_bytes - row->before.grown_bytes};

    row->outermost = 0;
    add(&row->retained, retained);
    vote(row, dominator, retained.bytes);
}

static bool
is_under(const rs_holder_tree_t *tree, uint32_t row, uint32_t ancestor)
{
    while (row > ancestor) row = tree->rows.items[row].parent;
    return row == ancestor;
}

static void
find_other_holders(rs_holder_tree_t *tree, const rs_graph_t *graph, const uint32_t *rows)
{
    for (uint32_t node = 1, count; node < rs_graph_size(graph); node++) {
        const uint32_t *targets = rs_graph_edges(graph, node, &count);
        uint32_t from = rows[node] & ~RS_HIDDEN_OBJECT;

        for (uint32_t i = 0; i < count; i++) {
            uint32_t to = rows[targets[i]];
            rs_holder_t *row = to & RS_HIDDEN_OBJECT ? NULL : &tree->rows.items[to];

            if (row && !row->other_holder && row->dominator != row->parent && from != row->parent &&
                !is_under(tree, from, to))
                row->other_holder = from;
        }
    }
}

bool
rs_holder_tree_add_up(rs_holder_tree_t *tree, const rs_graph_t *graph, const uint32_t *rows,
                      rs_holding_t (*measure)(uint32_t node, void *data), void *data)
{
    uint32_t count = rs_graph_size(graph), *dominators = rs_dominators(graph);
    uint32_t *first_child = calloc(count, sizeof(uint32_t)), *sibling = calloc(count, sizeof(uint32_t));
    bool has_room = dominators && first_child && sibling;
    rs_holding_t met = {0};

    for (uint32_t node = count - 1; has_room && node; node--) {
        sibling[node] = first_child[dominators[node]];
        first_child[dominators[node]] = node;
    }
    for (uint32_t node = has_room ? first_child[0] : 0; node;) {
        rs_holder_t *row = &tree->rows.items[rows[node] & ~RS_HIDDEN_OBJECT];
        rs_holding_t own = measure(node, data);
        uint32_t next = first_child[node];

        if (!row->outermost && !(rows[node] & RS_HIDDEN_OBJECT)) {
            row->outermost = node;
            row->before = met;
        }
        add(&row->own, own);
        add(&met, own);
        for (; !next && node; node = dominators[node]) {
            row = &tree->rows.items[rows[node] & ~RS_HIDDEN_OBJECT];
            if (row->outermost == node) leave(row, met, rows[dominators[node]] & ~RS_HIDDEN_OBJECT);
            next = sibling[node];
        }
        node = next;
    }
    if (has_room) find_other_holders(tree, graph, rows);
    free(dominators);
    free(first_child);
    free(sibling);
    return has_room;
}

/* A row counts by its share of all bytes or, if that is more, of all growth. */
static bool
is_large(rs_holding_t some, rs_holding_t all, uint64_t parts)
{
    return some.bytes > all.bytes / parts || (some.grown_bytes > all.grown_bytes / parts && some.grown_bytes > 1000);
}

static size_t
count_large(const rs_holding_t *totals, size_t count, uint64_t parts)
{
    size_t large = 0;

    for (size_t i = 1; i < count; i++) large += is_large(totals[i], totals[0], parts);
    return large;
}

uint32_t *
rs_holder_tree_prune(rs_holder_tree_t *tree, size_t limit)
{
    rs_holder_t *rows = tree->rows.items;
    size_t count = tree->rows.count, kept = 1;
    rs_holding_t *totals = calloc(count, sizeof(*totals));
    uint32_t *places = totals ? calloc(count, sizeof(*places)) : NULL;
    uint64_t parts = limit;

    for (size_t i = count - 1; places && i; i--) {
        add(&totals[i], rows[i].own);
        add(&totals[rows[i].parent], totals[i]);
    }
    while (places && parts > 1 && count_large(totals, count, parts) > limit) parts /= 2;
    for (size_t i = 1; places && i < count; i++) {
        if (!is_large(totals[i], totals[0], parts / 8 + 1)) continue;
        for (uint32_t at = rows[i].other_holder; at && !places[at]; at = rows[at].parent) places[at] = at;
    }
    for (size_t i = 1; places && i < count; i++) {
        rs_holder_t row = rows[i];

        row.parent = places[row.parent];
        if (places[i] || is_large(totals[i], totals[0], parts)) {
            places[i] = (uint32_t)kept;
            rows[kept++] = row;
        } else {
            places[i] = row.parent;
            row.own.objects = 0;
            add(&rows[row.parent].own, row.own);
        }
    }
    for (size_t i = 1; places && i < kept; i++) {
        rows[i].dominator = places[rows[i].dominator];
        rows[i].other_holder = places[rows[i].other_holder];
    }
    if (places) tree->rows.count = kept;
    rs_map_free(&tree->children);
    free(totals);
    return places;
}

void
rs_holder_tree_free(rs_holder_tree_t *tree)
{
    RS_RELEASE(tree->rows);
    rs_map_free(&tree->children);
}
