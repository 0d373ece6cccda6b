#include "tables/lock_spans.h"

enum { MAX_SPANS = 100000, MAX_LOCKS = 50000, NEIGHBOURS = 8 };

uint64_t
rs_lock_spans_id(const rs_lock_spans_t *table, const rs_lock_span_t *span)
{
    if (span->role == RS_LOCK_JOINED) return span->lock;

    const uint64_t *id = rs_map_find(&table->ids, span->lock, 0);
    return id ? *id : 0;
}

/* Most locks are never waited for. The latest of those stay, since a wait is heard of only as it ends. */
static void
thin(rs_lock_spans_t *table)
{
    rs_lock_span_t *spans = table->spans.items;
    size_t count = 0;

    for (size_t i = 0; i < table->spans.count; i++) {
        if (i >= MAX_SPANS * 3 / 4 || rs_lock_spans_id(table, &spans[i])) spans[count++] = spans[i];
    }

    size_t dropped = count > MAX_SPANS * 3 / 4 ? count - MAX_SPANS * 3 / 4 : 0;
    table->spans.count = count - dropped;
    memmove(spans, spans + dropped, table->spans.count * sizeof(*spans));
}

void
rs_lock_spans_add(rs_lock_spans_t *table, rs_lock_span_t span)
{
    for (size_t back = 1; back <= NEIGHBOURS && back <= table->spans.count; back++) {
        rs_lock_span_t *earlier = &table->spans.items[table->spans.count - back];

        if (earlier->node != span.node || earlier->lock != span.lock || earlier->role != span.role) continue;
        if (earlier->end_ns != span.start_ns) continue;
        earlier->end_ns = span.end_ns;
        return;
    }
    if (span.role == RS_LOCK_AWAITED && table->ids.count < MAX_LOCKS) {
        uint64_t *id = rs_map_slot(&table->ids, span.lock, 0);

        if (id && !*id) *id = table->ids.count;
    }
    if (table->spans.count == MAX_SPANS) thin(table);
    (void)RS_APPEND(table->spans, span);
}

void
rs_lock_spans_free(rs_lock_spans_t *table)
{
    RS_RELEASE(table->spans);
    rs_map_free(&table->ids);
}
