#include "agent/service.h"

#include <errno.h>
#include <sys/prctl.h>

#include "os/clock.h"
#include "os/thread.h"
#include "recording/session.h"
#include "vm/hooks.h"
#include "vm/private/safepoint_request.h"

static const uint64_t FIRST_RETRY_NS = 1000000, LAST_RETRY_NS = 50000000;

static struct {
    const rs_service_t *all[2];
    size_t count;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool step_requested, ended; /* under the lock */
    bool begun, stepping, has_requester;
} services;

void
rs_services_lock(void)
{
    pthread_mutex_lock(&services.lock);
}

void
rs_services_unlock(void)
{
    pthread_mutex_unlock(&services.lock);
}

void
rs_services_notify(void)
{
    pthread_cond_broadcast(&services.changed);
}

bool
rs_services_wait(uint64_t deadline_ns)
{
    struct timespec time = {(time_t)(deadline_ns / RS_NS_PER_SECOND), (long)(deadline_ns % RS_NS_PER_SECOND)};

    if (!deadline_ns) return !pthread_cond_wait(&services.changed, &services.lock); // NOLINT: callers loop
    return pthread_cond_timedwait(&services.changed, &services.lock, &time) != ETIMEDOUT;
}

void
rs_services_request_step(void)
{
    services.step_requested = true;
    rs_services_notify();
}

int
rs_services_start_thread(void *(*run)(void *))
{
    pthread_t thread;
    int error = rs_thread_start(&thread, run, NULL);

    if (!error) pthread_detach(thread);
    return error;
}

/* A thread of its own, as the services' threads have left the program's file descriptors. */
static void *
run_requester(void *unused)
{
    prctl(PR_SET_NAME, "rbsight");
    rs_services_lock();
    for (uint64_t retry_ns = FIRST_RETRY_NS;;) {
        if (!services.step_requested || services.ended) {
            retry_ns = FIRST_RETRY_NS;
            rs_services_wait(0);
            continue;
        }
        rs_vm_request_safepoint();

        uint64_t deadline_ns = rs_clock_monotonic_ns() + retry_ns;
        while (services.step_requested && rs_services_wait(deadline_ns)) continue;
        if (retry_ns < LAST_RETRY_NS) retry_ns *= 2;
    }
    return NULL;
}

static int
start_requester(void)
{
    if (services.has_requester) return 0;
    if (!rs_vm_prepare_safepoint_requests()) return ENOTSUP;

    int error = rs_services_start_thread(run_requester);
    services.has_requester = !error;
    return error;
}

static void
step_all(void)
{
    rs_services_lock();
    services.step_requested = false;
    rs_services_notify();
    rs_services_unlock();
    services.stepping = true;
    if (!services.begun && !start_requester()) {
        services.begun = true;
        for (size_t i = 0; i < services.count; i++) services.all[i]->begin();
    }
    for (size_t i = 0; i < services.count; i++) services.all[i]->step();
    services.stepping = false;
}

static void
job(void)
{
    int program_errno = errno;

    rs_services_lock();

    bool wanted = !services.ended && !services.stepping && (services.step_requested || !services.begun);
    rs_services_unlock();
    if (wanted && !rs_vm_run_undisturbed(step_all) && !start_requester()) {
        rs_services_lock();
        rs_services_request_step();
        rs_services_unlock();
    }
    errno = program_errno;
}

static void
reset_locks(void)
{
    pthread_condattr_t monotonic;

    pthread_mutex_init(&services.lock, NULL);
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&services.changed, &monotonic);
}

/* The child may be about to exec, so its threads are started at its first safepoint. */
static void
after_fork(void)
{
    reset_locks();
    services.step_requested = services.begun = services.stepping = services.has_requester = false;
    for (size_t i = 0; i < services.count; i++) services.all[i]->forked();
    if (ruby_native_thread_p()) rs_vm_trigger_job();
}

int
rs_services_add(const rs_service_t *service)
{
    if (!services.count && !services.has_requester) reset_locks();

    int error = start_requester();
    if (error) return error;
    if (!services.count) {
        pthread_atfork(rs_services_lock, rs_services_unlock, after_fork);
        rs_session_on_job(job);
        services.begun = true;
    }
    services.all[services.count++] = service;
    if (services.begun) service->begin();
    return 0;
}

static bool
change_ended(bool ended)
{
    if (!services.count || services.ended == ended || !rs_session_on_main_ractor()) return false;
    rs_services_lock();
    services.ended = ended;
    services.begun = false;
    rs_services_notify();
    rs_services_unlock();
    return true;
}

void
rs_services_end(void)
{
    if (!change_ended(true)) return;
    for (size_t i = 0; i < services.count; i++) services.all[i]->end();
}

void
rs_services_resume(void)
{
    if (change_ended(false)) rs_vm_trigger_job();
}
