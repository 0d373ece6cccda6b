/* Has a running thread copy its own stacks, in a signal handler, while the ticker waits. */
#include "os/clock.h"
#include "os/interrupt.h"
#include "os/thread.h"
#include "record/gc_pauses.h"
#include "record/sample_state.h"

#ifdef RS_PRIVATE_VM
#include <dlfcn.h>

enum { PAGE_BITS = 12 };

/* What the signal handler is asked for, and answers. */
static struct {
    rs_vm_thread_t thread;
    rs_state_t gc_state;
    bool copied, displaced;
    uint64_t fingerprint; /* of the stack at the tick */
    int core;
    uint64_t took_ns;
    uintptr_t page, jit_page; /* where the thread was interrupted, and the last such page that held JIT code */
} call;

static void
copy_own_stack(void *context)
{
    uint64_t start_ns = rs_clock_monotonic_ns();
    rs_fiber_t fiber = rs_vm_fiber_of(call.thread);

    call.core = rs_thread_core();
    call.gc_state = rs_gc_state();
    call.copied = rs_stacks_are_readable(call.gc_state);
    if (call.copied)
        (rs_sampling.recording->options.native ? rs_vm_copy_stack_with_entries : rs_vm_copy_stack)(fiber,
                                                                                                   rs_sampling.copy);
    call.displaced = rs_interrupted_system_call(context) && rs_vm_stack_fingerprint(fiber) != call.fingerprint;
    rs_machine_copy(context, fiber);
    call.page = rs_interrupted_address(context) >> PAGE_BITS;
    /* JIT code is never halfway through malloc or a change to the VM's tables, so here it is as safe to drain as at a
     * safepoint, and the method stays in JIT code. */
    if (rs_sampling.wants_drain && call.page && call.page == call.jit_page && !rs_vm_other_ractors()) rs_log_drain();
    call.took_ns = rs_clock_monotonic_ns() - start_ns;
}

static void
copy_machine_stack(void *context)
{
    rs_machine_copy(context, rs_vm_fiber_of(call.thread));
}

static bool
was_in_jit_code(rs_tier_t tier)
{
    return rs_machine_is_on() ? tier == RS_TIER_JIT : !dladdr((void *)(call.page << PAGE_BITS), &(Dl_info){0});
}

bool
rs_signal_holder(const rs_sampled_thread_t *thread, rs_answer_t *answer)
{
    /* Delivering a signal and returning from it, which the handler cannot time. */
    const uint64_t LONGEST_DELIVERY_NS = 10000;
    uint64_t start_ns = rs_clock_monotonic_ns();
    int own_core = rs_thread_core();

    call.thread = thread->vm;
    call.fingerprint = thread->fingerprint;
    if (!rs_interrupt(thread->native, thread->kernel_id, thread->on_cpu, copy_own_stack)) return false;

    uint64_t waited_ns = rs_clock_monotonic_ns() - start_ns, most_ns = call.took_ns + LONGEST_DELIVERY_NS;
    *answer = (rs_answer_t){.gc_state = call.gc_state, .held_up_ns = waited_ns < most_ns ? waited_ns : most_ns};
    answer->is_displaced = call.displaced && !call.gc_state;
    answer->shares_core = call.core == own_core;
    if (call.copied) answer->tier = rs_machine_complete(rs_sampling.copy, call.gc_state);
    answer->has_stack = call.copied || rs_machine_complete_collector(rs_sampling.copy, call.gc_state);
    if (rs_sampling.wants_drain && was_in_jit_code(answer->tier)) call.jit_page = call.page;
    return true;
}

/* Its Ruby frames stand still, so the ticker copies those itself. */
bool
rs_signal_without_gvl(const rs_sampled_thread_t *thread, rs_answer_t *answer)
{
    call.thread = thread->vm;
    if (!rs_interrupt(thread->native, thread->kernel_id, thread->on_cpu, copy_machine_stack)) return false;
    rs_vm_copy_stack_with_entries(rs_vm_fiber_of(thread->vm), rs_sampling.copy);
    *answer = (rs_answer_t){.has_stack = true, .tier = rs_machine_complete(rs_sampling.copy, RS_STATE_NONE)};
    return true;
}
#endif
