#include "os/timer.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/thread.h"

static int chosen_signal;
static void (*the_handler)(const rs_timer_event_t *event);
static volatile sig_atomic_t resumed_trials;

#ifdef __x86_64__
enum { SYSCALL_SIZE = 2 };

static bool
is_safe_to_repeat(uint32_t call)
{
    static const uint32_t CALLS[] = {SYS_poll,        SYS_ppoll,     SYS_select,          SYS_pselect6,
                                     SYS_nanosleep,   SYS_pause,     SYS_clock_nanosleep, SYS_epoll_wait,
                                     SYS_epoll_pwait, SYS_recvfrom,  SYS_recvmsg,         SYS_accept,
                                     SYS_accept4,     SYS_sendto,    SYS_sendmsg,         SYS_rt_sigtimedwait,
                                     SYS_write,       SYS_semtimedop};

    for (size_t i = 0; i < RS_LENGTH(CALLS); i++) {
        if (call == CALLS[i]) return true;
    }
    return false;
}

static bool
another_signal_is_due(const sigset_t *blocked)
{
    sigset_t pending;

    sigpending(&pending);
    for (int number = 1; number < NSIG; number++) {
        if (number != chosen_signal && sigismember(&pending, number) == 1 && sigismember(blocked, number) != 1) {
            return true;
        }
    }
    return false;
}

/* `syscall` leaves its return address in rcx. For a call that it will restart, the kernel has stepped back over it. */
static bool
was_asleep(const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    uint64_t to_return_address = (uint64_t)registers[REG_RCX] - (uint64_t)registers[REG_RIP];

    return to_return_address == SYSCALL_SIZE || (!to_return_address && registers[REG_RAX] == -EINTR);
}

/* SA_RESTART does not cover calls with a time limit. A fine timer is armed only while its thread runs, so such a call
 * has barely begun, and can simply be made again. The kernel has overwritten its number, which is read from the code:
 * `mov $NUMBER, %eax` or `xor %eax, %eax`, then `syscall`. */
static bool
repeat_system_call(ucontext_t *context)
{
    enum { MOV_SIZE = 5, MOV_EAX = 0xB8, PAGE = 4096 };
    greg_t *registers = context->uc_mcontext.gregs;
    const uint8_t *code = (const uint8_t *)registers[REG_RIP] - SYSCALL_SIZE;
    uint32_t call;

    if (registers[REG_RAX] != -EINTR || registers[REG_RCX] != registers[REG_RIP]) return false;
    if ((uintptr_t)code % PAGE < MOV_SIZE || code[0] != 0x0F || code[1] != 0x05) return false;
    memcpy(&call, code - sizeof(call), sizeof(call));
    if (code[-2] == 0x31 && code[-1] == 0xC0) {
        call = SYS_read;
    } else if (code[-MOV_SIZE] != MOV_EAX || !is_safe_to_repeat(call)) {
        return false;
    }
    if (another_signal_is_due(&context->uc_sigmask)) return false;
    registers[REG_RAX] = call;
    registers[REG_RIP] -= SYSCALL_SIZE;
    return true;
}
#else
#define was_asleep(context) false
#define repeat_system_call(context) false
#endif

static void
on_signal(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;

    if (info->si_code != SI_TIMER) return;

    rs_timer_event_t event = {info->si_timerid, info->si_value.sival_ptr, context, was_asleep(context)};
    if (event.data) the_handler(&event);
    if (repeat_system_call(context) && !event.data) resumed_trials++;
    errno = saved_errno;
}

static bool
is_ours(int number)
{
    struct sigaction current;

    return !sigaction(number, NULL, &current) && current.sa_sigaction == on_signal;
}

static bool
claim(int number)
{
    struct sigaction current, ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};

    if (sigaction(number, NULL, &current) || (current.sa_handler != SIG_DFL && current.sa_sigaction != on_signal)) {
        return false;
    }
    /* It runs on the spare stack that Ruby gives each thread, as its own may be about to overflow. Faults stay
     * deliverable, for Ruby to report. */
    sigfillset(&ours.sa_mask);
    sigdelset(&ours.sa_mask, SIGSEGV);
    sigdelset(&ours.sa_mask, SIGBUS);
    chosen_signal = number;
    return !sigaction(number, &ours, NULL);
}

