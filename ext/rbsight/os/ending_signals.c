/* Handlers are swapped, as a signal mask would cover only the calling thread. */
#include "os/ending_signals.h"

#include <signal.h>

#include "os/system.h"
#include "os/thread.h"

typedef void (*handler_t)(int);

static volatile sig_atomic_t has_come[NSIG];
static bool is_held[NSIG];
static int holds, exit_signal;

static void
note(int number)
{
    has_come[number] = true;
#if RS_WINDOWS
    (void)signal(number, note);
#endif
}

#if RS_WINDOWS
static handler_t before[NSIG];

static bool
hold(int number)
{
    if (number != SIGINT && number != SIGTERM && number != SIGBREAK) return false;
    before[number] = signal(number, note);
    return true;
}

static handler_t
put_back(int number)
{
    (void)signal(number, before[number]);
    return before[number];
}
#else
static struct sigaction before[NSIG];

/* Ruby turns these into exceptions. */
static bool
ends_ruby(int number)
{
    return number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM || number == SIGALRM ||
           number == SIGUSR1 || number == SIGUSR2;
}

static bool
ends_unless_handled(int number)
{
#ifdef __linux__
    if (number == SIGIO || number == SIGPWR || (number >= SIGRTMIN && number <= SIGRTMAX)) return true;
#endif
    return number == SIGXCPU || number == SIGXFSZ || number == SIGPROF || number == SIGVTALRM || number == SIGPIPE;
}

static bool
hold(int number)
{
    struct sigaction noting = {.sa_handler = note};

    if (!ends_ruby(number) && !ends_unless_handled(number)) return false;
    if (sigaction(number, NULL, &before[number]) || before[number].sa_handler == SIG_IGN) return false;
    if (!ends_ruby(number) && before[number].sa_handler != SIG_DFL) return false;
    sigemptyset(&noting.sa_mask);
    return !sigaction(number, &noting, NULL);
}

/* Unless another thread has set a trap meanwhile. */
static handler_t
put_back(int number)
{
    struct sigaction now;

    if (!sigaction(number, NULL, &now) && now.sa_handler != note) return now.sa_handler;
    sigaction(number, &before[number], NULL);
    return before[number].sa_handler;
}
#endif

static void
release_in_child(void)
{
    for (int number = 1; number < NSIG; number++) {
        if (is_held[number]) put_back(number);
        has_come[number] = is_held[number] = false;
    }
    holds = exit_signal = 0;
}

void
rs_ending_signals_hold(void)
{
    static bool watches_forks;

    if (!watches_forks) rs_thread_around_fork(NULL, NULL, release_in_child);
    watches_forks = true;
    if (holds++) return;
    for (int number = 1; number < NSIG; number++) is_held[number] = hold(number);
}

void
rs_ending_signals_release(bool exiting)
{
    if (!holds || --holds) return;
    for (int number = 1; number < NSIG; number++) {
        if (!is_held[number]) continue;
        is_held[number] = false;

        handler_t handler = put_back(number);
        if (!has_come[number]) continue;
        has_come[number] = false;
        if (exiting && handler == SIG_DFL) {
            rs_ending_signals_raise_at_exit(number);
        } else {
            (void)raise(number);
        }
    }
}

static void
raise_exit_signal(void)
{
    if (!exit_signal) return;
    (void)signal(exit_signal, SIG_DFL);
    (void)raise(exit_signal);
}

void
rs_ending_signals_raise_at_exit(int number)
{
    if (exit_signal) return;
    exit_signal = number;
    (void)atexit(raise_exit_signal);
}
