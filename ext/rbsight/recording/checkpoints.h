/* Saves what a recording has so far every few seconds, for the case that its process is killed. */
#ifndef RS_RECORDING_CHECKPOINTS_H
#define RS_RECORDING_CHECKPOINTS_H

#include "recording/recording.h"

/* With the GVL. Does nothing if they are being taken already, or if a recorder cannot give any. `save` is called on a
 * thread that is not Ruby's. The first call in a process may let other threads run. */
void rs_checkpoints_start(rs_recording_t *recording, void (*save)(const rs_buffer_t *doc));
/* At a safepoint: takes the snapshot that is due, if one is. */
void rs_checkpoints_job(void);
/* Waits for one that is being saved. */
void rs_checkpoints_stop(void);

#endif
