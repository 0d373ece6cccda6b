/* Gives samples their weights. The clocks tell exactly how long a thread spent in a state, and its samples where, so a
 * batch of them shares that time in proportion to their intervals.
 *
 * Weighing each sample by the time since the one before would also give exact totals, but would move the time before a
 * wait to the code after it. */
#ifndef RS_TABLES_WEIGHTS_H
#define RS_TABLES_WEIGHTS_H

#include "tables/tree.h"

typedef struct {
    uint32_t node;
    uint64_t interval_ns;
} rs_weighed_sample_t;

/* Zeroed is empty. */
typedef struct {
    RS_VECTOR(rs_weighed_sample_t) samples;
    uint64_t intervals_ns;
    uint64_t time_ns;   /* to be shared out; the owner adds to it */
    uint32_t last_node; /* of any sample so far, or 0 */
} rs_batch_t;

/* A full batch is added to the amounts of its nodes. */
void rs_batch_add(rs_batch_t *batch, rs_tree_t *tree, uint32_t node, uint64_t interval_ns);
/* Adds what there is. Time without a sample goes to the last node; if there has been none, it stays. */
void rs_batch_flush(rs_batch_t *batch, rs_tree_t *tree);
/* Empties `from` into `batch`. */
void rs_batch_take(rs_batch_t *batch, rs_tree_t *tree, rs_batch_t *from);
void rs_batch_free(rs_batch_t *batch);

#endif
