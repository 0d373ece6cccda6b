/* The tracer: counts and times every call, on event hooks. */
#ifndef RS_TRACE_TRACER_H
#define RS_TRACE_TRACER_H

#include "recording/recording.h"

extern const rs_recorder_t rs_tracer;

#endif
