#include "tables/tree.h"

static void
link_node(rs_tree_t *tree, uint32_t id)
{
    rs_node_t *node = &tree->nodes.items[id];
    uint32_t *bucket = rs_tree_bucket(tree, node->parent, node->frame);

    node->next_in_bucket = *bucket;
    *bucket = id;
}

static bool
rehash(rs_tree_t *tree, size_t bucket_count)
{
    uint32_t *buckets = calloc(bucket_count, sizeof(*buckets));

    if (!buckets) return false;
    free(tree->buckets);
    tree->buckets = buckets;
    tree->bucket_mask = (uint32_t)(bucket_count - 1);
    for (uint32_t id = 1; id < tree->nodes.count; id++) link_node(tree, id);
    return true;
}

bool
rs_tree_init(rs_tree_t *tree, size_t expected_nodes)
{
    *tree = (rs_tree_t){0};
    if (!RS_RESERVE(tree->nodes, expected_nodes + 1) || !rehash(tree, tree->nodes.capacity)) {
        rs_tree_free(tree);
        return false;
    }
    rs_tree_clear(tree);
    return true;
}

void
rs_tree_clear(rs_tree_t *tree)
{
    if (tree->nodes.count > 1) memset(tree->buckets, 0, ((size_t)tree->bucket_mask + 1) * sizeof(*tree->buckets));
    tree->nodes.items[RS_TREE_TOP] = (rs_node_t){.parent = RS_NONE, .frame = RS_NONE};
    tree->nodes.count = 1;
}

void
rs_tree_free(rs_tree_t *tree)
{
    free(tree->nodes.items);
    free(tree->buckets);
    *tree = (rs_tree_t){0};
}

uint32_t
rs_tree_add(rs_tree_t *tree, uint32_t parent, uint32_t frame)
{
    uint32_t id = (uint32_t)tree->nodes.count;

    /* Failing to rehash only makes the chains longer. */
    if (id == tree->bucket_mask + 1) rehash(tree, (size_t)id * 2);
    if (id == INT32_MAX || !RS_APPEND(tree->nodes, (rs_node_t){.parent = parent, .frame = frame})) return 0;
    link_node(tree, id);
    tree->nodes.items[parent].last_child = id;
    return id;
}
