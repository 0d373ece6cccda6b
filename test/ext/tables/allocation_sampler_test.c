#include "tables/allocation_sampler.h"

#include <math.h>

#include "../check.h"

enum { PICKS = 20000, PHASES = 4 };

/* Each phase of a loop gets its share of the picks, to within five standard deviations. */
static void
check_shares(uint32_t every)
{
    rs_allocation_sampler_t sampler = rs_allocation_sampler_new(every, random_bits());
    double picks[PHASES] = {0}, expected = (double)PICKS / PHASES;

    for (uint64_t i = 0; i < (uint64_t)PICKS * every; i++) picks[i % PHASES] += rs_allocation_sampler_picks(&sampler);
    for (int i = 0; i < PHASES; i++) CHECK(fabs(picks[i] - expected) <= 5 * sqrt(expected * (1 - 1.0 / every)));
}

/* The first thing is no likelier than the others, or many short recordings would add up to too much. */
static void
check_first_pick(void)
{
    double picks = 0;

    for (int seed = 0; seed < 10 * PICKS; seed++) {
        rs_allocation_sampler_t sampler = rs_allocation_sampler_new(10, seed);
        picks += rs_allocation_sampler_picks(&sampler);
    }
    CHECK(fabs(picks - PICKS) <= 5 * sqrt(PICKS));
}

int
main(void)
{
    static const uint32_t EVERY[] = {1, 2, 4, 100};

    for (size_t i = 0; i < RS_LENGTH(EVERY); i++) check_shares(EVERY[i]);
    check_first_pick();
    return 0;
}
