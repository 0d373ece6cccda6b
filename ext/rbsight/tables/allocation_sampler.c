#include "tables/allocation_sampler.h"

#include <math.h>

/* Above 0 and at most 1, from the SplitMix64 generator. */
static double
uniform(rs_allocation_sampler_t *sampler)
{
    uint64_t bits = sampler->state += 0x9E3779B97F4A7C15ULL;

    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
    return (double)(((bits ^ bits >> 31) >> 11) + 1) * 0x1p-53;
}

/* A geometric distribution has no memory, so no rhythm of the program can fall in step with it. */
uint64_t
rs_allocation_sampler_gap(rs_allocation_sampler_t *sampler)
{
    return sampler->log_of_miss < 0 ? 1 + (uint64_t)(log(uniform(sampler)) / sampler->log_of_miss) : 1;
}

rs_allocation_sampler_t
rs_allocation_sampler_new(uint32_t every, uint64_t seed)
{
    rs_allocation_sampler_t sampler = {.state = seed, .log_of_miss = every > 1 ? log1p(-1.0 / every) : 0};

    sampler.left = rs_allocation_sampler_gap(&sampler);
    return sampler;
}
