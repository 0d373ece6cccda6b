#include "trace/measures.h"

#include "trace/other_ractors.h"
#include "trace/state.h"
#include "trace/tracer.h"

/* A recorder that passes everything on to its part. */
typedef struct {
    const rs_recording_t *whole;
    rs_recording_t *part;
} further_t;

static rs_recording_t *
part_of(void *state)
{
    return ((further_t *)state)->part;
}

static void
pause_or_resume(void *state)
{
    rs_recording_set_paused(part_of(state), ((further_t *)state)->whole->paused);
}

static void
stop(void *state)
{
    RS_CALL_RECORDERS(part_of(state), stop);
}

static void
free_part(void *state)
{
    rs_recording_free_part(part_of(state));
}

static void
forked(void *state)
{
    part_of(state)->forked = true;
    RS_CALL_RECORDERS(part_of(state), forked);
}

static void
begin(void *state)
{
    if (part_of(state)->forked) rs_recording_restart(part_of(state));
}

static void
mark(void *state)
{
    rs_recording_mark(part_of(state));
}

static void
enter_block(void *state, VALUE labels)
{
    RS_CALL_RECORDERS(part_of(state), enter_block, labels);
}

static void
leave_block(void *state, bool had_heirs)
{
    RS_CALL_RECORDERS(part_of(state), leave_block, had_heirs);
}

static const rs_recorder_t FURTHER = {
    .mode = "trace",
    .checkpoints_at_safepoint = true,
    .pause_or_resume = pause_or_resume,
    .begin = begin,
    .stop = stop,
    .free = free_part,
    .forked = forked,
    .mark = mark,
    .enter_block = enter_block,
    .leave_block = leave_block,
};

rs_recording_t *
rs_measures_find(rs_recording_t *recording, rs_measure_t measure)
{
    if (recording->options.measure == measure) return recording;
    RS_EACH_RECORDER (recording, slot) {
        if (slot->type == &FURTHER && part_of(slot->state)->options.measure == measure) return part_of(slot->state);
    }
    return NULL;
}

static rs_recording_t *
add(rs_recording_t *recording, rs_measure_t measure, VALUE probes)
{
    further_t *further = malloc(sizeof(*further));
    rs_recording_t *part = further ? rs_recording_new_part(recording, &rs_tracer) : NULL;

    if (!part || !RS_APPEND(recording->recorders, (rs_recorder_slot_t){&FURTHER, further})) {
        if (part) rs_recording_free_part(part);
        free(further);
        return NULL;
    }
    *further = (further_t){recording, part};
    part->options.measure = measure;
    part->options.probes = probes;
    if (rs_recording_start(part).error) return NULL;
    /* With one more hook, every event costs more. */
    for (int other = 0; other < RS_MEASURE_COUNT; other++) {
        rs_recording_t *earlier = rs_measures_find(recording, (rs_measure_t)other);

        if (earlier && earlier != part) rs_trace_calibrate_again(rs_recording_state_of(earlier, &rs_tracer), probes);
    }
    return part;
}

bool
rs_measures_prepare(rs_recording_t *recording, rs_measure_t measure, VALUE probes)
{
    rs_recording_t *found = rs_measures_find(recording, measure);
    rs_trace_t *trace = rs_recording_state_of(found ? found : add(recording, measure, probes), &rs_tracer);

    if (trace && !trace->for_ruby_prof) {
        trace->for_ruby_prof = true;
        /* Like ruby-prof, it follows one Ractor. */
        if (rs_traced_ractors()) rs_traced_ractors()->recorder.stop(NULL);
        rs_recording_restart(trace->recording);
        rs_tracer.pause_or_resume(trace);
    }
    return trace != NULL;
}
