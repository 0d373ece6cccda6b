/* One look at every thread. */
#ifndef RS_REMOTE_DUMP_H
#define RS_REMOTE_DUMP_H

#include "remote/vm.h"

/* Writes a map of "threads" and "functions". A thread's "stack" lists functions and lines in turn, outermost first, and
 * is missing if it could not be read. False if the threads could not be listed. */
bool rs_remote_dump(const rs_remote_vm_t *vm, rs_buffer_t *doc);

#endif
