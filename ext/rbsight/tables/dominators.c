/* Lengauer and Tarjan's algorithm with path compression, and no recursion. Inside, nodes go by depth-first number. */
#include "tables/dominators.h"

typedef struct {
    uint32_t count;
    uint32_t *node_at, *ancestor, *semi, *label, *bucket, *dominator;
    uint32_t *first_source, *sources;
} work_t;

/* `semi` holds how many of each node's edges have been followed. `numbers` is by node. */
static void
number_nodes(work_t *work, const rs_graph_t *graph, uint32_t *numbers)
{
    uint32_t next = 1, at = 0, count;

    for (;;) {
        const uint32_t *targets = rs_graph_edges(graph, work->node_at[at], &count);

        if (work->semi[at] == count) {
            if (!at) return;
            at = work->ancestor[at];
            continue;
        }

        uint32_t target = targets[work->semi[at]++];
        if (!target || numbers[target]) continue;
        numbers[target] = next;
        work->node_at[next] = target;
        work->ancestor[next] = at;
        at = next++;
    }
}

static void
reverse_edges(work_t *work, const rs_graph_t *graph, const uint32_t *numbers)
{
    uint32_t count;

    for (size_t i = 0; i < graph->roots.count; i++) work->first_source[numbers[graph->roots.items[i]]]++;
    for (size_t i = 0; i < graph->targets.count; i++) work->first_source[numbers[graph->targets.items[i]]]++;
    for (uint32_t i = 0; i < work->count; i++) work->first_source[i + 1] += work->first_source[i];
    for (uint32_t node = 0; node < work->count; node++) {
        const uint32_t *targets = rs_graph_edges(graph, node, &count);

        for (uint32_t i = 0; i < count; i++) work->sources[--work->first_source[numbers[targets[i]]]] = numbers[node];
    }
}

/* The node of the least semidominator on the way up from `start`, among those above `done`, which are linked. The
 * links are turned round on the way up, to find the way back. */
static uint32_t
evaluate(work_t *work, uint32_t start, uint32_t done)
{
    uint32_t at = start, below = 0;

    if (start <= done) return start;
    while (work->ancestor[at] > done) {
        uint32_t above = work->ancestor[at];

        work->ancestor[at] = below;
        below = at;
        at = above;
    }
    while (below) {
        uint32_t next = work->ancestor[below];

        if (work->semi[work->label[at]] < work->semi[work->label[below]]) work->label[below] = work->label[at];
        work->ancestor[below] = work->ancestor[at];
        at = below;
        below = next;
    }
    return work->label[start];
}

/* Until a node leaves its bucket, `dominator` is the next one in it. */
static void
find_dominators(work_t *work)
{
    for (uint32_t i = 0; i < work->count; i++) work->semi[i] = work->label[i] = i;
    for (uint32_t at = work->count; at--;) {
        for (uint32_t member = work->bucket[at], next; member; member = next) {
            uint32_t least = evaluate(work, member, at);

            next = work->dominator[member];
            work->dominator[member] = work->semi[least] < work->semi[member] ? least : at;
        }
        for (uint32_t i = work->first_source[at]; at && i < work->first_source[at + 1]; i++) {
            uint32_t semi = work->semi[evaluate(work, work->sources[i], at)];

            if (semi < work->semi[at]) work->semi[at] = semi;
        }
        if (!at) break;
        work->dominator[at] = work->bucket[work->semi[at]];
        work->bucket[work->semi[at]] = at;
    }
    for (uint32_t at = 1; at < work->count; at++) {
        if (work->dominator[at] != work->semi[at]) work->dominator[at] = work->dominator[work->dominator[at]];
    }
}

uint32_t *
rs_dominators(const rs_graph_t *graph)
{
    work_t work = {.count = rs_graph_size(graph)};
    uint32_t **arrays[] = {&work.node_at, &work.ancestor,  &work.semi,        &work.label,
                           &work.bucket,  &work.dominator, &work.first_source};
    bool has_room = (work.sources = calloc(graph->roots.count + graph->targets.count + 1, sizeof(uint32_t)));
    uint32_t *result = NULL;

    for (size_t i = 0; i < RS_LENGTH(arrays); i++)
        has_room &= (*arrays[i] = calloc((size_t)work.count + 1, sizeof(uint32_t))) != NULL;
    if (has_room) {
        number_nodes(&work, graph, work.label);
        reverse_edges(&work, graph, work.label);
        find_dominators(&work);
        result = work.label;
        work.label = NULL;
        for (uint32_t at = 0; at < work.count; at++) result[work.node_at[at]] = work.node_at[work.dominator[at]];
    }
    for (size_t i = 0; i < RS_LENGTH(arrays); i++) free(*arrays[i]);
    free(work.sources);
    return result;
}

void
rs_graph_free(rs_graph_t *graph)
{
    RS_RELEASE(graph->roots);
    RS_RELEASE(graph->targets);
    RS_RELEASE(graph->first_edge);
}
