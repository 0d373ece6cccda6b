#include "../check.h"
#include "tables/thread_clock.h"

static bool
spent_is(const rs_thread_clock_t *clock, uint64_t cpu, uint64_t cpu_wait, uint64_t waiting)
{
    return clock->spent.cpu_ns == cpu && clock->spent.cpu_wait_ns == cpu_wait && clock->spent.waiting_ns == waiting;
}

static void
test_sleeps_tell_waiting_from_waiting_for_a_cpu(void)
{
    rs_thread_clock_t clock = {0};

    CHECK(!rs_thread_clock_advance(&clock, (rs_reading_t){100, 40, 0}, 0, 0) && spent_is(&clock, 40, 60, 0));
    CHECK(!rs_thread_clock_advance(&clock, (rs_reading_t){200, 50, 1}, 0, 0) && spent_is(&clock, 50, 60, 90));
    /* The known wait explains the one sleep, and all but 20 of the time off the CPU. */
    CHECK(rs_thread_clock_advance(&clock, (rs_reading_t){300, 60, 2}, 70, 1) == 70 && spent_is(&clock, 60, 80, 90));
    /* C code without the GVL has computed for most of this one. */
    CHECK(rs_thread_clock_advance(&clock, (rs_reading_t){400, 150, 3}, 80, 1) == 10 && spent_is(&clock, 150, 80, 90));
}

static void
test_a_coarse_cpu_clock_invents_no_time_and_no_waits(void)
{
    rs_thread_clock_t clock = {.margin_ns = 17};

    for (uint64_t now = 1; now <= 160; now++)
        rs_thread_clock_advance(&clock, (rs_reading_t){now, now / 16 * 16, RS_UNKNOWN_SLEEPS}, 0, 0);
    CHECK(spent_is(&clock, 160, 0, 0));
}

int
main(void)
{
    test_sleeps_tell_waiting_from_waiting_for_a_cpu();
    test_a_coarse_cpu_clock_invents_no_time_and_no_waits();
    return 0;
}
