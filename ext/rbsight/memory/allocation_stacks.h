/* From a new object to its node in the tree: thread, stack, then class. Allocates no object. */
#ifndef RS_MEMORY_ALLOCATION_STACKS_H
#define RS_MEMORY_ALLOCATION_STACKS_H

#include "recording/recording.h"
#include "vm/private/stack_copy.h"

/* A frame of the last stack. Most allocations share all but the innermost few with the one before. */
typedef struct {
    rs_vm_frame_t frame; /* as read, with its pc */
    uint32_t node;
    uint32_t attributed_node; /* the node that objects made here count toward; 0 if they are rbsight's own */
} rs_allocation_step_t;

typedef struct {
    rs_recording_t *recording;
    rs_stack_copy_t *copy;
    rs_allocation_step_t *steps; /* the first stands for the thread */
    size_t depth;
    VALUE thread;
    RS_VECTOR(uint8_t) attributions; /* by frame */
    uint32_t outside_frame, cut_frame, code_class, variables_class;
} rs_allocation_stacks_t;

/* False when memory runs out. */
bool rs_allocation_stacks_start(rs_allocation_stacks_t *stacks, rs_recording_t *recording);
/* Adds the object to its node's `count`, and returns the node; 0 for an object that is not recorded. */
uint32_t rs_allocation_stacks_count(rs_allocation_stacks_t *stacks, rb_trace_arg_t *event, VALUE object);
/* Call in each GC, and when the tree is cleared: the last stack is remembered by addresses and nodes. */
void rs_allocation_stacks_drop_last(rs_allocation_stacks_t *stacks);
/* After objects have moved. */
void rs_allocation_stacks_drop_addresses(rs_allocation_stacks_t *stacks);
void rs_allocation_stacks_free(rs_allocation_stacks_t *stacks);

#endif
