#include "check.h"
#include "core/cadence.h"

enum { INTERVAL = 250000, TICKS = 20000 };

static void
test_gaps_average_the_interval(void)
{
    rs_cadence_t cadence = {INTERVAL, 1};
    uint64_t last = 0;

    for (int i = 0; i < TICKS; i++) {
        uint64_t due = rs_cadence_next(&cadence, last, 0);

        CHECK(due - last >= INTERVAL * 4 / 5 && due - last <= INTERVAL * 6 / 5);
        last = due;
    }
    CHECK(last / TICKS > INTERVAL * 99 / 100 && last / TICKS < INTERVAL * 101 / 100);
}

/* The program does one thing for three quarters of each period, and lets the sampler back only as a period starts. */
static void
test_a_late_sampler_still_finds_the_true_share(uint64_t period, uint64_t periods_late, long per_mille)
{
    rs_cadence_t cadence = {INTERVAL, 1};
    uint64_t due = 0;
    int in_first_part = 0;

    for (int i = 0; i < TICKS; i++) {
        uint64_t back = (due / period + periods_late) * period;

        due = rs_cadence_next(&cadence, due, back);
        CHECK(due >= back && due - back <= INTERVAL * 6 / 5);
        in_first_part += due % period < period * 3 / 4;
    }
    CHECK(labs(in_first_part * 1000L / TICKS - per_mille) <= 10);
}

int
main(void)
{
    test_gaps_average_the_interval();
    test_a_late_sampler_still_finds_the_true_share(130000, 1, 750);
    /* If every tick is skipped, each falls within a gap of a period's start, which by integration gives this. */
    test_a_late_sampler_still_finds_the_true_share(130000, 5000, 797);
    return 0;
}
