/* The sampler's own thread: ticks, sees to it that the log is drained, and saves checkpoints. */
#include <time.h>

#include "core/cadence.h"
#include "os/clock.h"
#include "os/thread.h"
#include "record/gc_pauses.h"
#include "record/sample_state.h"

#ifdef RS_PRIVATE_VM
/* Together these keep what a killed process loses under 10 seconds. */
static const uint64_t CHECKPOINT_EVERY_NS = 4 * RS_NS_PER_SECOND, DRAIN_PATIENCE_NS = 2 * RS_NS_PER_SECOND;
static const size_t DRAIN_AT_SIZE = 4 << 20;
/* However deep the stacks, the program is held up for at most one part in this many. */
static const uint64_t BACK_OFF = 6;
static const uint64_t LEAST_REST_NS = 20000, BLIND_AFTER_TICKS = 4;

static struct {
    pthread_t thread;
    pthread_cond_t wake;
    pthread_mutex_t saving; /* held while a checkpoint is written, which is without the sampler's lock */
    bool exists, ticking, stopping;
    rs_cadence_t cadence;
    uint64_t cpu_ns;
    uint64_t checkpoint_at_ns;
    uint64_t asked_at_ns; /* for a drain at a safepoint; 0 if none is awaited */
    uint64_t drains_when_asked;
} ticker;

static uint64_t
elapsed_ns(void)
{
    return rs_clock_monotonic_ns() - rs_sampling.recording->started_ns;
}

static void
ask_for_drain(uint64_t now_ns)
{
    ticker.asked_at_ns = now_ns;
    ticker.drains_when_asked = rs_sampling.drains;
    rs_sampling.wants_drain = true;
}

/* Most programs drain the log often enough by collecting garbage, and JIT code drains it in the signal handler.
 * A safepoint job is a last resort, as it throws the
 * running method out of JIT code. A holder that reaches no safepoint for seconds is inside one long C call, and is
 * not defining the names that the drain reads. Returns whether the log has been drained. */
static bool
have_drained(uint64_t now_ns)
{
    if (ticker.asked_at_ns && rs_sampling.drains != ticker.drains_when_asked) {
        ticker.asked_at_ns = 0;
        return true;
    }
    if (rs_sampling.mn_threads) {
        if (!ticker.asked_at_ns) ask_for_drain(now_ns); /* each tick triggers the job already */
        return false;
    }
    if (!rs_vm_lock_scheduler()) return false;

    rs_vm_thread_t holder = rs_vm_gvl_holder();
    bool stuck = ticker.asked_at_ns && now_ns - ticker.asked_at_ns > DRAIN_PATIENCE_NS;
    bool here = !rs_sampling.log.size || ((!holder || stuck) && !rs_gc_state() && !rs_vm_other_ractors());
    if (here) {
        rs_log_drain();
        ticker.asked_at_ns = 0;
    } else if (!ticker.asked_at_ns) {
        ask_for_drain(now_ns);
    } else if (holder &&
               (now_ns - ticker.asked_at_ns > DRAIN_PATIENCE_NS / 4 || rs_sampling.log.size > DRAIN_AT_SIZE * 2)) {
        rs_vm_trigger_job_on(holder);
    }
    rs_vm_unlock_scheduler();
    return here;
}

static void
save_checkpoint(void)
{
    rs_recording_t *recording = rs_sampling.recording;
    rs_buffer_t doc = {0};

    if (!rs_sampling.log.size) {
        RS_EACH_SAMPLED_THREAD (thread) rs_log_settle_thread(thread);
    }
    recording->export_checkpoint(&doc);
    pthread_mutex_lock(&ticker.saving);
    pthread_mutex_unlock(&rs_sampling.lock);
    recording->save_checkpoint(&doc);
    rs_buffer_free(&doc);
    pthread_mutex_unlock(&ticker.saving);
    pthread_mutex_lock(&rs_sampling.lock);
}

static void
keep_house(uint64_t now_ns)
{
    bool due = rs_sampling.recording->export_checkpoint && now_ns >= ticker.checkpoint_at_ns;

    if (!due && rs_sampling.log.size <= DRAIN_AT_SIZE) return;

    bool overdue = due && now_ns > ticker.checkpoint_at_ns + 2 * DRAIN_PATIENCE_NS;
    if ((!have_drained(now_ns) && !overdue) || !due) return;
    ticker.checkpoint_at_ns = now_ns + CHECKPOINT_EVERY_NS;
    save_checkpoint();
    if (elapsed_ns() - now_ns > BLIND_AFTER_TICKS * rs_sampling.recording->options.interval_ns)
        rs_sampling.blind_until_ns = elapsed_ns();
}

