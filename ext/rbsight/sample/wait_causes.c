/* What a wait was for, and which locks each sample's thread held. */
#include "format/rows.h"
#include "recording/serialize.h"
#include "sample/state.h"

static const rs_thread_t *
joined_by(const rs_recording_t *recording, const rs_sample_t *sample)
{
    VALUE receiver = sample->waiting.receiver;
    const uint64_t *found = receiver ? rs_map_find(&recording->threads.by_handle, receiver, 0) : NULL;

    return found ? (const rs_thread_t *)(uintptr_t)*found : NULL;
}

rs_cause_t
rs_wait_cause(const rs_recording_t *recording, const rs_sample_t *sample)
{
    if (sample->waiting.awaited) return RS_CAUSE_LOCK;
    if (sample->waiting.is_outside_ruby) return RS_CAUSE_IO;
    return joined_by(recording, sample) ? RS_CAUSE_JOIN : RS_CAUSE_NONE;
}

uint32_t
rs_wait_joined_number(const rs_recording_t *recording, const rs_sample_t *sample)
{
    const rs_thread_t *joined = sample->state == RS_STATE_BLOCKED ? joined_by(recording, sample) : NULL;

    return joined ? recording->threads.groups.items[joined->group].number : 0;
}

void
rs_wait_note_locks(rs_sampler_t *sampler, const rs_pending_sample_t *pending, uint64_t start_ns)
{
    const rs_sample_t *sample = &pending->sample;
    rs_lock_span_t span = {start_ns, sample->end_ns, sample->waiting.awaited, pending->node, RS_LOCK_AWAITED};

    if (!sampler->measures_waits) return;
    if (span.lock && sample->state == RS_STATE_BLOCKED) rs_lock_spans_add(&sampler->locks, span);
    span.role = RS_LOCK_JOINED;
    if ((span.lock = pending->joined)) rs_lock_spans_add(&sampler->locks, span);
    span.role = RS_LOCK_HELD;
    for (size_t i = 0; i < RS_MAX_HELD_LOCKS && (span.lock = sample->waiting.held[i]); i++)
        rs_lock_spans_add(&sampler->locks, span);
}

void
rs_wait_write_locks(const rs_sampler_t *sampler, const rs_export_t *export, rs_buffer_t *doc)
{
    rs_buffer_t rows = {0};

    for (size_t i = 0; i < sampler->locks.spans.count; i++) {
        const rs_lock_span_t *span = &sampler->locks.spans.items[i];
        uint64_t id = rs_lock_spans_id(&sampler->locks, span);
        int64_t stack = rs_export_stack(export, span->node);

        if (!id || stack < 0) continue;
        RS_ADD_ROW(&rows, stack, rs_export_context(export, span->node), span->start_ns, span->end_ns - span->start_ns,
                   id, span->role);
    }
    rs_doc_put_rows(doc, "locks", (const char *[]){"stack", "context", "start_ns", "duration_ns", "lock", "role", NULL},
                    &rows);
}
