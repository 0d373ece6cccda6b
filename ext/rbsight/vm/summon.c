#include "vm/summon.h"

#include <ruby/thread.h>

#include "os/system_call.h"
#include "vm/hooks.h"
#include "vm/private.h"
#include "vm/scheduler.h"

#ifdef RS_PRIVATE_VM
#include <dlfcn.h>

/* Ruby's methods that wait again when they are interrupted. Others, such as IO#sysread, raise. */
static const char *const PATIENT_NAMES[] = {
    "select", "wait",     "wait2",    "waitpid",   "waitpid2", "waitall",       "system",       "`",
    "flock",  "gets",     "readline", "readlines", "read",     "readpartial",   "each_line",    "each",
    "getc",   "readchar", "getbyte",  "readbyte",  "eof?",     "wait_readable", "wait_writable"};
enum { NEEDED_STACK_SIZE = 16 << 10 };

static ID patient_ids[RS_LENGTH(PATIENT_NAMES)];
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
    for (size_t i = 0; i < RS_LENGTH(PATIENT_NAMES); i++) patient_ids[i] = rb_intern(PATIENT_NAMES[i]);
    main_thread = rs_vm_thread_struct(rb_thread_main());
    return true;
}

/* A method written in Ruby that is innermost in a blocking region is one of the VM's builtins. */
static bool
is_part_of_ruby(const rb_method_definition_t *method)
{
    const void *function;
    Dl_info its, ruby;

    if (method->type != VM_METHOD_TYPE_CFUNC) return method->type == VM_METHOD_TYPE_ISEQ;
    memcpy(&function, &method->body.cfunc.func, sizeof(function));
    return dladdr(function, &its) && dladdr((const void *)rb_io_gets, &ruby) && its.dli_fbase == ruby.dli_fbase;
}

/* A compacting GC may have protected the page of the method entry. */
static bool
is_in_patient_method(const rb_thread_t *thread)
{
    const VALUE *env = thread->ec->cfp->ep;
    VALUE held;
    rb_method_entry_t entry;

    if (!rs_copy_guarded(&env[VM_ENV_DATA_INDEX_ME_CREF], &held, sizeof(held)) ||
        !rs_copy_guarded((const void *)held, &entry, sizeof(entry)) || (entry.flags & RUBY_T_MASK) != RUBY_T_IMEMO ||
        (entry.flags >> FL_USHIFT & IMEMO_MASK) != imemo_ment) {
        return false;
    }
    for (size_t i = 0; i < RS_LENGTH(patient_ids); i++) {
        if (entry.def->original_id == patient_ids[i]) return is_part_of_ruby(entry.def);
    }
    return false;
}

/* Sleeps, joins, queues and locks always do. In a blocking region, an extension's own unblocking function may cancel
 * its work, and Ruby's, which takes the thread, makes a system call fail. rb_io_wait(), through which sockets and
 * database drivers wait, retries its ppoll(). A read under IO#timeout would count its time afresh, and
 * File.read does not retry the opening of a named pipe. */
static bool
will_wait_again(const rb_thread_t *thread)
{
    pthread_t native;
    long id;

    if (!thread->blocking_region_buffer) return true;
    if (thread->unblock.arg != thread || !rs_vm_native_thread(thread, &native, &id)) return false;

    rs_system_call_t call = rs_system_call_of(id);
    return call == RS_CALL_PPOLL || (call == RS_CALL_OTHER && is_in_patient_method(thread));
}

/* As rb_threadptr_interrupt() does when a signal arrives. Until we unlock, the thread cannot leave its wait. */
static void
wake_main_thread(void)
{
    rb_thread_t *thread = main_thread;

    pthread_mutex_lock(&thread->interrupt_lock);
    if (thread->unblock.func) {
        rs_vm_trigger_job_on(thread);
        RUBY_VM_SET_POSTPONED_JOB_INTERRUPT(thread->ec);
        if (will_wait_again(thread)) thread->unblock.func(thread->unblock.arg);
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

    if (fiber->trace_arg || (const char *)fiber->cfp - (const char *)fiber->cfp->sp < NEEDED_STACK_SIZE ||
        ruby_stack_check())
        return false;
    fiber->interrupt_mask |= PENDING_INTERRUPT_MASK | TIMER_INTERRUPT_MASK;
    work();
    fiber->interrupt_mask = mask;
    return true;
}
#endif
