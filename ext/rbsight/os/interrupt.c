#include "os/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "os/clock.h"
#include "os/thread.h"

#if RS_CAN_WATCH_THREADS
#include <linux/futex.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* In a virtual machine an answer can take 50 microseconds, and waking a sleeper would cost the program 10 more. */
static const uint64_t SPIN_NS = 100000, PATIENCE_NS = 1000000;

enum { IDLE, REQUESTED, RUNNING };

static struct {
    atomic_int stage;
    atomic_bool sleeping;
    pthread_t thread;
    rs_interrupt_t action;
} request;

static int chosen_signal;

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

/* Only a thread that was just seen running is signalled, but it may have entered a system call since, and SA_RESTART
 * does not cover those with a time limit. Such a call has barely begun, so it can simply be made again. The kernel
 * has overwritten its number, which is read from the code: `mov $NUMBER, %eax` or `xor %eax, %eax`, then `syscall`. */
static void
undo_interruption(ucontext_t *context)
{
    enum { MOV_SIZE = 5, MOV_EAX = 0xB8, PAGE = 4096 };
    greg_t *registers = context->uc_mcontext.gregs;
    const uint8_t *code = (const uint8_t *)registers[REG_RIP] - SYSCALL_SIZE;
    uint32_t call;

    /* `syscall` leaves its return address in rcx. */
    if (registers[REG_RAX] != -EINTR || registers[REG_RCX] != registers[REG_RIP]) return;
    if ((uintptr_t)code % PAGE < MOV_SIZE || code[0] != 0x0F || code[1] != 0x05) return;
    memcpy(&call, code - sizeof(call), sizeof(call));
    if (code[-2] == 0x31 && code[-1] == 0xC0) {
        call = SYS_read;
    } else if (code[-MOV_SIZE] != MOV_EAX || !is_safe_to_repeat(call)) {
        return;
    }
    if (another_signal_is_due(&context->uc_sigmask)) return;
    registers[REG_RAX] = call;
    registers[REG_RIP] -= SYSCALL_SIZE;
}

/* The thread that we wait for may be on the same core's other hardware thread. */
static void
relax(void)
{
    for (int i = 0; i < 8; i++) __builtin_ia32_pause();
}
#else
#define undo_interruption(context) ((void)0)
#define relax() ((void)0)
#endif

static void
on_signal(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno, expected = REQUESTED;

    if (atomic_load(&request.stage) == REQUESTED && pthread_equal(request.thread, pthread_self()) &&
        atomic_compare_exchange_strong(&request.stage, &expected, RUNNING)) {
        request.action(context);
        atomic_store(&request.stage, IDLE);
        if (atomic_load(&request.sleeping)) syscall(SYS_futex, &request.stage, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
    }
    if (info->si_code == SI_TKILL) undo_interruption(context);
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

/* SIGURG does nothing by default, so one that is still pending after exec is harmless. A program or library may take
 * it over at any time; then a real-time signal serves. */
static bool
have_signal(void)
{
    if (chosen_signal && is_ours(chosen_signal)) return true;
    if (claim(SIGURG)) return true;
    for (int number = SIGRTMAX - 3; number > SIGRTMAX - 8; number--) {
        if (claim(number)) return true;
    }
    return false;
}

void
rs_interrupt_lend_signal(void)
{
    if (is_ours(SIGURG)) (void)signal(SIGURG, SIG_DFL);
}

static bool
await_answer(bool on_cpu)
{
    uint64_t start = rs_clock_monotonic_ns();

    for (int stage; (stage = atomic_load(&request.stage)) != IDLE;) {
        uint64_t waited = rs_clock_monotonic_ns() - start;

        if (on_cpu && waited < SPIN_NS) {
            relax();
            continue;
        }
        if (waited > PATIENCE_NS && stage == REQUESTED &&
            atomic_compare_exchange_strong(&request.stage, &stage, IDLE)) {
            return false;
        }
        atomic_store(&request.sleeping, true);
        syscall(SYS_futex, &request.stage, FUTEX_WAIT_PRIVATE, stage, &(struct timespec){0, (long)PATIENCE_NS}, NULL,
                0);
    }
    return true;
}

bool
rs_interrupt(pthread_t thread, long kernel_id, bool on_cpu, rs_interrupt_t action)
{
    if (!have_signal()) return false;
    request.thread = thread;
    request.action = action;
    atomic_store(&request.sleeping, false);
    atomic_store(&request.stage, REQUESTED);
    syscall(SYS_tgkill, getpid(), kernel_id, chosen_signal); /* pthread_kill() makes two more calls */
    return await_answer(on_cpu);
}
#else
bool
rs_interrupt(pthread_t thread, long kernel_id, bool on_cpu, rs_interrupt_t action)
{
    return false;
}

void
rs_interrupt_lend_signal(void)
{
}
#endif

uintptr_t
rs_interrupted_address(const void *context)
{
#if RS_CAN_WATCH_THREADS && defined(__x86_64__)
    return (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
#elif RS_CAN_WATCH_THREADS && defined(__aarch64__)
    return (uintptr_t)((const ucontext_t *)context)->uc_mcontext.pc;
#else
    return 0;
#endif
}

bool
rs_interrupted_system_call(const void *context)
{
#if RS_CAN_WATCH_THREADS && defined(__x86_64__)
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    /* For a call that is to be restarted, the kernel has stepped back over the instruction. */
    uint64_t to_return_address = (uint64_t)registers[REG_RCX] - (uint64_t)registers[REG_RIP];

    return to_return_address == 0 || to_return_address == SYSCALL_SIZE;
#else
    return false;
#endif
}
