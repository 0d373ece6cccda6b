/* What tracing adds to each kind of call, so that it can be taken out of the times again. */
#ifndef RS_TRACE_OVERHEAD_H
#define RS_TRACE_OVERHEAD_H

#include "trace/state.h"

/* Times the probes before any hook has changed the VM. Only the first call in a process does anything. */
void rs_costs_time_untraced(VALUE probes);
/* Runs the probes under the tracer, which leaves the recording empty. */
void rs_costs_calibrate(rs_trace_t *trace, rs_recording_t *recording);
/* Keeps only the kernel's part of the costs, or only the rest. */
void rs_costs_split(rs_trace_t *trace, bool keep_system);
/* Fills in how much of each node's own amount is the tracer's doing, in the clock's units. */
void rs_costs_estimate(rs_trace_t *trace, const rs_recording_t *recording, const int64_t *waited, int64_t *overhead);

#endif
