/* Finds the time in which a thread waited for a CPU. On a busy machine that grows with the cost of tracing, and so a
 * part of it is the tracer's doing too. */
#include "os/clock.h"
#include "trace/state.h"

void
rs_trace_note_long_step(rs_trace_t *trace, uint64_t now)
{
    rs_cpu_reading_t before = trace->cpu_reading;
    rs_cpu_reading_t after = {pthread_self(), now, rs_clock_monotonic_ns(), rs_clock_cpu_ns(),
                              rs_clock_times_blocked()};

    trace->cpu_reading = after;
    if (now < trace->last || !before.wall_ns || !pthread_equal(before.native, after.native)) return;
    if (after.times_blocked < 0 || after.times_blocked != before.times_blocked) return;

    double share = 1 - (double)(after.cpu_ns - before.cpu_ns) / (double)(after.wall_ns - before.wall_ns + 1);
    uint64_t waited = share > 0 ? (uint64_t)(share * (double)(now - before.clock)) : 0, step = now - trace->last;
    uint64_t *sum = waited ? rs_map_slot(&trace->cpu_waited, (uintptr_t)trace->top->node + 1, 0) : NULL;
    if (sum) *sum += waited < step ? waited : step;
}
