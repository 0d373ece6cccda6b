/* What a sample learns from the machine's registers and stack: its tier, the true line of JIT code, and with --native
 * its native frames. The signal handler only copies; the consumer unwinds the copy.
 * All else is under the log's lock, and does nothing where there is no unwinder. */
#ifndef RS_SAMPLE_NATIVE_MACHINE_SAMPLE_H
#define RS_SAMPLE_NATIVE_MACHINE_SAMPLE_H

#include "recording/serialize.h"
#include "unwind/unwind.h"
#include "vm/private/stack_copy.h"

/* Frames of the log that are not the VM's: no iseq, and one of these for a method. */
#define RS_ADDRESS_FRAME INT2FIX(0) /* `position` is a place in machine code */
#define RS_GC_FRAME INT2FIX(2) /* `position` is the GC's state, or 0 for the frame above a stack without Ruby code */
#define RS_LOOKUP_FRAME INT2FIX(1) /* `position` is the ID that is being looked up, or 0 */

/* Why native frames cannot be had here, or NULL. */
const char *rs_machine_unavailable_reason(void);

/* With the GVL. False when memory runs out. */
bool rs_machine_start(rs_recording_t *recording);
bool rs_machine_is_on(void);
void rs_machine_forget(void);
void rs_machine_free(void);
/* On the sampler's own thread, as it begins and ends; and on any, after it has completed some stacks. */
void rs_machine_enter_background(void);
void rs_machine_leave_background(void);
void rs_machine_rest(void);

/* In the signal handler. `fiber` is NULL on a thread that is not Ruby's. Returns how much of `room` it has used. */
size_t rs_machine_copy(const void *context, rs_execution_context_t fiber, uint8_t *room, size_t room_size,
                       rs_unwinder_t *copy);
/* Later: takes up such a copy, and completes the stack that was copied along with it. */
void rs_machine_load(const rs_unwinder_t *copy, rs_execution_context_t fiber);
rs_tier_t rs_machine_complete(rs_stack_copy_t *stack, rs_state_t gc_state);

/* As the GC begins to mark: keeps the calling thread's stack, placed and pinned, so that no compaction spoils it. */
void rs_machine_keep_collector(rs_stack_copy_t *scratch);
/* In place of rs_machine_complete(), when the handler could not copy Ruby's frames. False if they were not kept. */
bool rs_machine_complete_collector(rs_stack_copy_t *stack, rs_state_t gc_state);

/* For the export. */
void rs_machine_write_details(rs_buffer_t *details);
rs_frame_t rs_machine_name_address(uint32_t place, bool complete, uint64_t *address);
void rs_machine_write_code(rs_export_t *export, rs_buffer_t *doc);

#endif
