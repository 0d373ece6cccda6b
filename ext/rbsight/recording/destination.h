/* Where a process that records until it ends saves its profile. Calls nothing of Ruby. */
#ifndef RS_RECORDING_DESTINATION_H
#define RS_RECORDING_DESTINATION_H

#include "recording/recording.h"

typedef struct {
    char *output;       /* absolute */
    char *spool;        /* the folder that `rbsight record` collects from, or NULL */
    long collector_pid; /* of that command */
    long main_pid;      /* of the process that was started */
    bool later_part;    /* the process has saved an earlier one */
} rs_destination_t;

/* Warns on stderr if a complete profile cannot be saved. */
void rs_destination_save(const rs_destination_t *destination, const rs_recording_t *recording, const rs_buffer_t *doc,
                         bool complete);
/* Saves a profile that the program cannot take in the working folder, and says so on stderr. */
void rs_destination_rescue(const rs_buffer_t *doc);

#endif
