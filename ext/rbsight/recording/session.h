/* The one recording that runs in this process, carried through GC, fork and the end of the process. */
#ifndef RS_RECORDING_SESSION_H
#define RS_RECORDING_SESSION_H

#include "recording/destination.h"

/* What has started the recording and ends it, if that is not the program. */
typedef struct {
    const char *purpose; /* follows "is being recorded" */
    /* Optional. Without the GVL. */
    void (*save_checkpoint)(const rs_buffer_t *doc);
    /* Optional: ends the recording, since the program wants one of its own. */
    void (*give_way)(void);
    /* Optional: starts another once that one has ended. */
    void (*take_up)(void);
} rs_owner_t;

void rs_session_init(void);
bool rs_session_on_main_ractor(void);
/* `listener` is called after each rs_vm_trigger_job() that reaches the main Ractor, recording or not. */
void rs_session_on_job(void (*listener)(void));
/* NULL when nothing is being recorded, or on another Ractor than the main one. */
rs_recording_t *rs_session_recording(void);
/* Takes over the first two; the caller then starts the recorder. With an `output`, the profile is saved as the process
 * ends. `owner` may be NULL. */
void rs_session_open(rs_recording_t *recording, rs_destination_t destination, const rs_owner_t *owner);
/* Whether the recording is not the program's to stop. */
bool rs_session_saves_at_end(void);
/* Hands the recording that has just started to a service. */
void rs_session_lend(const rs_owner_t *owner, long main_pid);
bool rs_session_is_lent_to(const rs_owner_t *owner);
const char *rs_session_purpose(void);
/* Whether the program can start a recording, after ending one that gives way. */
bool rs_session_make_room(void);
/* Unless a recording is running, lets the owner that gave way go on. */
void rs_session_take_up(void);
void rs_session_set_paused(bool paused);
/* Ends the recording and writes it to `doc`. */
void rs_session_finish(rs_buffer_t *doc);
void rs_session_discard(void);
/* Pauses, saves what there is so far if there is a destination, and with `last` ends the recording. */
void rs_session_save(bool last);

#endif
