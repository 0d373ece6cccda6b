/* Writes a recording as a profile's document. It calls nothing of Ruby, so it works as a process ends. */
#ifndef RS_EXPORT_H
#define RS_EXPORT_H

#include "record/recording.h"

typedef struct {
    bool main;     /* the process that was started, not one of its children */
    bool complete; /* false in a checkpoint */
    const char *command;
} rs_process_t;

/* Leaves the recording as it is. Sets `doc->failed` when memory runs out. */
void rs_export(rs_recording_t *recording, const rs_process_t *process, rs_buffer_t *doc);

#endif
