/* What the agent and continuous mode share: they outlive recordings, wait on native threads that Ruby does not know
 * of, and borrow one of the program's threads at a safepoint whenever they need the GVL. */
#ifndef RS_AGENT_SERVICE_H
#define RS_AGENT_SERVICE_H

#include "os/system.h"
#include "recording/session.h"

/* Starts a recording for `owner`, with the options that `planner` makes of the request. Never raises: on failure it
 * adds the reason to `reason`, if that is given. */
typedef struct {
    bool (*start)(VALUE planner, const char *request, const rs_owner_t *owner, long main_pid, rs_buffer_t *reason);
    VALUE planner;
} rs_starter_t;

/* All but `forked` run with the GVL, on the main Ractor, and must not raise. */
typedef struct {
    /* When it is added, in a forked child, and when the process goes on after end(). */
    void (*begin)(void);
    /* After rs_services_request_step(), by this service or another. */
    void (*step)(void);
    /* The process is about to end or exec. In a new child this may come before begin(). */
    void (*end)(void);
    /* In a child, straight after fork(): the service's threads are gone. */
    void (*forked)(void);
} rs_service_t;

/* With the GVL. Returns 0 or an errno. */
int rs_services_add(const rs_service_t *service);
void rs_services_end(void);
/* After an exec that failed, and in a daemon. */
void rs_services_resume(void);

/* One lock for all that services share with their threads. Nothing slow is done under it. */
void rs_services_lock(void);
void rs_services_unlock(void);
/* These three need the lock. The deadline is on the monotonic clock, or 0 for none; false once it has passed. */
bool rs_services_wait(uint64_t deadline_ns);
void rs_services_notify(void);
void rs_services_request_step(void);

/* Starts a thread that nobody joins. Returns 0 or an errno. */
int rs_services_start_thread(void *(*run)(void *));

#endif
