/* Adds up the samples of another process into the tables of a profile. */
#ifndef RS_REMOTE_TOTALS_H
#define RS_REMOTE_TOTALS_H

#include "remote/states.h"
#include "tables/timeline.h"
#include "tables/tree.h"

typedef struct {
    uint32_t name, number, thread_count;
} rs_remote_row_t;

typedef struct {
    uint32_t node, context;
    uint64_t samples, time_ns;
} rs_remote_measurement_t;

typedef struct {
    rs_remote_codes_t *codes;
    size_t most_nodes;
    bool only_on_cpu;                /* waits for a CPU are left out */
    RS_VECTOR(rs_remote_row_t) rows; /* of the table of threads */
    rs_pool_t frames, contexts;
    rs_tree_t tree;
    RS_VECTOR(rs_remote_measurement_t) measurements;
    rs_map_t by_node;
    rs_timeline_t timeline; /* its nodes are measurements */
    uint64_t dropped_samples, truncated_samples, lost_samples;
} rs_remote_totals_t;

typedef struct {
    uint32_t row, node;
    rs_remote_state_t state;
    uint64_t start_ns, end_ns;
} rs_remote_sample_t;

bool rs_remote_totals_init(rs_remote_totals_t *totals, rs_remote_codes_t *codes, size_t most_nodes);
/* The node for a sample. `stack` is NULL if it could not be read. */
uint32_t rs_remote_totals_node(rs_remote_totals_t *totals, const rs_remote_stack_t *stack, rs_remote_state_t state);
void rs_remote_totals_add(rs_remote_totals_t *totals, const rs_remote_sample_t *sample);
/* Writes the tables of a profile into an open map, all but "meta" and "processes". */
void rs_remote_totals_put(const rs_remote_totals_t *totals, rs_buffer_t *doc);
void rs_remote_totals_free(rs_remote_totals_t *totals);

#endif
