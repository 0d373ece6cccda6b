/* Finds the threads that libraries have started for themselves, so that the timers sample their CPU time too. */
#include "os/thread.h"
#include "sample/triggers/triggers.h"

enum { PERIOD_NS = 5000000 };

static void
discover(long id, void *data)
{
    rs_sampler_t *sampler = data;
    char own_name[16], name[40];

    if (rs_timers_know_thread(id) || !rs_thread_name(id, own_name, sizeof(own_name)) ||
        !strcmp(own_name, RS_OWN_THREAD_NAME))
        return;
    (void)snprintf(name, sizeof(name), "native thread %s", own_name);

    rs_sampled_thread_t *thread = rs_sampled_threads_add_other(sampler, name, id);
    if (!thread) return;
    /* All the CPU time of one that has started since the last look falls into the recording. */
    rs_sampled_thread_lock(thread);
    if (sampler->polled_ns && thread->clock.last.cpu_ns <= thread->clock.last.wall_ns - sampler->polled_ns)
        thread->clock.spent.cpu_ns += thread->clock.last.cpu_ns;
    rs_sampled_thread_unlock(thread);
}

static uint64_t
look(rs_sampler_t *sampler)
{
    RS_EACH_SAMPLED_THREAD (sampler, thread) {
        if (!thread->handle && thread->kernel_id && !thread->has_ended && !rs_thread_exists(thread->kernel_id))
            rs_sampled_thread_end(thread);
    }
    rs_thread_each(discover, sampler);
    return PERIOD_NS;
}

const rs_trigger_t rs_native_thread_trigger = {.poll = look};
