#include "tables/tree.h"

#include "../check.h"

enum { ROUNDS = 20000, FRAMES = 6 };

static uint32_t naive[ROUNDS + 1][FRAMES];

static void
grow_at_random(rs_tree_t *tree)
{
    uint32_t count = 1;

    memset(naive, 0, sizeof(naive));
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t parent = random_below(random_below(count) + 1), frame = random_below(FRAMES);
        uint32_t *child = &naive[parent][frame];

        CHECK(rs_tree_find(tree, parent, frame) == *child);
        if (!*child) *child = count++;
        CHECK(rs_tree_child(tree, parent, frame) == *child);
        CHECK(tree->nodes.items[*child].parent == parent && tree->nodes.items[*child].frame == frame);
        tree->nodes.items[*child].count++;
    }

    uint64_t visits = 0;
    CHECK(tree->nodes.count == count);
    for (uint32_t id = 0; id < count; id++) visits += tree->nodes.items[id].count;
    CHECK(visits == ROUNDS);
}

int
main(void)
{
    static const size_t EXPECTED_NODES[] = {0, 1, 100, ROUNDS};

    CHECK(sizeof(rs_node_t) == 32);
    for (size_t i = 0; i < RS_LENGTH(EXPECTED_NODES); i++) {
        rs_tree_t tree;

        CHECK(rs_tree_init(&tree, EXPECTED_NODES[i]));
        grow_at_random(&tree);
        rs_tree_clear(&tree);
        grow_at_random(&tree);
        rs_tree_free(&tree);
    }
    return 0;
}
