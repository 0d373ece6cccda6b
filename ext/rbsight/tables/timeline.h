/* What each track (a thread) did when, in bounded space: when it fills up, neighbouring short spans are joined. */
#ifndef RS_TABLES_TIMELINE_H
#define RS_TABLES_TIMELINE_H

#include "util/base.h"

typedef struct {
    uint64_t start_ns, end_ns;
    uint32_t track, node;
} rs_span_t;

typedef struct {
    RS_VECTOR(rs_span_t) spans;
    RS_VECTOR(uint32_t) latest; /* by track: its last span, plus one */
    size_t limit;               /* set by the owner; must be well above the number of tracks */
    uint64_t grain_ns;          /* spans shorter than this have been joined, the first standing for all */
} rs_timeline_t;

void rs_timeline_add(rs_timeline_t *timeline, rs_span_t span);
/* Keeps the limit. */
void rs_timeline_clear(rs_timeline_t *timeline);

#endif
