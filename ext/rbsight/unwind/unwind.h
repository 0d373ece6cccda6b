/* Steps from an x86-64 frame to its caller, on a copy of the stack. Like unwind/eh_frame.h it allocates nothing, takes
 * no lock and checks every read. */
#ifndef RS_UNWIND_UNWIND_H
#define RS_UNWIND_UNWIND_H

#include "unwind/eh_frame.h"

typedef struct {
    uint64_t registers[RS_REGISTER_COUNT];
    rs_region_t stack;
    bool reaches_base; /* the copy ends where the stack does */
} rs_unwinder_t;

typedef enum { RS_STEPPED, RS_AT_ROOT, RS_STUCK } rs_step_t;

/* Each step moves the stack pointer up, so a walk ends. After any other result the registers are as they were. */
rs_step_t rs_unwind_step(rs_unwinder_t *unwinder, const rs_unwind_rule_t *rule);
/* For the innermost frame, where it has no rule: as if it had only just been called. */
rs_step_t rs_unwind_bare_step(rs_unwinder_t *unwinder);

typedef enum { RS_NOT_CODE, RS_GENERATED_CODE, RS_CALLS_JIT_CODE } rs_return_kind_t;
/* Tells what a word would be as a return address. */
typedef rs_return_kind_t (*rs_classify_return_t)(uint64_t address);

/* JIT code has no rules. These step over all of it, to the C function that called it. */
rs_step_t rs_unwind_yjit_step(rs_unwinder_t *unwinder, rs_classify_return_t classify);
rs_step_t rs_unwind_zjit_step(rs_unwinder_t *unwinder, rs_classify_return_t classify);

#endif
