/* The safepoint sampler's clock: a native thread that ticks, and for each Ruby thread the ticks that it has spent in
 * each state since it was last sampled. Every function needs the GVL. */
#ifndef RS_TICK_ACCOUNTS_H
#define RS_TICK_ACCOUNTS_H

#include "record/recording.h"

typedef struct {
    uint64_t count, ns;
} rs_ticks_t;

typedef struct {
    rs_ticks_t by_state[RS_STATE_COUNT];
} rs_spent_t;

typedef struct {
    rs_spent_t spent;
    rs_ticks_t counted; /* the clock when `spent` was last brought up to date */
    uint64_t left_at;   /* its count when the thread last gave up the GVL */
    rs_state_t state;
} rs_account_t;

void rs_accounts_start(rs_recording_t *recording);
void rs_accounts_stop(void);
/* Without this, a thread seems to be running all the time. */
bool rs_accounts_hear_of_waits(void);
bool rs_accounts_saw_other_ractor(void);

/* While the clock runs, each tick triggers the job. Returns 0 or an errno. */
int rs_accounts_set_ticking(bool ticking);
/* Leaves the program alone for so long. */
void rs_accounts_rest(uint64_t duration_ns);
/* Counts from the start of the recording. */
uint64_t rs_accounts_last_tick_ns(void);
uint64_t rs_accounts_ticker_cpu_ns(void);

/* The account must stay where it is until it is closed. */
void rs_accounts_open(VALUE thread, rs_account_t *account);
void rs_accounts_close(VALUE thread);
/* Empties it. The running thread also takes the ticks that fell into the GC. */
rs_spent_t rs_accounts_take(rs_account_t *account, bool running);
void rs_accounts_forget(void);

/* For record/gc_pauses.h. Nothing that may wait for Ruby is done under it. */
void rs_accounts_lock(void);
void rs_accounts_unlock(void);

#endif
