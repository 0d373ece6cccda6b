#include "tables/interval.h"

uint64_t
rs_interval_ns(const rs_interval_t *interval)
{
    /* Until so many samples, this interval. A thread that only runs is through the fine ones in about a second. */
    static const struct {
        uint32_t samples, ns;
    } FINE[] = {{64, 100000}, {128, 200000}, {256, 400000}, {512, 800000}, {1024, 1600000}};
    enum { STEADY_NS = 4000000, MANY_SAMPLES = 16384 };

    if (interval->given_ns) return interval->given_ns;

    uint64_t samples = atomic_load_explicit(&interval->samples, memory_order_relaxed);
    for (size_t i = 0; i < RS_LENGTH(FINE); i++) {
        if (samples < FINE[i].samples) return FINE[i].ns > interval->finest_ns ? FINE[i].ns : interval->finest_ns;
    }

    uint64_t ns = samples < MANY_SAMPLES ? STEADY_NS : 2 * STEADY_NS;
    return ns > interval->cheap_ns ? ns : interval->cheap_ns;
}

void
rs_interval_count(rs_interval_t *interval)
{
    atomic_fetch_add_explicit(&interval->samples, 1, memory_order_relaxed);
}

uint64_t
rs_interval_jitter(uint64_t mean_ns, uint64_t *random)
{
    *random = *random * 6364136223846793005ULL + 1442695040888963407ULL; /* Knuth's MMIX generator */
    return mean_ns - mean_ns / 4 + (*random >> 33) % (mean_ns / 2 + 1);
}
