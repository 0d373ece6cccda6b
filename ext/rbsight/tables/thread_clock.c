#include "tables/thread_clock.h"

static uint64_t
least(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static uint64_t
beyond(uint64_t later, uint64_t earlier)
{
    return later > earlier ? later - earlier : 0;
}

uint64_t
rs_thread_clock_advance(rs_thread_clock_t *clock, rs_reading_t reading, uint64_t wait_ns, uint64_t wait_sleeps)
{
    uint64_t elapsed_ns = beyond(reading.wall_ns, clock->last.wall_ns);
    uint64_t cpu_ns = least(beyond(reading.cpu_ns, clock->last.cpu_ns), elapsed_ns);
    uint64_t waited_ns = least(elapsed_ns - cpu_ns, wait_ns), rest_ns = elapsed_ns - cpu_ns - waited_ns;

    clock->spent.cpu_ns += cpu_ns;
    if (reading.sleeps == RS_UNKNOWN_SLEEPS) {
        *(rest_ns < clock->margin_ns ? &clock->spent.cpu_ns : &clock->spent.waiting_ns) += rest_ns;
    } else if (beyond(reading.sleeps, clock->last.sleeps) > wait_sleeps) {
        clock->spent.waiting_ns += rest_ns;
    } else {
        clock->spent.cpu_wait_ns += rest_ns;
    }
    /* A coarse CPU clock may be ahead of the wall's. What it has to spare is kept for the next reading. */
    clock->last = (rs_reading_t){clock->last.wall_ns + elapsed_ns, clock->last.cpu_ns + cpu_ns, reading.sleeps};
    return waited_ns;
}
