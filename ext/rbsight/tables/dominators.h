/* Which node of a graph lies on every path from the root to another. */
#ifndef RS_TABLES_DOMINATORS_H
#define RS_TABLES_DOMINATORS_H

#include "util/base.h"

/* Node 0 is the root, and reaches every other. The edges of any other node are `targets` from `first_edge[node]` up to
 * the next node's. */
typedef struct {
    RS_VECTOR(uint32_t) roots, targets;
    RS_VECTOR(uint32_t) first_edge; /* one more than there are nodes */
} rs_graph_t;

static inline uint32_t
rs_graph_size(const rs_graph_t *graph)
{
    return (uint32_t)graph->first_edge.count - 1;
}

static inline const uint32_t *
rs_graph_edges(const rs_graph_t *graph, uint32_t node, uint32_t *count)
{
    *count = node ? graph->first_edge.items[node + 1] - graph->first_edge.items[node] : (uint32_t)graph->roots.count;
    if (!*count) return NULL;
    return node ? graph->targets.items + graph->first_edge.items[node] : graph->roots.items;
}

/* Each node's immediate dominator, for the caller to free; NULL when memory runs out. */
uint32_t *rs_dominators(const rs_graph_t *graph);
void rs_graph_free(rs_graph_t *graph);

#endif
