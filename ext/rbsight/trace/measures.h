/* Several measures in one trace, for ruby-prof's profiles that run at once. Each further one is a tracer of its own. */
#ifndef RS_TRACE_MEASURES_H
#define RS_TRACE_MEASURES_H

#include "recording/recording.h"

/* What holds this measure's tables: the recording itself, a part of it, or NULL. */
rs_recording_t *rs_measures_find(rs_recording_t *recording, rs_measure_t measure);
/* Adds the measure unless it is there, and has its tracer keep what ruby-prof's results need. A new one sets all
 * figures to zero, and the recording must not be paused. False when memory runs out. */
bool rs_measures_prepare(rs_recording_t *recording, rs_measure_t measure, VALUE probes);

#endif
