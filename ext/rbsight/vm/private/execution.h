/* How the VM's frames relate to machine code. Everything here needs RS_VM_EXECUTION and allocates no object. */
#ifndef RS_VM_PRIVATE_EXECUTION_H
#define RS_VM_PRIVATE_EXECUTION_H

#include "unwind/registers.h"
#include "vm/private/frames.h"

/* Some address in the interpreter's loop. */
uint64_t rs_vm_interpreter_address(void);

/* Safe in a signal handler. */
rs_stack_bounds_t rs_vm_machine_stack(rs_execution_context_t fiber);

/* The rest take a frame as it was read, before rs_vm_place_frame(). */

/* 0 unless it is the frame of a C method. */
uint64_t rs_vm_c_function(const rs_vm_frame_t *frame);
/* False unless it runs bytecode. The size is in bytes. */
bool rs_vm_bytecode(const rs_vm_frame_t *frame, uint64_t *start, uint64_t *size);
/* Whether its method has been compiled, on a Ruby that has ZJIT. */
bool rs_vm_is_compiled(const rs_vm_frame_t *frame);
/* The name that it is calling; 0 if it is at no call site, or at `super` on a Ruby that keeps no name there. */
ID rs_vm_name_being_called(const rs_vm_frame_t *frame);
bool rs_vm_is_passing_keyword_splat(const rs_vm_frame_t *frame);
/* Whether it is the frame of a method of Integer. */
bool rs_vm_is_integer_method(const rs_vm_frame_t *frame);

#endif
