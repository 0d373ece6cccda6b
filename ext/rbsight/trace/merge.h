/* Moves the figures of one trace into another, which has other names and threads. Calls nothing of Ruby. */
#ifndef RS_TRACE_MERGE_H
#define RS_TRACE_MERGE_H

#include "trace/state.h"

/* For each of the source's thread groups, the target's. Empty at first, and kept from one merge to the next. */
typedef RS_VECTOR(uint32_t) rs_group_ids_t;

/* The source keeps its nodes, with figures of zero. */
void rs_trace_merge(rs_trace_t *target, rs_trace_t *source, rs_group_ids_t *groups);

#endif