static void
sleep_until(uint64_t elapsed)
{
    uint64_t deadline = rs_sampling.recording->started_ns + elapsed;
    struct timespec time = {(time_t)(deadline / RS_NS_PER_SECOND), (long)(deadline % RS_NS_PER_SECOND)};

    pthread_cond_timedwait(&ticker.wake, &rs_sampling.lock, &time);
}

/* Returns how long the tick kept the program in a signal handler. */
static uint64_t
tick(uint64_t now_ns)
{
    uint64_t held_up_ns = rs_sample_tick(now_ns), cpu_ns = rs_clock_cpu_ns();

    rs_sampling.recording->ticks++;
    if (rs_sampling.took_holders_core) rs_sampling.cost_ns += cpu_ns - ticker.cpu_ns;
    rs_sampling.took_holders_core = false;
    ticker.cpu_ns = cpu_ns;
    return held_up_ns;
}

static void *
run(void *unused)
{
    uint64_t due_ns = 0;

    rs_thread_detach_from_program();
    rs_machine_enter_ticker();
    pthread_mutex_lock(&rs_sampling.lock);
    while (!ticker.stopping) {
        uint64_t now_ns = elapsed_ns();

        if (!ticker.ticking) {
            pthread_cond_wait(&ticker.wake, &rs_sampling.lock);
            due_ns = 0;
        } else if (!due_ns) {
            due_ns = rs_cadence_next(&ticker.cadence, rs_sampling.last_tick_ns, 0);
        } else if (now_ns < due_ns) {
            sleep_until(due_ns);
        } else {
            uint64_t rested_ns = now_ns + tick(now_ns) * BACK_OFF;

            keep_house(now_ns);

            uint64_t soonest_ns = elapsed_ns() + LEAST_REST_NS;
            due_ns = rs_cadence_next(&ticker.cadence, due_ns, rested_ns > soonest_ns ? rested_ns : soonest_ns);
        }
    }
    rs_machine_leave_ticker();
    ticker.cpu_ns = rs_clock_cpu_ns();
    pthread_mutex_unlock(&rs_sampling.lock);
    return NULL;
}

/* Also runs in a forked child, where the thread is gone and the locks may be held. */
static void
reset(void)
{
    pthread_condattr_t monotonic;

    memset(&ticker, 0, sizeof(ticker));
    pthread_mutex_init(&rs_sampling.lock, NULL);
    pthread_mutex_init(&ticker.saving, NULL);
    pthread_condattr_init(&monotonic);
#if RS_CAN_WATCH_THREADS
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
#endif
    pthread_cond_init(&ticker.wake, &monotonic);
}

static void
lock_for_fork(void)
{
    pthread_mutex_lock(&rs_sampling.lock);
}

static void
unlock_after_fork(void)
{
    pthread_mutex_unlock(&rs_sampling.lock);
}

void
rs_ticker_init(void)
{
    static bool done;

    if (done) return;
    done = true;
    reset();
    pthread_atfork(lock_for_fork, unlock_after_fork, reset);
}

int
rs_ticker_start(void)
{
    ticker.stopping = ticker.ticking = false;
    ticker.cadence = (rs_cadence_t){rs_sampling.recording->options.interval_ns, rs_clock_monotonic_ns()};
    ticker.checkpoint_at_ns = CHECKPOINT_EVERY_NS / 4;
    ticker.asked_at_ns = ticker.cpu_ns = 0;

    int error = rs_thread_start(&ticker.thread, run, NULL);
    ticker.exists = !error;
    return error;
}

void
rs_ticker_set_ticking(bool ticking)
{
    pthread_mutex_lock(&rs_sampling.lock);
    if (ticking && !ticker.ticking) rs_sampling.last_tick_ns = elapsed_ns();
    ticker.ticking = ticking;
    if (ticking) pthread_cond_signal(&ticker.wake);
    pthread_mutex_unlock(&rs_sampling.lock);
    pthread_mutex_lock(&ticker.saving);
    pthread_mutex_unlock(&ticker.saving);
}

void
rs_ticker_stop(void)
{
    if (!ticker.exists) return;
    pthread_mutex_lock(&rs_sampling.lock);
    ticker.stopping = true;
    pthread_cond_signal(&ticker.wake);
    pthread_mutex_unlock(&rs_sampling.lock);
    pthread_join(ticker.thread, NULL);
    ticker.exists = false;
}

uint64_t
rs_ticker_cpu_ns(void)
{
#if RS_CAN_WATCH_THREADS
    struct timespec time;
    clockid_t clock;

    if (ticker.exists && !pthread_getcpuclockid(ticker.thread, &clock) && !clock_gettime(clock, &time)) {
        return (uint64_t)time.tv_sec * RS_NS_PER_SECOND + (uint64_t)time.tv_nsec;
    }
#endif
    return ticker.cpu_ns;
}
#endif
