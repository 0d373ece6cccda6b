/* Kernel timers that signal one thread, without the program noticing. Linux only; elsewhere none can be opened. */
#ifndef RS_OS_TIMER_H
#define RS_OS_TIMER_H

#include "util/base.h"

typedef struct {
    int id;
    bool is_open;
} rs_timer_t;

typedef struct {
    int timer_id;
    void *data;          /* as given when the timer was opened */
    const void *context; /* the interrupted registers, as a ucontext_t */
    bool was_asleep;     /* in a system call, which will be resumed; false where we cannot tell */
} rs_timer_event_t;

/* Finds a signal that the program does not use, for timers that are opened from now on. False if there is none. */
bool rs_timer_claim_signal(void (*handler)(const rs_timer_event_t *event));
/* False once the program or a library has taken the signal over. */
bool rs_timer_has_signal(void);
/* With no timer open: leaves the signal as it was found, so that the program can see and change its handler. */
void rs_timer_release_signal(void);

/* A timer on a thread's CPU clock expires only at the kernel's tick, and never while the thread sleeps. */
uint64_t rs_timer_kernel_tick_ns(void);
/* Expires at each of the kernel's ticks that finds the thread running. */
bool rs_timer_open_ticks(rs_timer_t *timer, long thread, void *data);
/* On the monotonic clock; it expires once each time that it is set. It may find the thread asleep in a system call. */
bool rs_timer_open_fine(rs_timer_t *timer, long thread, void *data);
/* Whether such a call is then resumed, and does not fail with EINTR. Tried once, with the signal claimed. */
bool rs_timer_resumes_sleeps(void);
/* 0 disarms it. Returns the time that it had left. Safe in a signal handler. */
uint64_t rs_timer_set(const rs_timer_t *timer, uint64_t ns);
void rs_timer_close(rs_timer_t *timer);

#endif
