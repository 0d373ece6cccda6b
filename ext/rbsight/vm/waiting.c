#include "vm/waiting.h"

#include "vm/private/headers.h"

#ifdef RS_PRIVATE_VM
/* rb_mutex_t is in no header. This word of it, plus one, points to the next that its thread holds. */
static size_t link_word;

static uintptr_t
struct_of(VALUE mutex)
{
#if RS_RUBY_SERIES >= 303
    return (uintptr_t)RTYPEDDATA_GET_DATA(mutex);
#else
    return (uintptr_t)RTYPEDDATA_DATA(mutex);
#endif
}

void
rs_vm_prepare_waiting(void)
{
    if (link_word || !rs_vm_can_read(RS_VM_SCHEDULER)) return;

    const rb_thread_t *thread = rs_vm_thread_struct(rb_thread_current());
    VALUE outer = rb_mutex_new(), inner = rb_mutex_new();
    enum { WORDS = 3 }; /* no Mutex is smaller */

    rb_mutex_trylock(outer);
    rb_mutex_trylock(inner);
    if ((uintptr_t)thread->keeping_mutexes == struct_of(inner) && !thread->locking_mutex) {
        for (size_t i = 0; i < WORDS; i++) {
            if (((const uintptr_t *)struct_of(inner))[i] == struct_of(outer)) link_word = i + 1;
        }
    }
    rb_mutex_unlock(inner);
    rb_mutex_unlock(outer);
}

rs_vm_waiting_t
rs_vm_waiting(rs_vm_thread_t thread)
{
    const volatile rb_thread_t *th = thread;
    const rb_execution_context_t *ec = th->ec;
    const rb_control_frame_t *cfp = ec ? ec->cfp : NULL;
    rs_vm_waiting_t waiting = {.is_outside_ruby = th->blocking_region_buffer != NULL};
    VALUE mutex = th->locking_mutex;

    if (!link_word) return waiting;
    if (mutex) waiting.awaited = struct_of(mutex);
    if (cfp && ec->vm_stack && cfp < RUBY_VM_END_CONTROL_FRAME(ec)) waiting.receiver = cfp->self;

    uintptr_t held = (uintptr_t)th->keeping_mutexes;
    for (size_t i = 0; held && i < RS_MAX_HELD_LOCKS; i++) {
        waiting.held[i] = held;
        /* A sweep frees a lock that nothing refers to, even if it is held. */
        held = rb_during_gc() ? 0 : ((const uintptr_t *)held)[link_word - 1];
    }
    return waiting;
}
#else
void
rs_vm_prepare_waiting(void)
{
}

rs_vm_waiting_t
rs_vm_waiting(rs_vm_thread_t thread)
{
    return (rs_vm_waiting_t){0};
}
#endif
