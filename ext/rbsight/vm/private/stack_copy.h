/* Copying a whole Ruby stack for a sample. Everything here needs RS_VM_FRAMES and allocates no object. */
#ifndef RS_VM_PRIVATE_STACK_COPY_H
#define RS_VM_PRIVATE_STACK_COPY_H

#include "vm/private/frames.h"

/* Ruby's default stack holds about 12,000. */
#define RS_MAX_DEPTH 20000

typedef struct {
    rs_vm_frame_t *frames; /* outermost first; they end where `room` ends */
    size_t count;
    bool cut;            /* the outermost frames did not fit */
    bool has_jit_return; /* YJIT's code entered the innermost frame, whoever runs it now */
    rs_vm_frame_t room[RS_MAX_DEPTH];
    bool is_entry[RS_MAX_DEPTH]; /* beside `room`, where asked for: C code started a run of the VM for this frame */
} rs_stack_copy_t;

/* For a fiber that stands still, or is the caller's own. Safe in a signal handler. */
void rs_vm_copy_stack(rs_execution_context_t fiber, rs_stack_copy_t *copy);
void rs_vm_copy_stack_with_entries(rs_execution_context_t fiber, rs_stack_copy_t *copy);

/* For a fiber that may start to run at any moment. Take a snapshot, which follows no pointer; make sure that the
 * fiber did not run meanwhile; then read the snapshot, before the GC next marks. */
bool rs_vm_snapshot_stack(rs_execution_context_t fiber, rs_buffer_t *snapshot);
void rs_vm_copy_snapshot(const rs_buffer_t *snapshot, rs_stack_copy_t *copy);

/* Differs, as a rule, if the fiber has moved. It looks only at the innermost frames, and follows no pointer from
 * them, so the fiber may be running. */
uint64_t rs_vm_stack_fingerprint(rs_execution_context_t fiber);

#endif
