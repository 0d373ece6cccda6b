/* What a sample learns from the machine's registers and stack: its tier, the true line of JIT code, and with --native
 * its native frames. The signal handler only copies; the ticker unwinds the copy while the program runs on.
 * All of this is under the sampler's lock, and does nothing where there is no unwinder. */
#ifndef RS_MACHINE_SAMPLE_H
#define RS_MACHINE_SAMPLE_H

#include "record/export.h"
#include "vm/stack_copy.h"

/* Frames of the log that are not the VM's: no iseq, and one of these for a method. */
#define RS_NAMED_FRAME INT2FIX(0)  /* `position` is a frame of the recording's names */
#define RS_LOOKUP_FRAME INT2FIX(1) /* `position` is the ID that is being looked up, or 0 */

/* Why native frames cannot be had here, or NULL. */
const char *rs_machine_fault(void);

/* With the GVL. False when memory runs out. */
bool rs_machine_start(rs_recording_t *recording);
bool rs_machine_is_on(void);
void rs_machine_forget(void);
void rs_machine_free(void);
/* On the ticker's thread, as it begins and ends. */
void rs_machine_enter_ticker(void);
void rs_machine_leave_ticker(void);

/* In the signal handler. */
void rs_machine_copy(const void *context, rs_fiber_t fiber);
/* Then, on the ticker: completes the stack that was copied along with it. */
rs_tier_t rs_machine_complete(rs_stack_copy_t *stack, rs_state_t gc_state);
/* For a thread that runs C without the GVL, and was not interrupted. */
rs_tier_t rs_machine_tier_without_gvl(const rs_stack_copy_t *stack);

/* As the GC begins to mark: keeps the calling thread's stack in a form that no compaction spoils. */
void rs_machine_keep_collector(rs_stack_copy_t *scratch);
/* In place of rs_machine_complete(), when the handler could not copy Ruby's frames. False if they were not kept. */
bool rs_machine_complete_collector(rs_stack_copy_t *stack, rs_state_t gc_state);

/* For the export. */
void rs_machine_write_details(rs_buffer_t *details);
rs_frame_t rs_machine_name_place(uint32_t place, bool complete, uint64_t *address);
void rs_machine_write_code(rs_export_t *export, rs_buffer_t *doc);

#endif
