/* Cuts a running trace into laps, so that profiles which overlap can share it. Everything runs with the GVL. */
#ifndef RS_TRACE_SNAPSHOT_H
#define RS_TRACE_SNAPSHOT_H

#include "recording/recording.h"

/* Writes the figures since the last lap, and zeroes them. Calls in progress and the threads' rows carry on. */
void rs_trace_snapshot_and_reset(rs_recording_t *recording, rs_buffer_t *doc);

#endif
