/* What a thread is waiting for, and which locks it holds, as the VM has it. Without RS_VM_SCHEDULER nothing is known.
 */
#ifndef RS_VM_WAITING_H
#define RS_VM_WAITING_H

#include "vm/private/scheduler.h"

enum { RS_MAX_HELD_LOCKS = 4 };

/* A lock is a Mutex, or that of a Monitor. The addresses are only ever compared. */
typedef struct {
    uintptr_t awaited;
    uintptr_t held[RS_MAX_HELD_LOCKS]; /* the innermost first; 0 ends them */
    VALUE receiver;                    /* of the innermost frame */
    bool is_outside_ruby;              /* in a system call, or other C code that has let go of the GVL */
} rs_vm_waiting_t;

/* With the GVL. It finds out how this Ruby links the locks that a thread holds. */
void rs_vm_prepare_waiting(void);
/* Safe in a signal handler. No marking may begin meanwhile. */
rs_vm_waiting_t rs_vm_waiting(rs_vm_thread_t thread);

#endif
