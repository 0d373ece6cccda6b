/* Records how each call site dispatches, by reading its inline cache at every call. Needs RS_VM_CALL_SITES. */
#ifndef RS_SITES_RECORDER_H
#define RS_SITES_RECORDER_H

#include "recording/recording.h"

extern const rs_recorder_t rs_site_recorder;

#endif
