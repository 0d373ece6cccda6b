#include "recording/checkpoints.h"

#include "os/clock.h"
#include "os/thread.h"

/* With the sampler's patience, these keep what a killed process loses under 10 seconds. */
static const uint64_t FIRST_NS = RS_NS_PER_SECOND, EVERY_NS = 4 * RS_NS_PER_SECOND, RETRY_NS = 20000000;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    pthread_t thread;
    pthread_cond_t wake;
    bool exists, stopping;
} checkpoints;

/* False once it is time to stop. */
static bool
rest(uint64_t duration_ns)
{
    uint64_t deadline_ns = rs_clock_monotonic_ns() + duration_ns;

    pthread_mutex_lock(&lock);
    for (uint64_t now_ns; !checkpoints.stopping && (now_ns = rs_clock_monotonic_ns()) < deadline_ns;)
        rs_thread_wait(&checkpoints.wake, &lock, deadline_ns - now_ns);

    bool goes_on = !checkpoints.stopping;
    pthread_mutex_unlock(&lock);
    return goes_on;
}

static bool
try_checkpoint(rs_recording_t *recording, uint64_t *asked_ns)
{
    rs_buffer_t doc = {0};

    rs_tables_lock();

    bool is_ready = recording->recorder->settle_without_gvl(asked_ns);
    if (is_ready) recording->export_checkpoint(&doc);
    rs_tables_unlock();
    if (is_ready) recording->save_checkpoint(&doc);
    rs_buffer_free(&doc);
    return is_ready;
}

static void *
run(void *recording)
{
    uint64_t asked_ns = 0;

    rs_thread_detach_from_program();
    for (uint64_t rest_ns = FIRST_NS; rest(rest_ns);) {
        rest_ns = try_checkpoint(recording, &asked_ns) ? EVERY_NS : RETRY_NS;
        if (rest_ns == EVERY_NS) asked_ns = 0;
    }
    return NULL;
}

static void
after_fork_in_child(void)
{
    checkpoints.exists = false;
    pthread_mutex_init(&lock, NULL);
}

void
rs_checkpoints_start(rs_recording_t *recording)
{
    static bool follows_forks;

    if (checkpoints.exists || !recording->export_checkpoint || !recording->recorder->settle_without_gvl) return;
    if (!follows_forks) rs_thread_around_fork(NULL, NULL, after_fork_in_child);
    follows_forks = true;
    checkpoints.stopping = false;
    rs_thread_init_condition(&checkpoints.wake);
    checkpoints.exists = !rs_thread_start(&checkpoints.thread, run, recording);
}

void
rs_checkpoints_stop(void)
{
    if (!checkpoints.exists) return;
    pthread_mutex_lock(&lock);
    checkpoints.stopping = true;
    pthread_cond_signal(&checkpoints.wake);
    pthread_mutex_unlock(&lock);
    pthread_join(checkpoints.thread, NULL);
    pthread_cond_destroy(&checkpoints.wake);
    checkpoints.exists = false;
}
