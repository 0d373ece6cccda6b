#include "record/tick_accounts.h"

#include <stdatomic.h>

#include "core/cadence.h"
#include "os/clock.h"
#include "os/thread.h"
#include "record/gc_pauses.h"
#include "record/session.h"
#include "vm/hooks.h"
#include "vm/thread_states.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* What is not atomic is under the lock. */
static struct {
    rs_map_t by_thread;
    rs_ticks_t clock;
    rs_spent_t in_gc;
    _Atomic uint64_t last_tick_ns, rest_until_ns, cpu_ns;
    atomic_bool saw_other_ractor;
} accounts;

static struct {
    rs_recording_t *recording;
    pthread_t thread;
    bool exists, hooked, hears_of_waits;
    atomic_bool stopping;
    atomic_int gc_state;
} ticker;

void
rs_accounts_lock(void)
{
    pthread_mutex_lock(&lock);
}

void
rs_accounts_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static uint64_t
elapsed_ns(void)
{
    return rs_clock_monotonic_ns() - ticker.recording->started_ns;
}

static void
add_ticks(rs_ticks_t *sum, uint64_t count, uint64_t ns)
{
    sum->count += count;
    sum->ns += ns;
}

/* Only on the Rubies that we know is it safe to ask the GC from a thread that is not Ruby's. Later ones tell us. */
static void
tick(uint64_t now_ns, uint64_t cpu_ns)
{
    rs_state_t gc_state = RS_VM_RACTORS_CRASH_GC_HOOKS ? rs_gc_state() : (rs_state_t)ticker.gc_state;

    rs_accounts_lock();
    add_ticks(&accounts.clock, 1, now_ns - accounts.last_tick_ns);
    if (gc_state) add_ticks(&accounts.in_gc.by_state[gc_state], 1, now_ns - accounts.last_tick_ns);
    rs_gc_note_tick(accounts.last_tick_ns, now_ns, gc_state);
    accounts.last_tick_ns = now_ns;
    accounts.cpu_ns += cpu_ns;
    rs_accounts_unlock();
    rs_vm_trigger_job_from_outside();
    ticker.recording->ticks++;
}

static void *
run(void *unused)
{
    const uint64_t LONGEST_NAP_NS = 5000000; /* and so the longest that a stop waits */
    rs_cadence_t cadence = {ticker.recording->options.interval_ns, rs_clock_monotonic_ns()};
    uint64_t due_ns = rs_cadence_next(&cadence, elapsed_ns(), 0), cpu_ns = rs_clock_cpu_ns();

    rs_thread_detach_from_program();
    while (!ticker.stopping) {
        uint64_t now_ns = elapsed_ns(), earlier_cpu_ns = cpu_ns;

        if (now_ns < due_ns) {
            rs_clock_sleep(due_ns - now_ns < LONGEST_NAP_NS ? due_ns - now_ns : LONGEST_NAP_NS);
            continue;
        }
        if (now_ns >= accounts.rest_until_ns) tick(now_ns, (cpu_ns = rs_clock_cpu_ns()) - earlier_cpu_ns);
        due_ns = rs_cadence_next(&cadence, due_ns, elapsed_ns());
    }
    return NULL;
}

int
rs_accounts_set_ticking(bool ticking)
{
    if (ticking == ticker.exists) return 0;
    ticker.stopping = !ticking;
    if (!ticking) {
        pthread_join(ticker.thread, NULL);
        ticker.exists = false;
        return 0;
    }
    accounts.last_tick_ns = elapsed_ns();

    int error = rs_thread_start(&ticker.thread, run, NULL);
    ticker.exists = !error;
    return error;
}

void
rs_accounts_rest(uint64_t duration_ns)
{
    accounts.rest_until_ns = elapsed_ns() + duration_ns;
}

uint64_t
rs_accounts_last_tick_ns(void)
{
    return accounts.last_tick_ns;
}

uint64_t
rs_accounts_ticker_cpu_ns(void)
{
    return accounts.cpu_ns;
}

static void
catch_up(rs_account_t *account)
{
    add_ticks(&account->spent.by_state[account->state], accounts.clock.count - account->counted.count,
              accounts.clock.ns - account->counted.ns);
    account->counted = accounts.clock;
}

/* On any thread, perhaps without the GVL. A thread that gets it back is still inside the call in which it waited,
 * and checks for jobs before it leaves. */
