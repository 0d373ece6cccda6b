/* A thread's state and name, from what the VM and the kernel say of it. */
#ifndef RS_REMOTE_STATES_H
#define RS_REMOTE_STATES_H

#include "remote/stack.h"
#include "remote/task.h"
#include "remote/threads.h"

typedef enum {
    RS_REMOTE_RUNNING,
    RS_REMOTE_GVL_WAIT,
    RS_REMOTE_BLOCKED,
    RS_REMOTE_CPU_WAIT,
    RS_REMOTE_GC_MARK,
    RS_REMOTE_GC_SWEEP,
    RS_REMOTE_STATE_COUNT
} rs_remote_state_t;

/* As in a profile. */
extern const char *const RS_REMOTE_STATE_NAMES[RS_REMOTE_STATE_COUNT];

/* Whether the VM alone cannot tell if it works or waits. */
static inline bool
rs_remote_may_run(const rs_remote_thread_t *thread)
{
    return thread->holds_gvl || (thread->is_in_blocking_region && !thread->waits_for_gvl);
}

/* Its id in our PID namespace, or 0. */
int rs_remote_task_id(const rs_remote_vm_t *vm, const rs_remote_thread_t *thread);
/* Never RS_REMOTE_CPU_WAIT, which one look cannot tell from running. */
rs_remote_state_t rs_remote_state(const rs_remote_thread_t *thread, const rs_task_t *task);
/* Its own name, or "main", or where its block is. */
void rs_remote_add_thread_name(const rs_remote_codes_t *codes, const rs_remote_thread_t *thread,
                               const rs_remote_stack_t *stack, rs_buffer_t *name);

#endif
