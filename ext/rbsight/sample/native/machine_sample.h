/* What a sample learns from the machine's registers and stack: its tier, the true line of JIT code, and with --native
 * its native frames. The signal handler only copies; the consumer unwinds the copy.
 * All else is under the log's lock. */
#ifndef RS_SAMPLE_NATIVE_MACHINE_SAMPLE_H
#define RS_SAMPLE_NATIVE_MACHINE_SAMPLE_H

#include "recording/serialize.h"
#include "unwind/unwind.h"
#include "vm/private/stack_copy.h"

/* Frames of the log that are not the VM's: no iseq, and one of these for a method. */
#define RS_ADDRESS_FRAME INT2FIX(0) /* `position` is the id of a code address */
#define RS_GC_FRAME INT2FIX(2) /* `position` is the GC's state, or 0 for the frame above a stack without Ruby code */
#define RS_LOOKUP_FRAME INT2FIX(1) /* `position` is the ID that is being looked up, or 0 */

typedef struct rs_machine rs_machine_t;

/* The sampler calls through this, so that a build without an unwinder needs none of these files. */
struct rs_machine {
    void (*reset)(rs_machine_t *machine);
    void (*free)(rs_machine_t *machine);
    /* On the sampler's own thread, as it begins and ends; and on any, after it has completed some stacks. */
    void (*enter_background)(void);
    void (*leave_background)(void);
    void (*rest)(void);

    /* In the signal handler. `fiber` is NULL on a thread that is not Ruby's. Returns how much of `room` it has used. */
    size_t (*copy)(rs_machine_t *machine, const void *context, rs_execution_context_t fiber, uint8_t *room,
                   size_t room_size, rs_unwinder_t *copy);
    /* Later: takes up such a copy, and completes the stack that was copied along with it. */
    void (*load)(rs_machine_t *machine, const rs_unwinder_t *copy, rs_execution_context_t fiber);
    rs_tier_t (*complete)(rs_machine_t *machine, rs_stack_copy_t *stack, rs_state_t gc_state, rs_jit_reason_t *reason);

    /* As the GC begins to mark: keeps the calling thread's stack, placed and pinned, so that no compaction spoils it.
     */
    void (*keep_collector)(rs_machine_t *machine, rs_stack_copy_t *scratch);
    /* Instead of complete(), when the handler could not copy Ruby's frames. False if they were not kept. */
    bool (*complete_collector)(rs_machine_t *machine, rs_stack_copy_t *stack, rs_state_t gc_state);

    /* For a snapshot. */
    void (*write_details)(rs_machine_t *machine, rs_buffer_t *details);
    rs_frame_t (*name_address)(rs_machine_t *machine, uint32_t id, bool complete, uint64_t *address);
    void (*write_code)(rs_machine_t *machine, rs_export_t *export, rs_buffer_t *doc);
};

/* With the GVL. Needs RS_CAN_UNWIND and RS_VM_EXECUTION. NULL when memory runs out. */
rs_machine_t *rs_machine_new(rs_recording_t *recording);

#endif
