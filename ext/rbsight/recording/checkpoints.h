/* Saves what a recording has so far every few seconds, for the case that its process is killed. */
#ifndef RS_RECORDING_CHECKPOINTS_H
#define RS_RECORDING_CHECKPOINTS_H

#include "recording/recording.h"

/* With the GVL. Does nothing unless the recording has a place for them. */
void rs_checkpoints_start(rs_recording_t *recording);
/* Waits for one that is under way. */
void rs_checkpoints_stop(void);

#endif