static void
on_thread_state(VALUE thread, rs_thread_state_t entered)
{
    static const rs_state_t STATES[] = {[RS_THREAD_RUNS] = RS_STATE_RUNNING,
                                        [RS_THREAD_QUEUES] = RS_STATE_GVL_WAIT,
                                        [RS_THREAD_BLOCKS] = RS_STATE_BLOCKED,
                                        [RS_THREAD_ENDS] = RS_STATE_NONE};
    bool missed_ticks = false;

    rs_accounts_lock();

    const uint64_t *found = rs_map_find(&accounts.by_thread, thread, 0);
    rs_account_t *account = found ? (rs_account_t *)(uintptr_t)*found : NULL;
    if (account && account->state != RS_STATE_NONE) {
        catch_up(account);
        if (account->state == RS_STATE_RUNNING) account->left_at = accounts.clock.count;
        account->state = STATES[entered];
        missed_ticks = entered == RS_THREAD_RUNS && account->left_at != accounts.clock.count;
    }
    rs_accounts_unlock();
    if (missed_ticks) rs_vm_trigger_job();
    if (!account && entered == RS_THREAD_RUNS && !rs_session_on_main_ractor()) accounts.saw_other_ractor = true;
}

/* Inside the GC. */
static void
on_gc_event(VALUE unused, rb_trace_arg_t *event)
{
    rb_event_flag_t kind = rb_tracearg_event_flag(event);

    ticker.gc_state = (int)(kind == RUBY_INTERNAL_EVENT_GC_EXIT       ? RS_STATE_NONE
                            : kind == RUBY_INTERNAL_EVENT_GC_END_MARK ? RS_STATE_GC_SWEEP
                            : kind == RUBY_INTERNAL_EVENT_GC_START    ? RS_STATE_GC_MARK
                                                                      : rs_gc_state());
}

void
rs_accounts_open(VALUE thread, rs_account_t *account)
{
    bool waits = ticker.hears_of_waits && thread != rb_thread_current();

    rs_accounts_lock();
    *account = (rs_account_t){.counted = accounts.clock,
                              .left_at = accounts.clock.count,
                              .state = waits ? RS_STATE_BLOCKED : RS_STATE_RUNNING};

    uint64_t *slot = rs_map_slot(&accounts.by_thread, thread, 0);
    if (slot) *slot = (uintptr_t)account;
    rs_accounts_unlock();
}

void
rs_accounts_close(VALUE thread)
{
    rs_accounts_lock();
    rs_map_delete(&accounts.by_thread, thread, 0);
    rs_accounts_unlock();
}

rs_spent_t
rs_accounts_take(rs_account_t *account, bool running)
{
    /* The end of a GC goes unheard if it has freed a Ractor. */
    if (running && atomic_exchange(&ticker.gc_state, RS_STATE_NONE)) rs_vm_rearm_hooks();
    rs_accounts_lock();
    catch_up(account);

    rs_spent_t spent = account->spent;
    rs_ticks_t *ran = &spent.by_state[RS_STATE_RUNNING];
    account->spent = (rs_spent_t){0};
    spent.by_state[RS_STATE_NONE] = (rs_ticks_t){0};
    for (int state = RS_STATE_GC_MARK; running && state <= RS_STATE_GC_SWEEP; state++) {
        rs_ticks_t *in_gc = &accounts.in_gc.by_state[state];

        if (in_gc->count <= ran->count && in_gc->ns <= ran->ns) {
            *ran = (rs_ticks_t){ran->count - in_gc->count, ran->ns - in_gc->ns};
            spent.by_state[state] = *in_gc;
        }
        *in_gc = (rs_ticks_t){0};
    }
    rs_accounts_unlock();
    return spent;
}

void
rs_accounts_forget(void)
{
    rs_accounts_lock();
    rs_map_free(&accounts.by_thread);
    memset(&accounts, 0, sizeof(accounts));
    rs_accounts_unlock();
}

bool
rs_accounts_hear_of_waits(void)
{
    return ticker.hears_of_waits;
}

bool
rs_accounts_saw_other_ractor(void)
{
    return accounts.saw_other_ractor;
}

static void
after_fork_in_child(void)
{
    ticker.exists = false;
    rs_accounts_unlock();
}

void
rs_accounts_start(rs_recording_t *recording)
{
    if (!ticker.recording) {
        rs_thread_around_fork(rs_accounts_lock, rs_accounts_unlock, after_fork_in_child);
        ticker.hears_of_waits = rs_vm_watch_thread_states(on_thread_state);
    }
    ticker.recording = recording;
    ticker.gc_state = RS_STATE_NONE;
    rs_vm_prepare_foreign_triggers();
    rs_gc_start(recording, &lock);
    ticker.hooked = !RS_VM_RACTORS_CRASH_GC_HOOKS;
    if (!ticker.hooked) return;
    rs_vm_add_hook(on_gc_event, RUBY_INTERNAL_EVENT_GC_ENTER | RUBY_INTERNAL_EVENT_GC_START |
                                    RUBY_INTERNAL_EVENT_GC_END_MARK | RUBY_INTERNAL_EVENT_GC_EXIT);
}

void
rs_accounts_stop(void)
{
    rs_accounts_set_ticking(false);
    rs_gc_stop();
    if (ticker.hooked) rs_vm_remove_hook(on_gc_event);
    ticker.hooked = false;
}
