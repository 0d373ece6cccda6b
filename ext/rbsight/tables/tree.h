/* The call tree: (parent, frame) nodes in one array, parents first. 32 bytes a node, and 4 to 8 for its bucket. */
#ifndef RS_TABLES_TREE_H
#define RS_TABLES_TREE_H

#include "util/base.h"

/* Node 0 stands above all roots. As it is nobody's child, 0 also means "no such child". */
#define RS_TREE_TOP 0

typedef struct {
    uint32_t parent, frame;
    uint32_t next_in_bucket;
    uint32_t last_child; /* tried before the hash: loops call the same method again and again */
    uint64_t count, amount;
} rs_node_t;

typedef struct {
    RS_VECTOR(rs_node_t) nodes;
    uint32_t *buckets;
    uint32_t bucket_mask;
} rs_tree_t;

bool rs_tree_init(rs_tree_t *tree, size_t expected_nodes);
void rs_tree_free(rs_tree_t *tree);
/* Forgets every node but the top. */
void rs_tree_clear(rs_tree_t *tree);
/* Adds a child that is known to be missing; 0 when memory runs out. */
uint32_t rs_tree_add(rs_tree_t *tree, uint32_t parent, uint32_t frame);

static inline uint32_t *
rs_tree_bucket(const rs_tree_t *tree, uint32_t parent, uint32_t frame)
{
    /* Nodes made at about the same time get nearby buckets, which keeps a big tree's lookups in the cache. */
    return &tree->buckets[(parent + rs_hash(frame)) & tree->bucket_mask];
}

/* 0 when there is no such child. */
RS_INLINE uint32_t
rs_tree_find(rs_tree_t *tree, uint32_t parent, uint32_t frame)
{
    rs_node_t *nodes = tree->nodes.items;
    uint32_t child = nodes[parent].last_child;

    if (nodes[child].frame == frame) return child;
    child = *rs_tree_bucket(tree, parent, frame);
    while (child && (nodes[child].parent != parent || nodes[child].frame != frame)) child = nodes[child].next_in_bucket;
    nodes[parent].last_child = child;
    return child;
}

/* Finds or adds; 0 when memory runs out. */
static inline uint32_t
rs_tree_child(rs_tree_t *tree, uint32_t parent, uint32_t frame)
{
    uint32_t child = rs_tree_find(tree, parent, frame);

    return child ? child : rs_tree_add(tree, parent, frame);
}

#endif
