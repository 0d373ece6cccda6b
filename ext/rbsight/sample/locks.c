/* The sampler's locks, which outlive recordings and forks. */
#include <sched.h>

#include "os/thread.h"
#include "sample/state.h"

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(rs_sampler_t *) current;

void
rs_sampler_lock_log(void)
{
    pthread_mutex_lock(&log_lock);
}

void
rs_sampler_unlock_log(void)
{
    pthread_mutex_unlock(&log_lock);
}

void
rs_sampler_wait(pthread_cond_t *condition, uint64_t duration_ns)
{
    rs_thread_wait(condition, &log_lock, duration_ns);
}

rs_sampler_t *
rs_sampler_current(void)
{
    return current;
}

static void
lock_both(void)
{
    rs_tables_lock();
    rs_sampler_lock_log();
}

static void
unlock_both(void)
{
    rs_sampler_unlock_log();
    rs_tables_unlock();
}

/* The other threads are gone, with whatever they had locked. */
static void
after_fork_in_child(void)
{
    rs_sampler_t *sampler = current;

    current = NULL;
    if (sampler) {
        sampler->background.exists = false;
        sampler->capturing = 0;
        RS_EACH_SAMPLED_THREAD (sampler, thread) {
            thread->sampler = NULL;
            thread->is_locked = false;
        }
    }
    unlock_both();
}

void
rs_sampler_set_current(rs_sampler_t *sampler)
{
    static bool follows_forks;

    if (!follows_forks) rs_thread_around_fork(lock_both, unlock_both, after_fork_in_child);
    follows_forks = true;
    current = sampler;
}

/* A signal handler takes this lock too, so it cannot be a mutex. It is held for microseconds. */
void
rs_sampled_thread_lock(rs_sampled_thread_t *thread)
{
    while (!rs_sampled_thread_try(thread)) sched_yield();
}
