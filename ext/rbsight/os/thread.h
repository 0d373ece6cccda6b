/* Looking at other threads of this process, and starting one that the program does not notice. */
#ifndef RS_OS_THREAD_H
#define RS_OS_THREAD_H

#include <pthread.h>

#include "os/system.h"
#include "util/base.h"

#define RS_CAN_WATCH_THREADS RS_LINUX

/* By kernel id. 0 if the thread has ended. */
uint64_t rs_thread_cpu_ns(long id);
/* Whether it is running or waiting for a CPU, not asleep. Takes some 10 microseconds. */
bool rs_thread_is_runnable(long id);
bool rs_thread_exists(long id);
bool rs_thread_name(long id, char *name, size_t size);
void rs_thread_each(void (*visit)(long id, void *data), void *data);
#if RS_CAN_WATCH_THREADS
clockid_t rs_thread_cpu_clock(long id);
#endif

/* Of the calling thread, and safe in a signal handler: its kernel id or 0; and how often it has gone to sleep, or
 * UINT64_MAX where that is not counted. */
long rs_thread_id(void);
uint64_t rs_thread_own_sleeps(void);

#define RS_OWN_THREAD_NAME "rbsight"

/* The new thread receives no signal. Returns 0 or an errno. */
int rs_thread_start(pthread_t *thread, void *(*run)(void *), void *data);
/* For that thread to call first: gives it exact timers, and file descriptors apart from the program's. */
void rs_thread_detach_from_program(void);
void rs_thread_init_condition(pthread_cond_t *condition);
/* For a condition from the function above. It may return early. */
void rs_thread_wait(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t duration_ns);
/* As pthread_atfork(), where there is a fork. */
void rs_thread_around_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

#endif
