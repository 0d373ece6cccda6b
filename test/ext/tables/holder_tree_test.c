#include "../check.h"
#include "tables/holder_tree.h"

enum { MOST_NODES = 60 };

/* Every node has an edge from an earlier one, which gives it its path, and some have more, cycles included. */
static rs_graph_t
random_graph(uint32_t count, uint32_t *parents)
{
    rs_graph_t graph = {0};
    size_t extra = random_below(4), reach = 1 + random_below(count);

    for (uint32_t node = 1; node < count; node++)
        parents[node] = node - 1 - (uint32_t)random_below(node < reach ? node : reach);
    for (uint32_t node = 0; node < count; node++) {
        CHECK(RS_APPEND(graph.first_edge, (uint32_t)graph.targets.count));
        for (uint32_t to = 1; to < count; to++) {
            if (parents[to] != node && random_below(2 * (size_t)count) >= extra) continue;
            CHECK(node ? RS_APPEND(graph.targets, to) : RS_APPEND(graph.roots, to));
        }
    }
    CHECK(RS_APPEND(graph.first_edge, (uint32_t)graph.targets.count));
    return graph;
}

/* The nodes that are out of reach without `removed`, as bits. */
static uint64_t
freed_without(const rs_graph_t *graph, uint32_t removed)
{
    uint64_t reached = 1, before = 0;

    while (reached != before) {
        before = reached;
        for (uint32_t node = 0, count; node < rs_graph_size(graph); node++) {
            const uint32_t *targets = rs_graph_edges(graph, node, &count);

            for (uint32_t i = 0; reached >> node & 1 && i < count; i++)
                reached |= (uint64_t)(targets[i] != removed) << targets[i];
        }
    }
    return ~reached & ((1ULL << rs_graph_size(graph)) - 1);
}

static rs_holding_t
weigh(uint32_t node, void *unused)
{
    return (rs_holding_t){1ULL << node, 1, node};
}

static void
test_dominators_and_retained_sizes_against_removing_each_node(void)
{
    for (int round = 0; round < 400; round++) {
        uint32_t count = 2 + (uint32_t)random_below(MOST_NODES - 1), parents[MOST_NODES + 1],
                 rows[MOST_NODES + 1] = {0};
        uint64_t freed[MOST_NODES + 1], retained[MOST_NODES + 1] = {0};
        rs_graph_t graph = random_graph(count, parents);
        uint32_t *dominators = rs_dominators(&graph);
        rs_holder_tree_t tree;

        CHECK(dominators && rs_holder_tree_init(&tree));
        for (uint32_t node = 1; node < count; node++) {
            rows[node] = rs_holder_tree_child(&tree, rows[parents[node]], (uint32_t)random_below(3), 0, true);
            freed[node] = freed_without(&graph, node);
            retained[rows[node]] |= freed[node];
        }
        for (uint32_t node = 1; node < count; node++) {
            uint64_t expected = 0, found = 0;

            for (uint32_t other = 1; other < count; other++) expected |= (freed[other] >> node & 1) << other;
            for (uint32_t at = node; at; at = dominators[at]) found |= 1ULL << at;
            CHECK(found == expected);
        }
        CHECK(rs_holder_tree_add_up(&tree, &graph, rows, weigh, NULL));
        for (size_t row = 1; row < tree.rows.count; row++) CHECK(tree.rows.items[row].retained.bytes == retained[row]);

        uint32_t *places = rs_holder_tree_prune(&tree, 5);
        uint64_t all = 0;
        CHECK(places && tree.rows.count <= 6);
        for (size_t row = 0; row < tree.rows.count; row++) all += tree.rows.items[row].own.bytes;
        CHECK(all == (1ULL << count) - 2);
        free(places);
        free(dominators);
        rs_holder_tree_free(&tree);
        rs_graph_free(&graph);
    }
}

static void
test_a_long_doubly_linked_list_needs_no_stack(void)
{
    enum { COUNT = 300000 };
    rs_graph_t graph = {0};

    CHECK(RS_APPEND(graph.roots, 1) && RS_APPEND(graph.first_edge, 0));
    for (uint32_t node = 1; node < COUNT; node++) {
        CHECK(RS_APPEND(graph.first_edge, (uint32_t)graph.targets.count));
        CHECK(RS_APPEND(graph.targets, node + 1 < COUNT ? node + 1 : 1) &&
              RS_APPEND(graph.targets, node > 1 ? node - 1 : 1));
    }
    CHECK(RS_APPEND(graph.first_edge, (uint32_t)graph.targets.count));

    uint32_t *dominators = rs_dominators(&graph);
    CHECK(dominators);
    for (uint32_t node = 1; node < COUNT; node++) CHECK(dominators[node] == node - 1);
    free(dominators);
    rs_graph_free(&graph);
}

int
main(void)
{
    test_dominators_and_retained_sizes_against_removing_each_node();
    test_a_long_doubly_linked_list_needs_no_stack();
    return 0;
}
