#include "tables/weights.h"

enum { FULL_COUNT = 256, FULL_NS = 250000000 };

void
rs_batch_add(rs_batch_t *batch, rs_tree_t *tree, uint32_t node, uint64_t interval_ns)
{
    batch->last_node = node;
    if (!interval_ns) interval_ns = 1;
    if (RS_APPEND(batch->samples, (rs_weighed_sample_t){node, interval_ns})) batch->intervals_ns += interval_ns;
    if (batch->samples.count >= FULL_COUNT || batch->intervals_ns >= FULL_NS) rs_batch_flush(batch, tree);
}

void
rs_batch_flush(rs_batch_t *batch, rs_tree_t *tree)
{
    if (!batch->last_node) return;
    for (size_t i = 0; i < batch->samples.count; i++) {
        rs_weighed_sample_t sample = batch->samples.items[i];
        uint64_t share_ns =
            (uint64_t)((double)batch->time_ns * (double)sample.interval_ns / (double)batch->intervals_ns);

        if (share_ns > batch->time_ns) share_ns = batch->time_ns;
        tree->nodes.items[sample.node].amount += share_ns;
        batch->time_ns -= share_ns;
        batch->intervals_ns -= sample.interval_ns;
    }
    tree->nodes.items[batch->last_node].amount += batch->time_ns;
    batch->time_ns = batch->samples.count = 0;
}

void
rs_batch_take(rs_batch_t *batch, rs_tree_t *tree, rs_batch_t *from)
{
    batch->time_ns += from->time_ns;
    for (size_t i = 0; i < from->samples.count; i++)
        rs_batch_add(batch, tree, from->samples.items[i].node, from->samples.items[i].interval_ns);
    rs_batch_free(from);
}

void
rs_batch_free(rs_batch_t *batch)
{
    RS_RELEASE(batch->samples);
    *batch = (rs_batch_t){0};
}
