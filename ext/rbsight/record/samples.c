#include "record/samples.h"

#include "record/gc_pauses.h"

uint32_t
rs_samples_add(rs_recording_t *recording, uint32_t leaf, rs_samples_t samples)
{
    rs_frame_t state = {.kind = RS_FRAME_STATE, .subject = samples.state, .line = samples.tier};
    uint32_t node = rs_tree_child(&recording->tree, leaf, rs_names_frame(&recording->names, state));

    recording->tree.nodes.items[node].count += samples.count;
    recording->tree.nodes.items[node].amount += samples.weight_ns;
    if (recording->tree.nodes.items[leaf].frame == RS_TRUNCATED)
        recording->losses[RS_LOSS_TRUNCATED_SAMPLES] += samples.count;
    return node;
}

void
rs_samples_measure(rs_recording_t *recording, rs_metrics_t *metrics, rs_buffer_t *details)
{
    int64_t *samples = rs_recording_add_metric(recording, metrics, "samples");
    int64_t *time = rs_recording_add_metric(recording, metrics, "time");

    details->failed |= !samples || !time;
    for (size_t i = 1; !details->failed && i < recording->tree.nodes.count; i++) {
        samples[i] = (int64_t)recording->tree.nodes.items[i].count;
        time[i] = (int64_t)recording->tree.nodes.items[i].amount;
    }
    rs_doc_put_integer(details, "interval_ns", (int64_t)recording->options.interval_ns);
    rs_doc_put_integer(details, "timeline_grain_ns", (int64_t)recording->timeline.grain_ns);
    rs_gc_write_details(details);
}
