#include "tables/timeline.h"

#include "../check.h"

enum { TRACKS = 4, LIMIT = 256, SPANS = 100000, LONG_EVERY = 10000, LONG_NODE = 1000 };
static const uint64_t MS = 1000000;

static void
add(rs_timeline_t *timeline, uint32_t track, uint32_t node, uint64_t start_ns, uint64_t end_ns)
{
    rs_timeline_add(timeline, (rs_span_t){.start_ns = start_ns, .end_ns = end_ns, .track = track, .node = node});
}

static void
test_only_a_continuation_is_joined_while_there_is_room(void)
{
    rs_timeline_t timeline = {.limit = LIMIT};

    add(&timeline, 0, 1, 0, 10);
    add(&timeline, 3, 1, 10, 20);
    add(&timeline, 0, 1, 10, 20);
    CHECK(timeline.spans.count == 2 && timeline.spans.items[0].end_ns == 20 && timeline.spans.items[1].track == 3);
    add(&timeline, 0, 1, 21, 30);
    add(&timeline, 0, 2, 30, 40);
    CHECK(timeline.spans.count == 4 && timeline.grain_ns == 0);
    rs_timeline_clear(&timeline);
}

static void
test_thinning_keeps_order_extent_and_long_spans(void)
{
    rs_timeline_t timeline = {.limit = LIMIT};
    uint64_t now[TRACKS] = {0}, reached[TRACKS] = {0}, long_ns = 100000 * MS;
    size_t long_spans = 0;

    for (uint32_t i = 1; i <= SPANS; i++) {
        uint32_t track = (uint32_t)random_below(TRACKS);
        bool is_long = i % LONG_EVERY == 0;
        uint64_t end = now[track] + (is_long ? long_ns : 1 + random_below(MS));

        add(&timeline, track, is_long ? LONG_NODE + i : (uint32_t)random_below(LONG_NODE), now[track], end);
        now[track] = end;
        CHECK(timeline.spans.count <= LIMIT);
    }
    CHECK(timeline.grain_ns > 0 && timeline.spans.count > LIMIT / 4);
    for (size_t i = 0; i < timeline.spans.count; i++) {
        rs_span_t span = timeline.spans.items[i];

        CHECK(span.start_ns == reached[span.track] && span.end_ns > span.start_ns);
        reached[span.track] = span.end_ns;
        long_spans += span.node >= LONG_NODE && span.end_ns - span.start_ns == long_ns;
    }
    CHECK(long_spans == SPANS / LONG_EVERY && memcmp(now, reached, sizeof(now)) == 0);
    rs_timeline_clear(&timeline);
    CHECK(timeline.spans.count == 0 && timeline.grain_ns == 0 && timeline.limit == LIMIT);
}

static void
test_more_tracks_than_room_stay_bounded(void)
{
    rs_timeline_t timeline = {.limit = LIMIT};

    for (uint32_t track = 0; track < 4 * LIMIT; track++) add(&timeline, track, 1, track * MS, (track + 1) * MS);
    CHECK(timeline.spans.count > 0 && timeline.spans.count <= LIMIT);
    rs_timeline_clear(&timeline);
}

int
main(void)
{
    test_only_a_continuation_is_joined_while_there_is_room();
    test_thinning_keeps_order_extent_and_long_spans();
    test_more_tracks_than_room_stay_bounded();
    return 0;
}
