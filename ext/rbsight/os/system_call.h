/* What /proc tells of another thread of this process that waits. */
#ifndef RS_OS_SYSTEM_CALL_H
#define RS_OS_SYSTEM_CALL_H

#include "util/base.h"

typedef enum {
    RS_CALL_UNKNOWN, /* /proc is closed to a process that has changed its user */
    RS_CALL_OTHER,   /* or none */
    RS_CALL_OPEN,
    RS_CALL_TIMED_POLL,
    RS_CALL_PPOLL /* only where the C library's poll() does not use it too */
} rs_system_call_t;

/* By kernel id. */
rs_system_call_t rs_system_call_of(long thread);

#endif
