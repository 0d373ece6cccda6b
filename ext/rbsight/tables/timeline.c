#include "tables/timeline.h"

static const uint64_t FIRST_GRAIN_NS = 200000;

static bool
joins(const rs_timeline_t *timeline, const rs_span_t *earlier, const rs_span_t *span)
{
    uint64_t grain = timeline->grain_ns;

    if (span->start_ns > earlier->end_ns + grain) return false;
    return earlier->node == span->node ||
           (earlier->end_ns - earlier->start_ns < grain && span->end_ns - span->start_ns < grain);
}

/* There must be room for one more span. */
static void
place(rs_timeline_t *timeline, rs_span_t span)
{
    uint32_t *latest = &timeline->latest.items[span.track];
    rs_span_t *earlier = *latest ? &timeline->spans.items[*latest - 1] : NULL;

    if (earlier && joins(timeline, earlier, &span)) {
        if (span.end_ns > earlier->end_ns) earlier->end_ns = span.end_ns;
        return;
    }
    timeline->spans.items[timeline->spans.count++] = span;
    *latest = (uint32_t)timeline->spans.count;
}

static void
thin(rs_timeline_t *timeline)
{
    while (timeline->spans.count > timeline->limit * 3 / 4 && timeline->grain_ns < UINT64_MAX / 4) {
        size_t count = timeline->spans.count;

        timeline->grain_ns = timeline->grain_ns ? timeline->grain_ns * 2 : FIRST_GRAIN_NS;
        timeline->spans.count = 0;
        memset(timeline->latest.items, 0, timeline->latest.count * sizeof(*timeline->latest.items));
        for (size_t i = 0; i < count; i++) place(timeline, timeline->spans.items[i]);
    }
}

void
rs_timeline_add(rs_timeline_t *timeline, rs_span_t span)
{
    while (timeline->latest.count <= span.track) {
        if (!RS_APPEND(timeline->latest, 0)) return;
    }
    if (timeline->spans.count >= timeline->limit) thin(timeline);
    if (timeline->spans.count < timeline->limit && RS_RESERVE(timeline->spans, timeline->spans.count + 1)) {
        place(timeline, span);
    }
}

void
rs_timeline_clear(rs_timeline_t *timeline)
{
    RS_RELEASE(timeline->spans);
    RS_RELEASE(timeline->latest);
    timeline->grain_ns = 0;
}
