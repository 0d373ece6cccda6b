/* When threads held locks and waited for them, in bounded space. Reports find a wait's holder by the overlap. */
#ifndef RS_TABLES_LOCK_SPANS_H
#define RS_TABLES_LOCK_SPANS_H

#include "util/map.h"

/* These numbers are in saved files. */
typedef enum { RS_LOCK_HELD = 0, RS_LOCK_AWAITED = 1, RS_LOCK_JOINED = 2 } rs_lock_role_t;

typedef struct {
    uint64_t start_ns, end_ns;
    uintptr_t lock; /* its address, or the number of the thread that is joined */
    uint32_t node;
    rs_lock_role_t role;
} rs_lock_span_t;

/* Zeroed is empty. */
typedef struct {
    RS_VECTOR(rs_lock_span_t) spans;
    rs_map_t ids; /* of the locks that were ever awaited, from 1 */
} rs_lock_spans_t;

void rs_lock_spans_add(rs_lock_spans_t *table, rs_lock_span_t span);
/* What a profile calls the span's lock; 0 if nobody has waited for it. */
uint64_t rs_lock_spans_id(const rs_lock_spans_t *table, const rs_lock_span_t *span);
void rs_lock_spans_free(rs_lock_spans_t *table);

#endif
