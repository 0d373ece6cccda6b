/* Traces the other Ractors, on Ruby 4.0. Each has a tracer and tables of its own, which its GVL guards. */
#ifndef RS_TRACE_OTHER_RACTORS_H
#define RS_TRACE_OTHER_RACTORS_H

#include "recording/recording.h"

typedef struct {
    /* Goes after the tracer. */
    rs_recorder_t recorder;
    /* From a tracer's hook, on a call of Ractor.new. False if that Ractor will not be traced. */
    bool (*expect)(void);
    /* Rbsight.label on another Ractor. */
    void (*enter_label)(VALUE labels);
    void (*leave_label)(bool had_heirs);
} rs_other_ractors_t;

extern const rs_other_ractors_t rs_other_ractors;

/* NULL without the private headers. */
static inline const rs_other_ractors_t *
rs_traced_ractors(void)
{
    return RS_IF_PRIVATE_VM(&rs_other_ractors);
}

#endif
