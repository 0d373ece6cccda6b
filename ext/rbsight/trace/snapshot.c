#include "trace/snapshot.h"

#include "recording/serialize.h"
#include "trace/state.h"
#include "vm/weak.h"

/* The tracer adds a suspension when it ends, which would put all of it into a later lap. */
static void
settle_suspensions(uint64_t now)
{
    RS_MAP_EACH (&rs_trace.shadows, entry) {
        rs_shadow_t *shadow = (rs_shadow_t *)(uintptr_t)entry->value;
        if (!shadow->suspended_at) continue;

        uint32_t node = shadow->frames.items[shadow->frames.count - 1].node;
        uint64_t *sum = rs_map_slot(&rs_trace.suspended, (uintptr_t)node + 1, 0);
        if (sum) *sum += (now | 1) - shadow->suspended_at;
        shadow->suspended_at = now | 1;
    }
}

static void
zero_figures(rs_tree_t *tree)
{
    for (size_t i = 0; i < tree->nodes.count; i++) {
        tree->nodes.items[i].amount = 0;
        tree->nodes.items[i].count = 0;
    }
    rs_map_free(&rs_trace.waited);
    rs_map_free(&rs_trace.suspended);
    rs_trace.blocks.count = 0;
}

void
rs_trace_snapshot_and_reset(rs_recording_t *recording, rs_buffer_t *doc)
{
    if (!recording->paused) recording->recorder->settle();
    if (!recording->paused && !rs_trace.clock_per_thread) settle_suspensions(rs_trace.last);
    if (recording->names.watches.count) rs_weak_finish_sweep();
    rs_names_update(&recording->names);
    rs_export(recording, &(rs_process_t){true, true, ""}, doc);
    zero_figures(&recording->tree);
    rs_trace.last = rs_trace.now();
}
