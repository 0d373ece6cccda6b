/* Times the waits of fibers under a scheduler, as those of threads are timed. A fiber waits if it has been suspended
 * inside one of the scheduler's methods; one that is parked in an Enumerator does not. They all share one row. */
#include "sample/triggers/triggers.h"

enum { MAX_WAITING_FIBERS = 1000000, FIBERS_FOR_EACH_INTERVAL = 8 };

typedef struct {
    rs_execution_context_t context;
    uint64_t since_ns;
} waiting_t;

static bool
count_wait(rs_sampler_t *sampler, const waiting_t *waiting, uint64_t now_ns, uint64_t interval_ns)
{
    rs_sample_t wait = {.state = RS_STATE_BLOCKED,
                        .start_ns = waiting->since_ns,
                        .end_ns = now_ns,
                        .weight_ns = now_ns - waiting->since_ns};

    return rs_waits_count(sampler->fibers, wait, interval_ns, waiting->context);
}

static void
begin_wait(rs_sampler_t *sampler, VALUE fiber, waiting_t waiting)
{
    uint64_t *slot =
        sampler->waiting_fibers.count < MAX_WAITING_FIBERS ? rs_map_slot(&sampler->waiting_fibers, fiber, 0) : NULL;

    if (slot && !*slot) *slot = (uintptr_t)malloc(sizeof(waiting));
    if (slot && *slot) *(waiting_t *)(uintptr_t)*slot = waiting;
    sampler->dropped_samples += !slot || !*slot;
}

/* The more fibers wait side by side, the fewer of their waits get a stack. One that is not listed has been waiting
 * since before the recording. */
static void
end_wait(rs_sampler_t *sampler, VALUE fiber, uint64_t now_ns)
{
    const uint64_t *found = rs_map_find(&sampler->waiting_fibers, fiber, 0);
    waiting_t *listed = found ? (waiting_t *)(uintptr_t)*found : NULL;
    waiting_t waiting = listed ? *listed : (waiting_t){rs_vm_current_fiber(), sampler->resumed_ns};
    uint64_t intervals = 1 + sampler->waiting_fibers.count / FIBERS_FOR_EACH_INTERVAL;

    if (listed ||
        (sampler->waiting_fibers.count < MAX_WAITING_FIBERS - 1 && rs_vm_is_inside_scheduler(waiting.context)))
        count_wait(sampler, &waiting, now_ns, intervals * rs_interval_ns(&sampler->interval));
    if (found) rs_map_delete(&sampler->waiting_fibers, fiber, 0);
    free(listed);
}

void
rs_fibers_note_switch(rs_sampler_t *sampler)
{
    VALUE handle = rb_thread_current();

    if (!sampler->is_running || !sampler->fibers || !rs_vm_has_fiber_scheduler(rs_vm_thread(handle))) return;

    rs_sampled_thread_t *thread = rs_waits_own_thread(handle);
    if (!thread) return;

    VALUE fiber = rs_vm_runs_blocking_fiber(thread->vm) ? 0 : rb_fiber_current();
    uint64_t now_ns = rs_sampler_now_ns(sampler);
    rs_sampled_thread_lock(sampler->fibers);
    if (thread->fiber && rs_vm_is_inside_scheduler(thread->fiber_context))
        begin_wait(sampler, thread->fiber, (waiting_t){thread->fiber_context, now_ns});
    if (fiber) end_wait(sampler, fiber, now_ns);
    rs_sampled_thread_unlock(sampler->fibers);
    thread->fiber = fiber;
    thread->fiber_context = rs_vm_current_fiber();
}

static void
start(rs_sampler_t *sampler)
{
    rs_sampled_thread_t *own = rs_sampled_threads_find(sampler, rb_thread_current());

    if (!sampler->fibers) sampler->fibers = rs_sampled_threads_add_other(sampler, "waiting fibers", 0);
    if (own && rs_vm_has_fiber_scheduler(own->vm) && !rs_vm_runs_blocking_fiber(own->vm)) {
        own->fiber = rb_fiber_current();
        own->fiber_context = rs_vm_current_fiber();
    }
}

static void
stop(rs_sampler_t *sampler)
{
    enum { COLLECT_EVERY = 64 };
    uint64_t now_ns = rs_sampler_now_ns(sampler), counted = 0;

    RS_MAP_EACH_POINTER (&sampler->waiting_fibers, waiting_t, waiting) {
        if (sampler->fibers && sampler->fibers->sampler && rs_vm_is_inside_scheduler(waiting->context)) {
            rs_sampled_thread_lock(sampler->fibers);
            count_wait(sampler, waiting, now_ns, 0);
            rs_sampled_thread_unlock(sampler->fibers);
            if (++counted % COLLECT_EVERY == 0) rs_collect(sampler);
        }
        free(waiting);
    }
    rs_map_free(&sampler->waiting_fibers);
    RS_EACH_SAMPLED_THREAD (sampler, thread) thread->fiber = 0;
}

/* The scheduler keeps a waiting fiber alive too. */
static void
mark(rs_sampler_t *sampler)
{
    RS_MAP_EACH (&sampler->waiting_fibers, entry) rb_gc_mark(entry->first);
    RS_EACH_SAMPLED_THREAD (sampler, thread) rb_gc_mark(thread->fiber);
}

const rs_trigger_t rs_fiber_trigger = {.start = start, .stop = stop, .mark = mark};
