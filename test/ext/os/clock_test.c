#include "../check.h"
#include "os/clock.h"
#include "os/thread.h"

#include <time.h>

static const uint64_t MS = 1000000;
static uint64_t worker_cpu_ns;

static void *
work(void *unused)
{
    uint64_t start_ns = rs_clock_cpu_ns(), deadline_ns = rs_clock_monotonic_ns() + 60 * RS_NS_PER_SECOND;

    (void)unused;
    rs_thread_detach_from_program();
    while (rs_clock_cpu_ns() < start_ns + 150 * MS) CHECK(rs_clock_monotonic_ns() < deadline_ns);
    worker_cpu_ns = rs_clock_cpu_ns() - start_ns;
    if (rs_clock_splits_cpu_by_thread()) CHECK(rs_clock_user_ns() + rs_clock_system_ns() >= 100 * MS);
    return NULL;
}

static void
test_each_thread_has_its_own_cpu_time(void)
{
    uint64_t start_ns = rs_clock_monotonic_ns(), start_cpu_ns = rs_clock_cpu_ns();
    pthread_t thread;

    CHECK(!rs_thread_start(&thread, work, NULL));
    CHECK(!pthread_join(thread, NULL));
    CHECK(rs_clock_cpu_ns() - start_cpu_ns < 75 * MS);
    CHECK(rs_clock_monotonic_ns() - start_ns + 2 * RS_CPU_CLOCK_GRAIN_NS + MS >= worker_cpu_ns);
}

static void
test_a_sleep_lasts(void)
{
    uint64_t start_ns = rs_clock_monotonic_ns();

    rs_clock_sleep(30 * MS);
    CHECK(rs_clock_monotonic_ns() - start_ns >= 29 * MS);
}

/* time() may lag by a tick. */
static void
test_the_epoch_is_1970(void)
{
    uint64_t before = (uint64_t)time(NULL), seconds = rs_clock_epoch_ns() / RS_NS_PER_SECOND;

    CHECK(seconds >= before && seconds <= (uint64_t)time(NULL) + 1);
}

int
main(void)
{
    test_each_thread_has_its_own_cpu_time();
    test_a_sleep_lasts();
    test_the_epoch_is_1970();
    return 0;
}
