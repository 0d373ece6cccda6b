/* The tracer: counts and times every call, on event hooks. */
#ifndef RS_TRACER_H
#define RS_TRACER_H

#include "record/recording.h"

extern const rs_recorder_t rs_tracer;

#endif
