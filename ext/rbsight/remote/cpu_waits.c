#include "remote/cpu_waits.h"

/* The kernel ticks at least every 10 ms, so a thread whose times stand still for longer is on no CPU. */
enum { LONGEST_TICK_NS = 12000000, MOST_HELD = 1000 };

static void
settle(rs_cpu_waits_t *waits, rs_task_times_t times, rs_remote_totals_t *totals)
{
    rs_remote_sample_t *held = waits->held.items;
    size_t count = waits->held.count, running = count;
    bool still_waits = times.run_ns && times.run_ns == waits->times.run_ns && times.delay_ns == waits->times.delay_ns &&
                       held[count - 1].end_ns - held[0].end_ns > LONGEST_TICK_NS;

    if (times.delay_ns > waits->times.delay_ns) waits->owed_ns += (int64_t)(times.delay_ns - waits->times.delay_ns);
    for (; running; running--) {
        int64_t weight_ns = (int64_t)(held[running - 1].end_ns - held[running - 1].start_ns);

        if (!still_waits && waits->owed_ns < weight_ns / 2) break;
        waits->owed_ns -= weight_ns;
        held[running - 1].state = RS_REMOTE_CPU_WAIT;
    }
    /* The rest of such a wait lay outside these samples. */
    if (still_waits || waits->owed_ns > LONGEST_TICK_NS) waits->owed_ns = 0;
    for (size_t i = 0; i < count; i++) rs_remote_totals_add(totals, &held[i]);
    waits->held.count = 0;
}

void
rs_cpu_waits_hold(rs_cpu_waits_t *waits, rs_remote_sample_t sample, rs_task_times_t times, rs_remote_totals_t *totals)
{
    bool moved = !times.run_ns || memcmp(&times, &waits->times, sizeof(times)) != 0;

    if (waits->held.count && (moved || waits->held.count == MOST_HELD)) settle(waits, times, totals);
    waits->times = times;
    if (!RS_APPEND(waits->held, sample)) totals->lost_samples++;
}

void
rs_cpu_waits_release(rs_cpu_waits_t *waits, rs_task_times_t times, rs_remote_totals_t *totals)
{
    if (waits->held.count) settle(waits, times, totals);
    waits->owed_ns = 0;
}