bool
rs_timer_has_signal(void)
{
    return chosen_signal && is_ours(chosen_signal);
}

/* SIGURG does nothing by default, so one that is still pending after exec is harmless. A program or library may take
 * it over at any time; then a real-time signal serves. */
bool
rs_timer_claim_signal(void (*handler)(const rs_timer_event_t *event))
{
    the_handler = handler;
    if (rs_timer_has_signal() || claim(SIGURG)) return true;
    for (int number = SIGRTMAX - 3; number > SIGRTMAX - 8; number--) {
        if (claim(number)) return true;
    }
    return false;
}

void
rs_timer_release_signal(void)
{
    if (is_ours(SIGURG)) (void)signal(SIGURG, SIG_DFL);
}

uint64_t
rs_timer_kernel_tick_ns(void)
{
    enum { SHORTEST_NS = 1000000, LONGEST_NS = 10000000 };
    struct timespec tick = {0};

    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return tick.tv_sec || tick.tv_nsec < SHORTEST_NS || tick.tv_nsec > LONGEST_NS ? LONGEST_NS : (uint64_t)tick.tv_nsec;
}

/* By system call: the signal carries the kernel's id of the timer, which the C library does not give out. */
static bool
open_timer(rs_timer_t *timer, clockid_t clock, long thread, void *data)
{
    struct {
        union sigval value;
        int signal, notify, thread;
        char padding[sizeof(struct sigevent)];
    } event = {.value.sival_ptr = data, .signal = chosen_signal, .notify = SIGEV_THREAD_ID, .thread = (int)thread};

    timer->is_open = !syscall(SYS_timer_create, clock, &event, &timer->id);
    return timer->is_open;
}

bool
rs_timer_open_ticks(rs_timer_t *timer, long thread, void *data)
{
    const struct itimerspec AT_ONCE = {.it_interval.tv_nsec = 1000, .it_value.tv_nsec = 1000};

    if (!open_timer(timer, rs_thread_cpu_clock(thread), thread, data)) return false;
    return !syscall(SYS_timer_settime, timer->id, 0, &AT_ONCE, NULL);
}

bool
rs_timer_open_fine(rs_timer_t *timer, long thread, void *data)
{
    return open_timer(timer, CLOCK_MONOTONIC, thread, data);
}

uint64_t
rs_timer_set(const rs_timer_t *timer, uint64_t ns)
{
    struct itimerspec next = {.it_value = {(time_t)(ns / RS_NS_PER_SECOND), (long)(ns % RS_NS_PER_SECOND)}}, before;

    if (!timer->is_open || syscall(SYS_timer_settime, timer->id, 0, &next, &before)) return 0;
    return (uint64_t)before.it_value.tv_sec * RS_NS_PER_SECOND + (uint64_t)before.it_value.tv_nsec;
}

void
rs_timer_close(rs_timer_t *timer)
{
    bool was_open = timer->is_open;

    timer->is_open = false;
    if (was_open) syscall(SYS_timer_delete, timer->id);
}

/* The signal may come too early, or another may end the sleep. */
static bool
is_resumed(const rs_timer_t *timer, bool by_poll)
{
    enum { TRIES = 8 };

    for (long i = 1; i <= TRIES; i++) {
        const struct timespec nap = {0, 40000 * i};
        int before = resumed_trials;

        rs_timer_set(timer, (uint64_t)nap.tv_nsec / 2);
        if (!(by_poll ? ppoll(NULL, 0, &nap, NULL) : nanosleep(&nap, NULL)) && resumed_trials != before) return true;
    }
    return false;
}

bool
rs_timer_resumes_sleeps(void)
{
    static enum { UNTRIED, YES, NO } answer;
    rs_timer_t timer;

    if (answer == UNTRIED && rs_timer_open_fine(&timer, rs_thread_id(), NULL)) {
        answer = is_resumed(&timer, false) && is_resumed(&timer, true) ? YES : NO;
        rs_timer_close(&timer);
    }
    return answer == YES;
}
