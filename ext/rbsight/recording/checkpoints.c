/* The sampler's tables have a lock, so its snapshots are taken on the thread here. Other recorders write to theirs from
 * hooks that take none. Their snapshots are taken at a safepoint, and only compressed and saved off Ruby's threads. */
#include "recording/checkpoints.h"

#include <errno.h>

#include "os/clock.h"
#include "os/thread.h"
#include "vm/hooks.h"
#include "vm/private/safepoint_request.h"

/* With the sampler's patience, these keep what a killed process loses under 10 seconds. */
static const uint64_t FIRST_NS = RS_NS_PER_SECOND, EVERY_NS = 4 * RS_NS_PER_SECOND;
static const uint64_t RETRY_NS = 20000000, LONGEST_RETRY_NS = 500000000;
/* The program runs at least this many times as long as the last snapshot held it up. */
enum { RUN_PER_HOLD = 20 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    rs_recording_t *recording;
    void (*save)(const rs_buffer_t *doc);
    pthread_t thread;
    pthread_cond_t wake;
    bool exists, can_wake_program;
    /* Under the lock. */
    bool stopping, is_due, is_taken;
    rs_buffer_t doc;
    uint64_t held_ns;
} checkpoints;

/* Ends early if a snapshot has been taken. False once it is time to stop. */
static bool
rest(uint64_t duration_ns)
{
    uint64_t deadline_ns = rs_clock_monotonic_ns() + duration_ns, now_ns;

    pthread_mutex_lock(&lock);
    while (!checkpoints.stopping && !checkpoints.is_taken && (now_ns = rs_clock_monotonic_ns()) < deadline_ns)
        rs_thread_wait(&checkpoints.wake, &lock, deadline_ns - now_ns);

    bool goes_on = !checkpoints.stopping;
    pthread_mutex_unlock(&lock);
    return goes_on;
}

static bool
try_without_gvl(uint64_t *asked_ns)
{
    rs_buffer_t doc = {0};
    bool is_ready = true;

    rs_tables_lock();
    RS_EACH_RECORDER (checkpoints.recording, slot) is_ready &= slot->type->flush_without_gvl(slot->state, asked_ns);
    if (is_ready) rs_recording_snapshot(checkpoints.recording, RS_SNAPSHOT_CHECKPOINT_WITHOUT_GVL, &doc);
    rs_tables_unlock();
    if (is_ready) checkpoints.save(&doc);
    rs_buffer_free(&doc);
    return is_ready;
}

static void *
run_without_gvl(void *unused)
{
    uint64_t asked_ns = 0;

    rs_thread_detach_from_program();
    for (uint64_t rest_ns = FIRST_NS; rest(rest_ns);) {
        rest_ns = try_without_gvl(&asked_ns) ? EVERY_NS : RETRY_NS;
        if (rest_ns == EVERY_NS) asked_ns = 0;
    }
    return NULL;
}

void
rs_checkpoints_job(void)
{
    rs_buffer_t doc = {0};

    if (!checkpoints.exists) return;
    pthread_mutex_lock(&lock);

    bool is_due = checkpoints.is_due;
    pthread_mutex_unlock(&lock);
    if (!is_due) return;

    uint64_t start_ns = rs_clock_monotonic_ns();
    int program_errno = errno;
    rs_recording_snapshot(checkpoints.recording, RS_SNAPSHOT_CHECKPOINT, &doc);
    pthread_mutex_lock(&lock);
    checkpoints.doc = doc;
    checkpoints.held_ns = rs_clock_monotonic_ns() - start_ns;
    checkpoints.is_due = false;
    checkpoints.is_taken = true;
    pthread_cond_signal(&checkpoints.wake);
    pthread_mutex_unlock(&lock);
    errno = program_errno;
}

/* Asks for a snapshot if there is none. */
static bool
take_over_snapshot(void)
{
    pthread_mutex_lock(&lock);

    bool is_taken = checkpoints.is_taken;
    checkpoints.is_taken = false;
    checkpoints.is_due = !is_taken;
    pthread_mutex_unlock(&lock);
    if (is_taken) return true;
    if (checkpoints.can_wake_program) {
        rs_vm_request_safepoint();
    } else {
        rs_vm_trigger_job_from_outside();
    }
    return false;
}

static void *
run_saver(void *unused)
{
    rs_thread_detach_from_program();
    checkpoints.save(&checkpoints.doc);
    return NULL;
}

/* This thread needs the program's file descriptors to wake it, so another one opens the file. */
static void *
run_at_safepoints(void *unused)
{
    uint64_t retry_ns = RETRY_NS;
    pthread_t saver;

    for (uint64_t rest_ns = FIRST_NS; rest(rest_ns);) {
        if (!take_over_snapshot()) {
            rest_ns = retry_ns;
            if (retry_ns < LONGEST_RETRY_NS) retry_ns *= 2;
            continue;
        }
        if (!rs_thread_start(&saver, run_saver, NULL)) pthread_join(saver, NULL);
        rs_buffer_free(&checkpoints.doc);
        rest_ns = checkpoints.held_ns * RUN_PER_HOLD > EVERY_NS ? checkpoints.held_ns * RUN_PER_HOLD : EVERY_NS;
        retry_ns = RETRY_NS;
    }
    return NULL;
}

/* The document may have been half freed. */
static void
after_fork_in_child(void)
{
    checkpoints.exists = false;
    checkpoints.doc = (rs_buffer_t){0};
    pthread_mutex_init(&lock, NULL);
}

void
rs_checkpoints_start(rs_recording_t *recording, void (*save)(const rs_buffer_t *doc))
{
    static bool follows_forks;
    bool without_gvl = true, at_safepoints = true;

    RS_EACH_RECORDER (recording, slot) {
        without_gvl &= slot->type->flush_without_gvl != NULL;
        at_safepoints &= slot->type->checkpoints_at_safepoint;
    }
    if (checkpoints.exists || (!without_gvl && !at_safepoints)) return;
    if (!without_gvl) {
        checkpoints.can_wake_program =
            RS_LINUX && rs_vm_can_read(RS_VM_SCHEDULER) && rs_vm_prepare_safepoint_requests();
        if (checkpoints.exists) return; /* another thread has run meanwhile */
        rs_vm_prepare_foreign_triggers();
    }
    if (!follows_forks) rs_thread_around_fork(NULL, NULL, after_fork_in_child);
    follows_forks = true;
    checkpoints.recording = recording;
    checkpoints.save = save;
    checkpoints.stopping = checkpoints.is_due = checkpoints.is_taken = false;
    rs_thread_init_condition(&checkpoints.wake);
    checkpoints.exists = !rs_thread_start(&checkpoints.thread, without_gvl ? run_without_gvl : run_at_safepoints, NULL);
}

void
rs_checkpoints_stop(void)
{
    if (!checkpoints.exists) return;
    pthread_mutex_lock(&lock);
    checkpoints.stopping = true;
    pthread_cond_signal(&checkpoints.wake);
    pthread_mutex_unlock(&lock);
    pthread_join(checkpoints.thread, NULL);
    pthread_cond_destroy(&checkpoints.wake);
    rs_buffer_free(&checkpoints.doc);
    checkpoints.exists = false;
}
