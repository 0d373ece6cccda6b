/* Makes the event table's rows from the running fiber: its thread, its labels and its innermost line of the project's
 * code. All of this needs the GVL, and makes no object that the program could see. */
#ifndef RS_RECORDING_EVENT_CAPTURE_H
#define RS_RECORDING_EVENT_CAPTURE_H

#include "recording/recording.h"

/* False while paused or warming up. */
bool rs_events_are_wanted(const rs_recording_t *recording);
/* `labels` is a String. The fiber may or may not be under them already. */
void rs_events_count_entry(rs_recording_t *recording, VALUE labels);
/* The same for an entry that has ended. The times are of the monotonic clock. */
rs_ended_entry_t rs_events_time_entry(rs_recording_t *recording, VALUE labels, uint64_t start_ns, uint64_t end_ns);
/* The times are of the monotonic clock. */
void rs_events_count_event(rs_recording_t *recording, rs_text_t kind, rs_text_t name, uint64_t start_ns,
                           uint64_t end_ns);

#endif
