/* Runs a function on another thread, in a signal handler, without the program noticing. One caller at a time. */
#ifndef RS_OS_INTERRUPT_H
#define RS_OS_INTERRUPT_H

#include <pthread.h>

#include "core/base.h"

/* Gets the interrupted registers, as a ucontext_t. */
typedef void (*rs_interrupt_t)(void *context);

/* Returns once `action` has run; or false, and it never will, if the thread did not respond in time or no signal is
 * free. `on_cpu` says that the answer is worth spinning for. */
bool rs_interrupt(pthread_t thread, long kernel_id, bool on_cpu, rs_interrupt_t action);
/* The address of the interrupted instruction, or 0 where we do not know the registers. */
uintptr_t rs_interrupted_address(const void *context);
/* Whether the thread got the signal on its way out of a system call; false where we do not know. */
bool rs_interrupted_system_call(const void *context);
/* Leaves the signal as it was found, so that the program can see and change its handler. */
void rs_interrupt_lend_signal(void);

#endif
