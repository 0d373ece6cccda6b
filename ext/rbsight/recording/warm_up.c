#include "recording/warm_up.h"

#include "os/clock.h"
#include "os/thread.h"
#include "vm/hooks.h"
#include "vm/private/safepoint_request.h"

enum { RETRY_NS = 5000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    pthread_t thread;
    pthread_cond_t wake;
    uint64_t until_ns;
    bool exists, can_wake_program, stopping;
} timer;

static void *
run(void *unused)
{
    pthread_mutex_lock(&lock);
    while (!timer.stopping) {
        uint64_t now_ns = rs_clock_monotonic_ns();

        if (now_ns >= timer.until_ns && timer.can_wake_program) {
            rs_vm_request_safepoint();
        } else if (now_ns >= timer.until_ns) {
            rs_vm_trigger_job_from_outside();
        }
        rs_thread_wait(&timer.wake, &lock, now_ns < timer.until_ns ? timer.until_ns - now_ns : RETRY_NS);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void
after_fork_in_child(void)
{
    timer.exists = false;
    pthread_mutex_init(&lock, NULL);
}

bool
rs_warm_up_is_over(const rs_recording_t *recording)
{
    static bool follows_forks;

    if (rs_clock_monotonic_ns() >= recording->warm_at_ns) return true;
    if (timer.exists) return false;
    timer.can_wake_program = RS_LINUX && rs_vm_can_read(RS_VM_SCHEDULER) && rs_vm_prepare_safepoint_requests();
    if (timer.exists) return false; /* another thread has run meanwhile */
    rs_vm_prepare_foreign_triggers();
    if (!follows_forks) rs_thread_around_fork(NULL, NULL, after_fork_in_child);
    follows_forks = true;
    timer.until_ns = recording->warm_at_ns;
    timer.stopping = false;
    rs_thread_init_condition(&timer.wake);
    timer.exists = !rs_thread_start(&timer.thread, run, NULL);
    return !timer.exists; /* too much is better than nothing */
}

void
rs_warm_up_stop(void)
{
    if (!timer.exists) return;
    pthread_mutex_lock(&lock);
    timer.stopping = true;
    pthread_cond_signal(&timer.wake);
    pthread_mutex_unlock(&lock);
    pthread_join(timer.thread, NULL);
    pthread_cond_destroy(&timer.wake);
    timer.exists = false;
}
