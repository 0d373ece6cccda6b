/* Counts new objects by thread, line and class, beside a trace. Everything runs with the GVL. */
#ifndef RS_TRACE_ALLOCATION_LINES_H
#define RS_TRACE_ALLOCATION_LINES_H

#include "util/base.h"

void rs_allocation_lines_count(bool on);
/* Writes a map of "rows" and "incomplete", and forgets the rows. */
void rs_allocation_lines_take(rs_buffer_t *doc);

#endif
