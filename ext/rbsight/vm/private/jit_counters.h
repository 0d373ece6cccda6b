/* The counters that YJIT and ZJIT keep. Needs RS_VM_EXECUTION. */
#ifndef RS_VM_PRIVATE_JIT_COUNTERS_H
#define RS_VM_PRIVATE_JIT_COUNTERS_H

#include "vm/layout.h"

typedef struct {
    char name[64]; /* as the profile's details have it */
    int64_t value;
    bool is_level; /* of the whole process, where the others are for the recording */
} rs_jit_counter_t;

typedef RS_VECTOR(rs_jit_counter_t) rs_jit_counters_t;

/* Returns the name of the JIT that is on, or NULL. This runs a method of Ruby's own, where no TracePoint sees it and
 * no interrupt lands in it. */
const char *rs_vm_read_jit_counters(rs_jit_counters_t *counters);

#endif
