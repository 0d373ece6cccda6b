#include "vm/private/scheduler.h"

#include <ruby/fiber/scheduler.h>
#include <ruby/thread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "os/clock.h"
#include "vm/hooks.h"
#include "vm/private/headers.h"

#include "ractor_core.h"
#include "vm/backend.h"

#if RS_RUBY_SERIES >= 303
#define SCHEDULER(ractor) ((ractor)->threads.sched)
#define LOCK lock_
#elif RS_RUBY_SERIES == 302
#define SCHEDULER(ractor) ((ractor)->threads.sched)
#define LOCK lock
#else
#define SCHEDULER(ractor) ((ractor)->threads.gvl)
#define LOCK lock
#endif

#if RS_RUBY_SERIES >= 302
#define HOLDER running
#define QUEUE readyq
#define QUEUE_NODE sched.node.readyq
#define NATIVE(thread) ((thread)->nt)
typedef struct ccan_list_node node_t;
#else
#define HOLDER owner
#define QUEUE waitq
#define QUEUE_NODE native_thread_data.node.gvl
#define NATIVE(thread) (thread)
typedef struct list_node node_t;
#endif

static rb_ractor_t *ractor;

static const rb_thread_t *
thread_at(const node_t *node, size_t offset)
{
    return (const rb_thread_t *)((const char *)node - offset);
}

rs_vm_thread_t
rs_private_thread(VALUE thread)
{
    return rs_vm_thread_struct(thread);
}

static bool
lock_within(pthread_mutex_t *lock, uint64_t patience_ns)
{
    for (uint64_t start = rs_clock_monotonic_ns(); pthread_mutex_trylock(lock);) {
        if (rs_clock_monotonic_ns() - start > patience_ns) return false;
    }
    return true;
}

void
rs_private_each_thread(void (*visit)(VALUE thread, void *data), void *data)
{
    const uint64_t PATIENCE_NS = 2000000;
    rb_vm_t *vm = ractor->threads.main->vm;
    bool all = vm->ractor.cnt > 1 && lock_within(&vm->ractor.sync.lock, PATIENCE_NS);

    for (const node_t *at = &ractor->vmlr_node; at; at = all && at->next != &ractor->vmlr_node ? at->next : NULL) {
        rb_ractor_t *each = (rb_ractor_t *)((const char *)at - offsetof(rb_ractor_t, vmlr_node));

        if (at == &vm->ractor.set.n || !lock_within(&each->sync.lock, PATIENCE_NS)) continue;
        for (const node_t *node = each->threads.set.n.next; node != &each->threads.set.n; node = node->next)
            visit(thread_at(node, offsetof(rb_thread_t, lt_node))->self, data);
        pthread_mutex_unlock(&each->sync.lock);
    }
    if (all) pthread_mutex_unlock(&vm->ractor.sync.lock);
}

bool
rs_private_lock_scheduler(void)
{
    const uint64_t PATIENCE_NS = 50000;

    return lock_within(&SCHEDULER(ractor).LOCK, PATIENCE_NS);
}

void
rs_private_unlock_scheduler(void)
{
    pthread_mutex_unlock(&SCHEDULER(ractor).LOCK);
}

rs_vm_thread_t
rs_private_gvl_holder(void)
{
    return __atomic_load_n(&SCHEDULER(ractor).HOLDER, __ATOMIC_RELAXED);
}

void
rs_private_each_gvl_waiter(void (*visit)(VALUE thread, void *data), void *data)
{
    const node_t *head = &SCHEDULER(ractor).QUEUE.n;
    unsigned left = ractor->threads.cnt;

    if (head->next == head || rs_private_has_mn_threads() || !rs_private_lock_scheduler()) return;
    /* Bounded, since a thread that Ruby has queued twice makes a loop that misses the head. */
    for (const node_t *node = head->next; node && node != head && left--; node = node->next) {
        visit(thread_at(node, offsetof(rb_thread_t, QUEUE_NODE))->self, data);
    }
    rs_private_unlock_scheduler();
}

long
rs_private_kernel_id(rs_vm_thread_t thread)
{
#ifdef RB_THREAD_T_HAS_NATIVE_ID
    const rb_thread_t *th = thread;
    __auto_type native = NATIVE(th);

    /* In a forked child, Ruby 3.1 keeps the parent's id for the thread that forked, which now has the process's. */
    if (RS_RUBY_SERIES == 301 && th == ractor->threads.main) return getpid();
    return native ? native->tid : 0;
#else
    return 0;
#endif
}

bool
rs_private_holds_gvl(rs_vm_thread_t thread)
{
    return __atomic_load_n(&SCHEDULER(((const rb_thread_t *)thread)->ractor).HOLDER, __ATOMIC_RELAXED) == thread;
}

bool
rs_private_runs_ruby(rs_vm_thread_t thread)
{
    return rs_private_holds_gvl(thread) && !rs_private_is_in_blocking_region(thread);
}

bool
rs_private_has_fiber_scheduler(rs_vm_thread_t thread)
{
    return RTEST(((const rb_thread_t *)thread)->scheduler);
}

bool
rs_private_runs_blocking_fiber(rs_vm_thread_t thread)
{
    return ((const rb_thread_t *)thread)->blocking;
}

