#include "vm/summon.h"

#include <ruby/thread.h>

#include "vm/hooks.h"
#include "vm/private.h"
#include "vm/scheduler.h"

#ifdef RS_PRIVATE_VM
static rb_thread_t *main_thread;

static void
do_nothing(void *unused)
{
}

static void *
finds_own_unblock(void *thread)
{
    const struct rb_unblock_callback *unblock = &((const rb_thread_t *)thread)->unblock;

    return unblock->func == do_nothing && unblock->arg == &main_thread ? thread : NULL;
}

bool
rs_vm_prepare_summons(void)
{
    rb_thread_t *current = rs_vm_thread_struct(rb_thread_current());

    if (!main_thread && (current->ec->thread_ptr != current ||
                         !rb_nogvl(finds_own_unblock, current, do_nothing, &main_thread, RB_NOGVL_UBF_ASYNC_SAFE))) {
        return false;
    }
    main_thread = rs_vm_thread_struct(rb_thread_main());
    return true;
}

/* As rb_threadptr_interrupt() does when a signal arrives: the thread checks its interrupts and goes back to waiting.
 * An extension's own unblocking function may cancel its work, such as a query, so only Ruby's are called. Those of a
 * blocking region all take the thread. */
static void
wake_main_thread(void)
{
    rb_thread_t *thread = main_thread;

    pthread_mutex_lock(&thread->interrupt_lock);
    if (thread->unblock.func) {
        rs_vm_trigger_job_on(thread);
        RUBY_VM_SET_POSTPONED_JOB_INTERRUPT(thread->ec);
        if (!thread->blocking_region_buffer || thread->unblock.arg == thread) thread->unblock.func(thread->unblock.arg);
    }
    pthread_mutex_unlock(&thread->interrupt_lock);
}

void
rs_vm_summon(void)
{
    rs_vm_thread_t holder = rs_vm_gvl_holder();

    if (rs_vm_has_mn_threads()) {
        rs_vm_trigger_job();
    } else if (rs_vm_lock_scheduler()) {
        holder = rs_vm_gvl_holder();
        if (holder) rs_vm_trigger_job_on(holder);
        rs_vm_unlock_scheduler();
    }
    if (!holder) wake_main_thread();
}

bool
rs_vm_run_undisturbed(void (*work)(void))
{
    rb_execution_context_t *fiber = rs_vm_thread_struct(rb_thread_current())->ec;
    rb_atomic_t mask = fiber->interrupt_mask;

    if (fiber->trace_arg) return false;
    fiber->interrupt_mask |= PENDING_INTERRUPT_MASK | TIMER_INTERRUPT_MASK;
    work();
    fiber->interrupt_mask = mask;
    return true;
}
#endif
