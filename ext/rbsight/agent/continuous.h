/* Continuous mode: ends the recording after each period and starts the next. A thread of its own saves the files. */
#ifndef RS_AGENT_CONTINUOUS_H
#define RS_AGENT_CONTINUOUS_H

#include "agent/period_files.h"
#include "agent/service.h"

/* Once in a process. Takes over the folder's path. */
const rs_service_t *rs_continuous_configure(rs_period_folder_t folder, uint64_t period_ns, long main_pid,
                                            rs_starter_t starter);
/* Whether a period is being recorded now. If it could not start, the reason is added to `reason`, if that is given. */
bool rs_continuous_start_period(rs_buffer_t *reason);

#endif
