/* A thread's samples so far, in bounded space: the older they are, the more of them are joined into one. An entry into
 * a label takes its samples from here as it ends, so it costs nothing as it begins. */
#ifndef RS_TABLES_HISTORY_H
#define RS_TABLES_HISTORY_H

#include "tables/durations.h"

typedef struct {
    uint64_t end_ns, time_ns;
    const void *fiber; /* only compared */
    uint32_t node;
    bool is_exact;
} rs_past_sample_t;

/* Zeroed is empty. */
typedef struct {
    RS_VECTOR(rs_past_sample_t) samples;
    uint64_t random;
} rs_history_t;

void rs_history_add(rs_history_t *history, rs_past_sample_t sample);
/* Gives an entry the samples since its start: those of one fiber, or with NULL all. */
void rs_history_give(const rs_history_t *history, rs_durations_t *table, uint64_t serial, uint64_t start_ns,
                     const void *fiber);

#endif
