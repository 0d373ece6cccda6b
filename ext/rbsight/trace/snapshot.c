/* The tracer's part in a snapshot that is taken while it runs. */
#include "trace/state.h"

/* The tracer adds a suspension when it ends, which would put all of it into a later snapshot. */
static void
flush_suspensions(rs_trace_t *trace, uint64_t now)
{
    RS_MAP_EACH (&trace->shadows, entry) {
        rs_shadow_t *shadow = (rs_shadow_t *)(uintptr_t)entry->value;
        if (!shadow->suspended_at) continue;

        uint32_t node = shadow->frames.items[shadow->frames.count - 1].node;
        uint64_t *sum = rs_map_slot(&trace->suspended, (uintptr_t)node + 1, 0);
        if (sum) *sum += (now | 1) - shadow->suspended_at;
        shadow->suspended_at = now | 1;
    }
}

void
rs_trace_zero_figures(rs_trace_t *trace)
{
    rs_tree_t *tree = &trace->recording->tree;

    for (size_t i = 0; i < tree->nodes.count; i++) {
        tree->nodes.items[i].amount = 0;
        tree->nodes.items[i].count = 0;
    }
    rs_map_free(&trace->waited);
    rs_map_free(&trace->cpu_waited);
    rs_map_free(&trace->suspended);
}

void
rs_trace_charge_until_now(rs_trace_t *trace)
{
    const rs_traced_thread_t *thread = trace->thread;
    uint64_t now = trace->now();
    bool has_clock = trace->fiber && (!trace->clock_per_thread || pthread_equal(thread->native, pthread_self()));

    if (has_clock && !rs_trace_has_finished(trace, thread) && now > trace->last) rs_trace_charge(trace, now);
    rs_trace_flush_waits(trace, now);
}

void
rs_trace_before_snapshot(void *state, rs_snapshot_kind_t kind)
{
    rs_trace_t *trace = state;

    /* A safepoint may come between a call and its event, where the real frames would mislead. */
    if (kind == RS_SNAPSHOT_CHECKPOINT) rs_trace_charge_until_now(trace);
    if (kind != RS_SNAPSHOT_AND_RESET || trace->recording->paused) return;
    rs_trace_flush(trace);
    if (!trace->clock_per_thread) flush_suspensions(trace, trace->last);
}

/* Taking it is no part of any method's time, unless another thread took it during that method's wait. */
void
rs_trace_after_snapshot(void *state, rs_snapshot_kind_t kind)
{
    rs_trace_t *trace = state;

    if (kind == RS_SNAPSHOT_AND_RESET) rs_trace_zero_figures(trace);
    if (kind == RS_SNAPSHOT_AND_RESET || (trace->fiber && trace->thread->base.handle == rb_thread_current()))
        trace->last = trace->now();
}
