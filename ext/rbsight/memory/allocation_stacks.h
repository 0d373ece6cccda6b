/* From a new object to its node in the tree: thread, stack, then class. Allocates no object. */
#ifndef RS_MEMORY_ALLOCATION_STACKS_H
#define RS_MEMORY_ALLOCATION_STACKS_H

#include "recording/recording.h"

/* False when memory runs out. */
bool rs_memory_paths_start(rs_recording_t *recording);
/* Adds the object to its node's `count`, and returns the node; 0 for an object that is not recorded. */
uint32_t rs_memory_paths_count(rb_trace_arg_t *event, VALUE object);
/* Call in each GC, and when the tree is cleared: the last stack is remembered by addresses and nodes. */
void rs_memory_paths_forget(void);
/* After objects have moved. */
void rs_memory_paths_forget_addresses(void);
void rs_memory_paths_free(void);

#endif
