#include "remote/states.h"

#include <stdio.h>

#include "remote/objects.h"

const char *const RS_REMOTE_STATE_NAMES[] = {"running", "gvl_wait", "blocked", "cpu_wait", "gc_mark", "gc_sweep"};

int
rs_remote_task_id(const rs_remote_vm_t *vm, const rs_remote_thread_t *thread)
{
    int pid = vm->memory->pid, id = rs_task_find(pid, rs_remote_native_id(vm, thread));

    /* Most releases keep the parent's id after a fork. */
    return !id && thread->is_main ? pid : id;
}

rs_remote_state_t
rs_remote_state(const rs_remote_thread_t *thread, const rs_task_t *task)
{
    if (!rs_remote_may_run(thread)) return thread->waits_for_gvl ? RS_REMOTE_GVL_WAIT : RS_REMOTE_BLOCKED;

    char state = rs_task_state(task);
    if (state ? state != 'R' : !thread->holds_gvl) return RS_REMOTE_BLOCKED;
    if (thread->gc == RS_REMOTE_NO_GC) return RS_REMOTE_RUNNING;
    return thread->gc == RS_REMOTE_MARKING ? RS_REMOTE_GC_MARK : RS_REMOTE_GC_SWEEP;
}

static const rs_remote_function_t *
outermost_function(const rs_remote_codes_t *codes, const rs_remote_stack_t *stack)
{
    for (size_t i = 0; i < stack->count; i++) {
        if (stack->items[i].function != RS_NONE) return rs_remote_function(codes, stack->items[i].function);
    }
    return NULL;
}

void
rs_remote_add_thread_name(const rs_remote_codes_t *codes, const rs_remote_thread_t *thread,
                          const rs_remote_stack_t *stack, rs_buffer_t *name)
{
    const rs_remote_function_t *origin = outermost_function(codes, stack);

    if (rs_remote_add_string(codes->vm, thread->name, name)) return;
    rs_buffer_add_text(name, thread->is_main ? "main" : "thread");
    if (thread->is_main || !origin || origin->file == RS_NONE) return;

    const char *path = rs_pool_at(&codes->strings, origin->file), *slash = strrchr(path, '/');
    char line[16];
    (void)snprintf(line, sizeof(line), ":%d", origin->line);
    rs_buffer_add_text(name, " at ");
    rs_buffer_add_text(name, slash ? slash + 1 : path);
    rs_buffer_add_text(name, line);
}
