/* Counts a call where frames cannot be read, from a copy of the whole stack. */
#include "counts/state.h"
#include "vm/hooks.h"
#include "vm/overflow.h"
#include "vm/own_stack.h"

static rs_stack_copy_t *copy;

static void
on_call(VALUE unused, rb_trace_arg_t *event)
{
    rs_counter_t *counter = rs_counting.has_forked ? rs_counts_after_fork() : rs_counting.counter;
    rs_call_paths_t *paths = rs_counting.sets;

    rs_vm_guard_call(event, RUBY_EVENT_CALL);
    if (!counter) return;
    rs_vm_copy_own_stack(copy);

    uint32_t id = rs_call_paths_child(paths, 0, 0, rb_thread_current());
    for (size_t i = 0; i < copy->count; i++) id = rs_call_paths_below(paths, id, &copy->frames[i]);
    rs_counts_count(counter, paths, id);
    if (paths->places.count == paths->paths.count) return;
    /* This API cannot name a frame during a GC. */
    rs_tables_lock();
    rs_counts_name(counter, paths);
    rs_tables_unlock();
}

static bool
start(void)
{
    copy = malloc(sizeof(*copy));
    if (copy) rs_vm_add_hook(on_call, RUBY_EVENT_CALL);
    return copy;
}

static void
stop(void)
{
    rs_vm_remove_hook(on_call);
    free(copy);
    copy = NULL;
}

const rs_call_source_t rs_public_hook_source = {.start = start, .stop = stop};
