/* Puts a Ruby stack and the native stack that runs it into one order. Both are given outermost first. */
#ifndef RS_UNWIND_MERGE_STACKS_H
#define RS_UNWIND_MERGE_STACKS_H

#include "util/base.h"

/* What ties a Ruby frame to the native stack: one of these, or the address of a C method's function. */
enum {
    RS_LINK_NONE,  /* Ruby code that Ruby code called */
    RS_LINK_ENTRY, /* Ruby code that C code called, through a new run of the VM */
    RS_LINK_C      /* a C method whose function is not known */
};

typedef struct {
    uint64_t function;
    bool starts_run; /* vm_exec() */
    bool runs_ruby;  /* the interpreter or JIT code */
} rs_native_link_t;

/* Sets `outside[i]` to the number of native frames that come before Ruby frame `i`, which never falls as `i` grows.
 * Unless `complete`, the outermost native frames are missing. */
void rs_merge_native_stack(const uint64_t *ruby, size_t ruby_count, const rs_native_link_t *native, size_t native_count,
                           bool complete, uint32_t *outside);

#endif
