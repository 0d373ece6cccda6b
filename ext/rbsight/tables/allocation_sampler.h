/* Picks each of a stream of things with the same chance, whatever was picked before, by drawing the gaps. */
#ifndef RS_TABLES_ALLOCATION_SAMPLER_H
#define RS_TABLES_ALLOCATION_SAMPLER_H

#include "util/base.h"

typedef struct {
    uint64_t left; /* until the next pick, that one included */
    uint64_t state;
    double log_of_miss; /* 0 when everything is picked */
} rs_allocation_sampler_t;

/* The chance is one in `every`. */
rs_allocation_sampler_t rs_allocation_sampler_new(uint32_t every, uint64_t seed);
uint64_t rs_allocation_sampler_gap(rs_allocation_sampler_t *sampler);

RS_INLINE bool
rs_allocation_sampler_picks(rs_allocation_sampler_t *sampler)
{
    if (RS_LIKELY(--sampler->left)) return false;
    sampler->left = rs_allocation_sampler_gap(sampler);
    return true;
}

#endif
