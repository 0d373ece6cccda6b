/* The life cycle of the one recording that runs in this process, through GC, fork and the end of the process.
 *
 *     IDLE --> STARTING --> RUNNING --> IN_BLOCK
 *                            ^   |         |
 *                            |   v         |
 *                           STOPPING <-----+
 *
 * Every state can also go back to IDLE. Ruby code, and so other threads, may run in each of them. A pause is no state
 * of its own: it belongs to the recording. */
#ifndef RS_RECORDING_SESSION_H
#define RS_RECORDING_SESSION_H

#include "recording/destination.h"

typedef enum {
    RS_SESSION_IDLE,
    RS_SESSION_STARTING,
    RS_SESSION_RUNNING,
    RS_SESSION_IN_BLOCK, /* of Rbsight.profile, whose end alone stops it */
    RS_SESSION_STOPPING,
    RS_SESSION_STATE_COUNT
} rs_session_state_t;

/* What starts a recording and ends it, if that is not the program. It is suspended while the program records. */
typedef struct rs_owner {
    const char *purpose; /* follows "is being recorded" */
    /* Optional. Without the GVL. */
    void (*save_checkpoint)(const rs_buffer_t *doc);
    /* Ends its recording. */
    void (*suspend)(void);
    /* Optional: starts another. */
    void (*resume)(void);
} rs_owner_t;

void rs_session_init(void);
bool rs_session_on_main_ractor(void);
/* `listener` is called after each rs_vm_trigger_job() that reaches the main Ractor, recording or not. */
void rs_session_on_job(void (*listener)(void));

rs_session_state_t rs_session_state(void);
/* NULL when nothing is being recorded, or on another Ractor than the main one. */
rs_recording_t *rs_session_recording(void);
/* NULL if the recording is the program's own, or there is none. */
const rs_owner_t *rs_session_owner(void);
const char *rs_session_purpose(void);

/* False, and nothing changes, if that state cannot follow the present one. */
bool rs_session_move_to(rs_session_state_t next);
/* From IDLE to STARTING. Takes over the first two. With an `output`, the profile is saved as the process ends. */
void rs_session_open(rs_recording_t *recording, rs_destination_t destination, const rs_owner_t *owner);
/* On to RUNNING. If it fails, or Ruby raises in it, discard the recording. */
rs_failure_t rs_session_start(void);
void rs_session_set_paused(bool paused);
/* To IDLE, with the recording written to `doc` or without. */
void rs_session_finish(rs_buffer_t *doc);
void rs_session_discard(void);
/* Pauses, saves what there is so far if there is a destination, and with `last` goes to IDLE. */
void rs_session_save(bool last);

/* Suspends the owner of a RUNNING recording. Returns whether the program can now start its own. */
bool rs_session_suspend_outer(void);
/* When IDLE, resumes the owner that was suspended. */
void rs_session_resume_outer(void);

#endif
