/* Picks each of a stream of things with the same chance, whatever was picked before, by drawing the gaps. */
#ifndef RS_LOTTERY_H
#define RS_LOTTERY_H

#include "core/base.h"

typedef struct {
    uint64_t left; /* until the next pick, that one included */
    uint64_t state;
    double log_of_miss; /* 0 when everything is picked */
} rs_lottery_t;

/* The chance is one in `every`. */
rs_lottery_t rs_lottery_new(uint32_t every, uint64_t seed);
uint64_t rs_lottery_gap(rs_lottery_t *lottery);

RS_INLINE bool
rs_lottery_picks(rs_lottery_t *lottery)
{
    if (RS_LIKELY(--lottery->left)) return false;
    lottery->left = rs_lottery_gap(lottery);
    return true;
}

#endif
