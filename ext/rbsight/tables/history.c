#include "tables/history.h"

enum { MAX_SAMPLES = 4096, AGE_FOR_EACH_NS = 64 };

/* One of two neighbours stands for both, by their weights, so every stack keeps its expected share. */
static void
thin(rs_history_t *history, uint64_t now_ns)
{
    rs_past_sample_t *samples = history->samples.items;
    size_t count = 1;

    for (size_t i = 1; i < history->samples.count; i++) {
        rs_past_sample_t *earlier = &samples[count - 1], later = samples[i];
        uint64_t both_ns = earlier->time_ns + later.time_ns;

        if (now_ns < later.end_ns || both_ns > (now_ns - later.end_ns) / AGE_FOR_EACH_NS) {
            samples[count++] = later;
            continue;
        }
        history->random = history->random * 6364136223846793005ULL + 1442695040888963407ULL;
        if ((history->random >> 16) % both_ns < later.time_ns) *earlier = later;
        earlier->time_ns = both_ns;
        earlier->end_ns = later.end_ns;
        earlier->is_exact = false;
    }

    /* The waits of fibers overlap, so they may be too long for their age. */
    size_t dropped = count > MAX_SAMPLES * 3 / 4 ? count - MAX_SAMPLES * 3 / 4 : 0;
    history->samples.count = count - dropped;
    memmove(samples, samples + dropped, history->samples.count * sizeof(*samples));
}

void
rs_history_add(rs_history_t *history, rs_past_sample_t sample)
{
    if (history->samples.count == MAX_SAMPLES) thin(history, sample.end_ns);
    if (sample.time_ns) (void)RS_APPEND(history->samples, sample);
}

void
rs_history_give(const rs_history_t *history, rs_durations_t *table, uint64_t serial, uint64_t start_ns,
                const void *fiber)
{
    RS_VECTOR(rs_entry_sample_t) own = {0};

    for (size_t i = history->samples.count; i && history->samples.items[i - 1].end_ns > start_ns; i--) {
        rs_past_sample_t sample = history->samples.items[i - 1];

        if (fiber && sample.fiber != fiber) continue;
        /* A sample stands for a whole interval, however soon it came, or the start of an entry would count for less. */
        if (sample.is_exact && sample.time_ns > sample.end_ns - start_ns) sample.time_ns = sample.end_ns - start_ns;
        (void)RS_APPEND(own, (rs_entry_sample_t){serial, sample.time_ns, sample.node, sample.is_exact});
    }
    rs_durations_add_samples(table, own.items, own.count);
    RS_RELEASE(own);
}
