#include "agent/continuous.h"

#include "os/clock.h"
#include "os/thread.h"

static const uint64_t EXIT_PATIENCE_NS = 5 * RS_NS_PER_SECOND;

static void end(void);
static void resume(void);

static const rs_owner_t OWNER = {.purpose = "in continuous mode", .suspend = end, .resume = resume};

typedef struct {
    rs_buffer_t doc;
    uint64_t started_epoch_ns;
    uint64_t covers_ns; /* its duration, and the unrecorded time that it tells of */
} period_t;

static struct {
    rs_period_folder_t folder;
    uint64_t period_ns;
    rs_starter_t starter;
    long main_pid;
    bool paused, has_thread, complained;
    uint64_t recorded_until_ns; /* the end of this process's last period; 0 before its first */
    /* The rest is under the services' lock. */
    uint64_t due_ns; /* 0 once the services have been asked to step */
    period_t unsaved;
    bool saving;
    uint64_t lost_ns;
    int error;
} periods;

static void
save(period_t *period)
{
    int error = rs_period_save(&periods.folder, period->started_epoch_ns, &period->doc);

    rs_buffer_free(&period->doc);
    rs_services_lock();
    periods.error = error;
    if (error) periods.lost_ns += period->covers_ns;
    periods.saving = false;
    rs_services_notify();
    rs_services_unlock();
}

/* While a slow disk holds this thread up, the period that is running grows longer. */
static void *
run(void *unused)
{
    rs_thread_detach_from_program();
    rs_services_lock();
    for (;;) {
        if (periods.saving) {
            rs_services_unlock();
            save(&periods.unsaved);
            rs_services_lock();
        } else if (periods.due_ns && rs_clock_monotonic_ns() >= periods.due_ns) {
            periods.due_ns = 0;
            rs_services_request_step();
        } else {
            rs_services_wait(periods.due_ns);
        }
    }
    return NULL;
}

/* Once for each spell of failures. */
static void
complain(int error)
{
    if (error && !periods.complained)
        (void)fprintf(stderr, "rbsight: cannot save a profile in %s: %s\n", periods.folder.path, strerror(error));
    periods.complained = error;
}

/* The period tells of all the time before it that is in no file. */
static period_t
finish_period(void)
{
    rs_recording_t *recording = rs_session_recording();
    period_t period = {.started_epoch_ns = recording->started_epoch_ns};
    uint64_t gap_ns = periods.recorded_until_ns ? recording->started_ns - periods.recorded_until_ns : 0;

    rs_services_lock();
    gap_ns += periods.lost_ns;
    periods.lost_ns = 0;

    int error = periods.error;
    rs_services_unlock();
    complain(error);
    periods.paused = recording->paused;
    rs_session_set_paused(true);
    periods.recorded_until_ns = periods.paused ? rs_clock_monotonic_ns() : recording->resumed_ns;
    period.covers_ns = gap_ns + rs_recording_duration_ns(recording);
    recording->losses[RS_LOSS_UNRECORDED_US] = (gap_ns + 500) / 1000;
    recording->keeps_probes = true;
    rs_session_finish(&period.doc);
    return period;
}

bool
rs_continuous_start_period(rs_buffer_t *reason)
{
    if (rs_session_recording()) return rs_session_owner() == &OWNER;
    if (!periods.starter.start(periods.starter.planner, "", &OWNER, periods.main_pid, reason)) return false;
    if (periods.paused) rs_session_set_paused(true);
    return true;
}

static void
resume(void)
{
    rs_continuous_start_period(NULL);
}

static void
hand_over(const period_t *period)
{
    rs_services_lock();
    if (period) {
        periods.unsaved = *period;
        periods.saving = true;
    }
    periods.due_ns = rs_clock_monotonic_ns() + periods.period_ns;
    rs_services_notify();
    rs_services_unlock();
}

static void
begin(void)
{
    periods.has_thread = periods.has_thread || !rs_services_start_thread(run);
    rs_continuous_start_period(NULL);
    hand_over(NULL);
}

static void
step(void)
{
    rs_services_lock();

    bool due = !periods.due_ns && !periods.saving;
    rs_services_unlock();
    if (!due) return;

    bool ours = rs_session_owner() == &OWNER;
    period_t period = ours ? finish_period() : (period_t){0};
    rs_continuous_start_period(NULL);
    hand_over(ours ? &period : NULL);
}

static void
end(void)
{
    uint64_t deadline_ns = rs_clock_monotonic_ns() + EXIT_PATIENCE_NS;

    rs_services_lock();
    while (periods.saving && rs_services_wait(deadline_ns)) continue;

    bool disk_answers = !periods.saving;
    rs_services_unlock();
    if (!disk_answers && rs_session_owner() == &OWNER) rs_session_discard();
    if (rs_session_owner() != &OWNER) return;

    period_t period = finish_period();
    save(&period);
    complain(periods.error);
}

static void
forked(void)
{
    periods.has_thread = periods.saving = false;
    periods.recorded_until_ns = periods.lost_ns = 0;
}

const rs_service_t *
rs_continuous_configure(rs_period_folder_t folder, uint64_t period_ns, long main_pid, rs_starter_t starter)
{
    static const rs_service_t SERVICE = {begin, step, end, forked};

    periods.folder = folder;
    periods.period_ns = period_ns;
    periods.main_pid = main_pid;
    periods.starter = starter;
    return &SERVICE;
}
