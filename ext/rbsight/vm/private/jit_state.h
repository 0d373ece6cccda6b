/* What a JIT has made of a frame's code. Needs RS_VM_EXECUTION. It only reads, so it may run beside Ruby. */
#ifndef RS_VM_PRIVATE_JIT_STATE_H
#define RS_VM_PRIVATE_JIT_STATE_H

#include "vm/private/frames.h"

typedef struct {
    bool has_entry;    /* the interpreter's calls of it go to JIT code */
    bool was_compiled; /* by YJIT, perhaps only for callers in JIT code, and perhaps invalidated since */
    bool has_begun;    /* the frame is past its first instruction */
    bool is_traced;    /* a TracePoint or Coverage listens to its instructions */
    bool is_callable;  /* a method or a block */
    bool is_clause;    /* of rescue or ensure */
    uint64_t calls;    /* by the interpreter or C, while a JIT was on and it had no entry */
} rs_jit_state_t;

/* False unless the frame runs bytecode. */
bool rs_vm_jit_state(const rs_vm_frame_t *frame, rs_jit_state_t *state);
/* The number of the call at which a method is compiled, which may change. NULL if this Ruby does not export it. */
const volatile uint32_t *rs_vm_find_jit_threshold(bool is_zjit);

#endif
