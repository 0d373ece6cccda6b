/* The hooks on Ruby's allocator. Near the end of a stack they step aside (vm/overflow.h) until after the next GC, and
 * what is allocated meanwhile is a loss. */
#ifndef RS_RECORDING_ALLOCATION_HOOKS_H
#define RS_RECORDING_ALLOCATION_HOOKS_H

#include "recording/recording.h"
#include "vm/hooks.h"
#include "vm/overflow.h"

void rs_allocation_hook_add(rs_hook_t hook, void *state);
void rs_allocation_hook_remove(rs_hook_t hook);

void rs_allocation_hooks_step_aside(void);

/* Every hook starts with this, and returns if it is true. */
static inline bool
rs_allocation_hooks_must_leave(void)
{
    if (!rs_vm_nears_overflow()) return false;
    rs_allocation_hooks_step_aside();
    return true;
}

bool rs_allocation_hooks_are_aside(void);
/* At a safepoint: brings them back, and counts what they missed. */
void rs_allocation_hooks_return(rs_recording_t *recording);

#endif
