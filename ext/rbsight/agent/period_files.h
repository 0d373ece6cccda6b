/* The folder of continuous mode. Calls nothing of Ruby. */
#ifndef RS_AGENT_PERIOD_FILES_H
#define RS_AGENT_PERIOD_FILES_H

#include "util/base.h"

typedef struct {
    char *path; /* absolute */
    size_t keep;
} rs_period_folder_t;

/* Saves the document as period-TIME-PID.rbsight, and removes the oldest such files past `keep`. 0 or an errno. */
int rs_period_save(const rs_period_folder_t *folder, uint64_t started_epoch_ns, const rs_buffer_t *doc);

#endif
