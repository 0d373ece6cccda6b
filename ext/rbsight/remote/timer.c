#include "remote/timer.h"

#include <sys/prctl.h>

#include "os/clock.h"
#include "os/thread.h"
#include "tables/interval.h"

static void *
run(void *data)
{
    rs_remote_timer_t *timer = data;
    uint64_t interval_ns = timer->sampler->options.interval_ns, random = rs_clock_monotonic_ns() | 1;
    uint64_t due_ns = timer->sampler->sampled_ns + rs_interval_jitter(interval_ns, &random);

    prctl(PR_SET_TIMERSLACK, 1000UL);
    pthread_mutex_lock(&timer->lock);
    while (!timer->is_stopping) {
        uint64_t now_ns = rs_clock_monotonic_ns();

        if (now_ns < due_ns) {
            rs_thread_wait(&timer->wake, &timer->lock, due_ns - now_ns);
            continue;
        }

        uint64_t cpu_ns = rs_clock_cpu_ns();
        if (!rs_remote_sample(timer->sampler, now_ns)) {
            timer->has_ended = true;
            break;
        }

        /* With very many threads, samples come further apart rather than take more than half a core. */
        uint64_t earliest_ns = now_ns + 2 * (rs_clock_cpu_ns() - cpu_ns);
        due_ns += rs_interval_jitter(interval_ns, &random);
        if (due_ns < earliest_ns) due_ns = earliest_ns;
    }
    pthread_mutex_unlock(&timer->lock);
    return NULL;
}

static void
clear(rs_remote_timer_t *timer)
{
    pthread_cond_destroy(&timer->wake);
    pthread_mutex_destroy(&timer->lock);
    timer->sampler = NULL;
}

int
rs_remote_timer_start(rs_remote_timer_t *timer, rs_remote_sampler_t *sampler)
{
    timer->sampler = sampler;
    timer->is_stopping = false;
    pthread_mutex_init(&timer->lock, NULL);
    rs_thread_init_condition(&timer->wake);

    int error = rs_thread_start(&timer->thread, run, timer);
    if (error) clear(timer);
    return error;
}

void
rs_remote_timer_stop(rs_remote_timer_t *timer)
{
    if (!timer->sampler) return;
    pthread_mutex_lock(&timer->lock);
    timer->is_stopping = true;
    pthread_cond_signal(&timer->wake);
    pthread_mutex_unlock(&timer->lock);
    pthread_join(timer->thread, NULL);
    clear(timer);
}
