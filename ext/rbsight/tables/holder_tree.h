/* The shortest paths from the roots to all objects, as a tree in which paths of the same words are one, and what each
 * of its rows keeps alive. */
#ifndef RS_TABLES_HOLDER_TREE_H
#define RS_TABLES_HOLDER_TREE_H

#include "tables/dominators.h"
#include "util/map.h"

/* Marks an object that the program cannot see. It has the row of the one that refers to it. */
#define RS_HIDDEN_OBJECT 0x80000000U

typedef struct {
    uint64_t bytes, objects;
    uint64_t grown_bytes; /* of those bytes, what has come since the recording began */
} rs_holding_t;

/* Row 0 stands above the roots. A row comes after its parent. */
typedef struct {
    uint32_t parent, depth;
    uint32_t name, type; /* of the reference and of its target: the caller's ids */
    bool repeats;        /* as the nodes of a linked list do */
    rs_holding_t own;
    rs_holding_t retained; /* would be freed without its objects */
    uint32_t dominator;    /* the row through which all paths to most of that lead */
    uint32_t other_holder; /* one more row that refers to its objects, or 0 */

    /* While adding up. */
    uint32_t outermost; /* its object that dominates the one being visited, or 0 */
    rs_holding_t before;
    uint64_t votes;
} rs_holder_t;

typedef struct {
    RS_VECTOR(rs_holder_t) rows;
    rs_map_t children;
} rs_holder_tree_t;

bool rs_holder_tree_init(rs_holder_tree_t *tree);
/* With `may_repeat`, a step that is already on the path leads back to its row. Past the limits it is the parent. */
uint32_t rs_holder_tree_child(rs_holder_tree_t *tree, uint32_t parent, uint32_t name, uint32_t type, bool may_repeat);
/* `rows` has each node's row, and `measure` is called once for each. False when memory runs out. */
bool rs_holder_tree_add_up(rs_holder_tree_t *tree, const rs_graph_t *graph, const uint32_t *rows,
                           rs_holding_t (*measure)(uint32_t node, void *data), void *data);
/* Keeps the largest rows, at most `limit`, and the other holders of the very largest, and adds the others' own figures
 * to their nearest kept ancestors. Returns each old row's new place, for the caller to free; NULL when memory runs out.
 */
uint32_t *rs_holder_tree_prune(rs_holder_tree_t *tree, size_t limit);
void rs_holder_tree_free(rs_holder_tree_t *tree);

#endif
