/* Has the job run when a recording's warm-up is over. */
#ifndef RS_RECORDING_WARM_UP_H
#define RS_RECORDING_WARM_UP_H

#include "recording/recording.h"

/* With the GVL. If it is not over, a thread waits for that, until it is stopped. A forked child must ask again. */
bool rs_warm_up_is_over(const rs_recording_t *recording);
void rs_warm_up_stop(void);

#endif
