/* Looking at other threads of this process, and starting one that the program does not notice. */
#ifndef RS_OS_THREAD_H
#define RS_OS_THREAD_H

#include <pthread.h>

#include "core/base.h"
#include "os/system.h"

#define RS_CAN_WATCH_THREADS RS_LINUX

/* By kernel id. 0 if the thread has ended. */
uint64_t rs_thread_cpu_ns(long id);
/* Whether it is running or waiting for a CPU, not asleep. Takes some 10 microseconds. */
bool rs_thread_is_runnable(long id);
/* The CPU that the caller is on. Safe in a signal handler. */
int rs_thread_core(void);

/* The new thread receives no signal. Returns 0 or an errno. */
int rs_thread_start(pthread_t *thread, void *(*run)(void *), void *data);
/* For that thread to call first: gives it exact timers, and file descriptors apart from the program's. */
void rs_thread_detach_from_program(void);
/* As pthread_atfork(), where there is a fork. */
void rs_thread_around_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

#endif
