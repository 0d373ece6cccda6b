/* The one recording that runs in this process, carried through GC, fork and the end of the process. */
#ifndef RS_SESSION_H
#define RS_SESSION_H

#include "record/destination.h"

void rs_session_init(void);
/* NULL when nothing is being recorded, or on another Ractor than the main one. */
rs_recording_t *rs_session_recording(void);
/* Takes over both; the caller then starts the recorder. With an `output`, the profile is saved as the process ends. */
void rs_session_open(rs_recording_t *recording, rs_destination_t destination);
bool rs_session_saves_at_end(void);
void rs_session_set_paused(bool paused);
/* Ends the recording and writes it to `doc`. */
void rs_session_finish(rs_buffer_t *doc);
void rs_session_discard(void);
/* Pauses, saves what there is so far if there is a destination, and with `last` ends the recording. */
void rs_session_save(bool last);

#endif
