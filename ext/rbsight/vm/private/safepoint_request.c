#include "vm/private/safepoint_request.h"

#include <ruby/io.h>
#include <ruby/thread.h>

#include "os/probe.h"
#include "os/system_call.h"
#include "vm/hooks.h"
#include "vm/private/headers.h"
#include "vm/private/scheduler.h"
#include "vm/backend.h"

#include <dlfcn.h>

/* Ruby's methods that wait again when they are interrupted. Others, such as IO#sysread, raise. */
static const char *const RESTARTABLE_NAMES[] = {"select", "wait", "wait2", "waitpid", "waitpid2", "waitall", "system",
                                                "`", "flock", "wait_readable", "wait_writable", "accept", "recv",
                                                "recvfrom",
                                                /* From here on they read, and may open a file first. */
                                                "gets", "readline", "readlines", "read", "readpartial", "each_line",
                                                "each", "getc", "readchar", "getbyte", "readbyte", "eof?"};
enum { FIRST_READING_NAME = 14 };
enum { NEEDED_STACK_SIZE = 16 << 10 };

static ID restartable_ids[RS_LENGTH(RESTARTABLE_NAMES)];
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
rs_private_prepare_safepoint_requests(void)
{
    rb_thread_t *current = rs_vm_thread_struct(rb_thread_current());

    if (!main_thread && (current->ec->thread_ptr != current ||
                         !rb_nogvl(finds_own_unblock, current, do_nothing, &main_thread, RB_NOGVL_UBF_ASYNC_SAFE))) {
        return false;
    }
    for (size_t i = 0; i < RS_LENGTH(RESTARTABLE_NAMES); i++) restartable_ids[i] = rb_intern(RESTARTABLE_NAMES[i]);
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
    if (!dladdr(function, &its) || !dladdr((const void *)rb_io_gets, &ruby)) return false;

    const char *file = strrchr(its.dli_fname, '/');
    return its.dli_fbase == ruby.dli_fbase || (file && (!strcmp(file, "/socket.so") || !strcmp(file, "/wait.so")));
}

static bool
is_io_without_timeout(const rs_probe_t *probe, VALUE receiver)
{
    struct RFile file;

    if (RB_SPECIAL_CONST_P(receiver) || !rs_probe_copy(probe, (const void *)receiver, &file, sizeof(file)))
        return false;
    if ((file.basic.flags & RUBY_T_MASK) != RUBY_T_FILE || !file.fptr) return false;
#if RS_RUBY_SERIES >= 302
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* rb_io_timeout() needs the GVL */
    return !RTEST(file.fptr->timeout);
#pragma GCC diagnostic pop
#else
    return true;
#endif
}

/* Objects are read through the probe, since a compacting GC may have protected their pages. */
static bool
is_in_restartable_method(const rs_probe_t *probe, const rb_control_frame_t *cfp, rs_system_call_t call)
{
    VALUE held;
    rb_method_entry_t entry;

    if (!rs_probe_copy(probe, &cfp->ep[VM_ENV_DATA_INDEX_ME_CREF], &held, sizeof(held)) ||
        !rs_probe_copy(probe, (const void *)held, &entry, sizeof(entry)) ||
        (entry.flags & RUBY_T_MASK) != RUBY_T_IMEMO || (entry.flags >> FL_USHIFT & IMEMO_MASK) != imemo_ment) {
        return false;
    }
    for (size_t i = 0; i < RS_LENGTH(restartable_ids); i++) {
        if (entry.def->original_id != restartable_ids[i]) continue;
        return is_part_of_ruby(entry.def) &&
               (call == RS_CALL_OTHER || i < FIRST_READING_NAME || is_io_without_timeout(probe, cfp->self));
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
    if (!thread->blocking_region_buffer) return true;
    if (thread->unblock.arg != thread) return false;

    rs_system_call_t call = rs_system_call_of(rs_private_kernel_id(thread));
    if (call != RS_CALL_OTHER && call != RS_CALL_UNKNOWN) return call == RS_CALL_PPOLL;

    rs_probe_t probe;
    bool restartable = rs_probe_open(&probe) && is_in_restartable_method(&probe, thread->ec->cfp, call);
    rs_probe_close(&probe);
    return restartable;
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
rs_private_request_safepoint(void)
{
    rs_vm_thread_t holder = rs_private_gvl_holder();

    if (rs_private_has_mn_threads()) {
        rs_vm_trigger_job();
    } else if (rs_private_lock_scheduler()) {
        holder = rs_private_gvl_holder();
        if (holder) rs_vm_trigger_job_on(holder);
        rs_private_unlock_scheduler();
    }
    if (!holder) wake_main_thread();
}

bool
rs_private_run_undisturbed(void (*work)(void))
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
