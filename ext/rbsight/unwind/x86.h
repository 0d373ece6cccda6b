/* Measures the x86-64 instructions that Ruby's JITs emit, and tells the few kinds apart that matter for following
 * their code. It serves inside the profiled process, where a whole disassembler would be too much to load. */
#ifndef RS_UNWIND_X86_H
#define RS_UNWIND_X86_H

#include "util/cursor.h"

#define RS_X86_LONGEST 15

typedef enum {
    RS_X86_UNKNOWN,
    RS_X86_PLAIN,
    RS_X86_CONSTANT, /* moves `value` into a register or memory */
    RS_X86_BRANCH,   /* to `value`, on a condition */
    RS_X86_JUMP,     /* to `value` */
    RS_X86_CALL,
    RS_X86_LEAVE /* returns, traps, or jumps to a computed address */
} rs_x86_kind_t;

typedef struct {
    rs_x86_kind_t kind;
    uint8_t size;
    uint64_t value;
} rs_x86_instruction_t;

typedef struct {
    uint64_t address; /* 0 if there is none */
    bool is_slot;     /* the function's address is stored there */
} rs_x86_target_t;

/* The first instruction of `code`. */
rs_x86_instruction_t rs_x86_decode(rs_region_t code);
/* Whether `code` ends with a call through a register or memory. */
bool rs_x86_ends_with_indirect_call(rs_region_t code);
/* What `code` calls or jumps to at once, or the wide constant that it loads, as a JIT does to call a distant function.
 */
rs_x86_target_t rs_x86_target(rs_region_t code);

#endif
