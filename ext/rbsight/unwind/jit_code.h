/* Maps an address in YJIT's or ZJIT's code to its bytecode, from the machine code alone.
 *
 * JIT code keeps no program counter, but it holds pointers into the bytecode: it stores one before each call, and one
 * in the side exit that each guard jumps to. The nearest such anchor tells which instruction is running. */
#ifndef RS_UNWIND_JIT_CODE_H
#define RS_UNWIND_JIT_CODE_H

#include "unwind/x86.h"

typedef struct {
    /* Some bytes from the address on, at least an instruction's worth where it is readable. Valid until the next call.
     */
    rs_region_t (*read)(uint64_t address);
    uint64_t bytecode, bytecode_size; /* the method's, in bytes */
    uint64_t undef;                   /* Qundef */
} rs_jit_method_t;

/* Positions are in words, and lie just past the start of their instruction or at its end; 0 is none. */

/* `address` is where an instruction starts. */
uint32_t rs_jit_position_at(const rs_jit_method_t *method, uint64_t address);
/* Of the call that returns to `address`. */
uint32_t rs_jit_position_of_call(const rs_jit_method_t *method, uint64_t address);

/* Whether a side exit, of any method, starts there. */
bool rs_jit_is_exit(const rs_jit_method_t *method, uint64_t address);
/* What follows such code is the callee's. */
bool rs_jit_ends_with_frame_push(rs_region_t code);

#endif
