#include "recording/allocation_hooks.h"

#include "recording/session.h"

static struct {
    rs_hook_t all[2]; /* a recorder's, and the one that counts by line */
    void *states[2];
    bool are_aside;
    size_t allocated_before;
} hooks;

static size_t
allocated_so_far(void)
{
    return rb_gc_stat(ID2SYM(rb_intern("total_allocated_objects")));
}

static void
replace(rs_hook_t old, rs_hook_t hook, void *state)
{
    size_t at = hooks.all[0] != old;

    hooks.all[at] = hook;
    hooks.states[at] = state;
}

void
rs_allocation_hook_add(rs_hook_t hook, void *state)
{
    allocated_so_far(); /* its first call allocates */
    replace(NULL, hook, state);
    if (!hooks.are_aside) rs_vm_add_hook_with(hook, RUBY_INTERNAL_EVENT_NEWOBJ, state);
}

void
rs_allocation_hook_remove(rs_hook_t hook)
{
    if (hooks.all[0] != hook && hooks.all[1] != hook) return;
    replace(hook, NULL, NULL);
    rs_vm_remove_hook(hook);
    hooks.are_aside &= hooks.all[0] || hooks.all[1];
}

void
rs_allocation_hooks_step_aside(void)
{
    if (hooks.are_aside || !rs_session_on_main_ractor()) return;
    hooks.are_aside = true;
    hooks.allocated_before = allocated_so_far() - 1;
    for (size_t i = 0; i < RS_LENGTH(hooks.all); i++) {
        if (hooks.all[i]) rs_vm_remove_hook(hooks.all[i]);
    }
}

bool
rs_allocation_hooks_are_aside(void)
{
    return hooks.are_aside;
}

void
rs_allocation_hooks_return(rs_recording_t *recording)
{
    if (!hooks.are_aside) return;
    hooks.are_aside = false;
    if (!recording->paused)
        recording->losses[RS_LOSS_OBJECTS_AFTER_OVERFLOW] += allocated_so_far() - hooks.allocated_before;
    for (size_t i = 0; i < RS_LENGTH(hooks.all); i++) {
        if (hooks.all[i]) rs_vm_add_hook_with(hooks.all[i], RUBY_INTERNAL_EVENT_NEWOBJ, hooks.states[i]);
    }
}