bool
rs_private_is_inside_scheduler(rs_execution_context_t fiber)
{
    enum { FRAMES = 10 };
    const rb_execution_context_t *ec = fiber;

    if (!ec->vm_stack || !ec->cfp || !RTEST(ec->thread_ptr->scheduler)) return false;
    for (const rb_control_frame_t *cfp = ec->cfp; cfp < ec->cfp + FRAMES && cfp < RUBY_VM_END_CONTROL_FRAME(ec);
         cfp++) {
        if (cfp->self == ec->thread_ptr->scheduler) return true;
        if (RB_TYPE_P(cfp->self, T_DATA) && RBASIC_CLASS(cfp->self) == rb_cEnumerator) return false;
    }
    return false;
}

bool
rs_private_shares_native_thread(rs_vm_thread_t thread)
{
#if RS_RUBY_SERIES >= 303
    return !((const rb_thread_t *)thread)->has_dedicated_nt;
#else
    return false;
#endif
}

bool
rs_private_is_in_blocking_region(rs_vm_thread_t thread)
{
    return ((const rb_thread_t *)thread)->blocking_region_buffer != NULL;
}

bool
rs_private_has_ended(rs_vm_thread_t thread)
{
    return ((const rb_thread_t *)thread)->status == THREAD_KILLED;
}

bool
rs_private_has_stack(rs_vm_thread_t thread)
{
    const rb_thread_t *th = thread;

    return th->status != THREAD_KILLED && th->ec && th->ec->cfp && th->ec->vm_stack;
}

rs_execution_context_t
rs_private_fiber_of(rs_vm_thread_t thread)
{
    return ((const rb_thread_t *)thread)->ec;
}

#if RS_RUBY_SERIES >= 303
static atomic_uint other_ractors;

void
rs_vm_trigger_job_on(rs_vm_thread_t holder)
{
    rs_vm_trigger_job();
}

bool
rs_private_has_mn_threads(void)
{
    return SCHEDULER(ractor).enable_mn_threads;
}

static void
on_thread_start(rb_event_flag_t event, const rb_internal_thread_event_data_t *data, void *unused)
{
    const rb_thread_t *thread = rs_vm_thread_struct(data->thread);

    if (thread->ractor != ractor && thread->invoke_type == thread_invoke_type_ractor_proc) other_ractors++;
}

/* The heap is walked under the VM's lock, which is really taken only once there has been a second Ractor. */
static int
note_vm_lock(void *start, void *end, size_t stride, void *unused)
{
    if (ractor->threads.main->vm->ractor.sync.lock_rec && !other_ractors) other_ractors = 1;
    return 1;
}

/* These hooks are never removed. That takes a lock which a forked child may have inherited from a thread that it
 * does not have, and the child would hang. */
void
rs_private_watch_ractors(void)
{
    static bool watching;

    if (watching) return;
    watching = true;
    rb_internal_thread_add_event_hook(on_thread_start, RUBY_INTERNAL_THREAD_EVENT_STARTED, NULL);
    rb_objspace_each_objects(note_vm_lock, NULL);
}

unsigned
rs_private_other_ractors(void)
{
    return other_ractors;
}
#else
bool
rs_private_has_mn_threads(void)
{
    return false;
}

/* Here the job goes to the calling thread's execution context, so we borrow the holder's. */
void
rs_vm_trigger_job_on(rs_vm_thread_t holder)
{
#ifdef __linux__
    ruby_current_ec = ((const rb_thread_t *)holder)->ec;
    rs_vm_trigger_job();
    ruby_current_ec = NULL;
#endif
}

void
rs_private_watch_ractors(void)
{
}

unsigned
rs_private_other_ractors(void)
{
    return ruby_single_main_ractor == NULL;
}
#endif

const char *
rs_vm_check_scheduler(void)
{
    const rb_thread_t *thread = rs_vm_thread_struct(rb_thread_current());
    rb_ractor_t *found = thread->ractor, copy;
    uintptr_t main_ractor;
    node_t node;

    if (!RS_PEEK(found, copy) || copy.threads.main != rs_vm_thread_struct(rb_thread_main())) return "ractor.threads";
    if (copy.threads.running_ec != thread->ec || SCHEDULER(&copy).HOLDER != thread) return "the GVL's holder";
    if (!RS_PEEK(SCHEDULER(&copy).QUEUE.n.next, node) || node.prev != &SCHEDULER(found).QUEUE.n)
        return "the GVL's queue";
    if (!RS_PEEK(copy.threads.set.n.next, node) || node.prev != &found->threads.set.n) return "the list of threads";
    if (!RS_PEEK(&thread->vm->ractor.main_ractor, main_ractor) || main_ractor != (uintptr_t)found) return "vm.ractor";
    if (thread->blocking_region_buffer) return "thread.blocking_region_buffer";
    if (!RS_PEEK(copy.vmlr_node.next, node) || node.prev != &found->vmlr_node) return "the list of Ractors";
    if (!NATIVE(thread) || !pthread_equal(NATIVE(thread)->thread_id, pthread_self())) return "thread.nt";
    if (thread->scheduler != rb_fiber_scheduler_get()) return "thread.scheduler";
    ractor = found;
    return NULL;
}
