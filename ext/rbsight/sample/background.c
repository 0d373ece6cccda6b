/* The sampler's own thread: polls the triggers that need that, empties the rings, and sees to it that the log is named.
 * It takes no sample of a running thread, and wakes ten to forty times a second. */
#include "os/clock.h"
#include "os/thread.h"
#include "sample/state.h"
#include "vm/hooks.h"

static const uint64_t FIRST_REST_NS = 1000000, NAMING_PATIENCE_NS = RS_NS_PER_SECOND;
enum { SAMPLES_BETWEEN_COLLECTIONS = 24, NAME_AT_SIZE = 4 << 20 };

/* A sleep that falls between two polls has no stack of its own, so a rest is at most 1% of the recording so far. */
static uint64_t
longest_rest_ns(const rs_sampler_t *sampler)
{
    enum { LEAST_NS = 25000000, MOST_NS = 100000000 };
    uint64_t rest_ns = (rs_sampler_now_ns(sampler) - sampler->resumed_ns) / 100;

    return rest_ns < LEAST_NS ? LEAST_NS : rest_ns > MOST_NS ? MOST_NS : rest_ns;
}

static bool
name_while_no_thread_runs(rs_sampler_t *sampler)
{
    if (rs_vm_has_mn_threads() || !rs_vm_lock_scheduler()) return false;

    bool still = !rs_vm_gvl_holder() && !rs_vm_other_ractors();
    if (still) rs_consumer_name_log(sampler, false);
    rs_vm_unlock_scheduler();
    return still;
}

/* Most programs have the log named often enough by collecting garbage. A safepoint serves too, but would throw a
 * running loop out of JIT code. A thread that has for a second neither let go of the GVL nor filled the heap is in a
 * loop or a C call, and not defining the names that are read; the log's lock keeps the GC from starting meanwhile. */
bool
rs_background_have_log_named(rs_sampler_t *sampler, uint64_t *asked_ns)
{
    bool reads_vm = rs_vm_can_read(RS_VM_SCHEDULER), alone = reads_vm && !rs_vm_other_ractors();
    uint64_t now_ns = rs_clock_monotonic_ns();

    if (!sampler->log.size || (*asked_ns && sampler->naming_asked_ns != *asked_ns)) return true;
    if (alone && name_while_no_thread_runs(sampler)) return true;
    if (!sampler->naming_asked_ns) sampler->naming_asked_ns = now_ns;
    *asked_ns = sampler->naming_asked_ns;
    if (!alone || !*sampler->recording->options.jit) rs_vm_trigger_job_from_outside();
    if (now_ns - *asked_ns < NAMING_PATIENCE_NS || (alone && rb_during_gc())) return false;
    if (alone) rs_consumer_name_log(sampler, false);
    return true;
}

static uint64_t
poll_triggers(rs_sampler_t *sampler)
{
    uint64_t rest_ns = SAMPLES_BETWEEN_COLLECTIONS * rs_interval_ns(&sampler->interval);

    if (rest_ns > longest_rest_ns(sampler)) rest_ns = longest_rest_ns(sampler);
    for (const rs_trigger_t *const *trigger = sampler->triggers; *trigger; trigger++) {
        uint64_t wanted_ns = (*trigger)->poll ? (*trigger)->poll(sampler) : UINT64_MAX;

        if (wanted_ns < rest_ns) rest_ns = wanted_ns;
    }
    sampler->polled_ns = rs_sampler_now_ns(sampler);
    return rest_ns;
}

static void *
run(void *data)
{
    rs_sampler_t *sampler = data;
    uint64_t random = rs_clock_monotonic_ns(), rest_ns = FIRST_REST_NS, due_ns = 0, asked_ns = 0;

    rs_thread_detach_from_program();
    if (sampler->machine) sampler->machine->enter_background();
    rs_sampler_lock_log();
    while (!sampler->background.stopping) {
        uint64_t now_ns = rs_clock_monotonic_ns();

        if (!sampler->is_running) due_ns = 0;
        if (sampler->is_running && !due_ns) due_ns = now_ns + rs_interval_jitter(rest_ns, &random);
        if (!due_ns || now_ns < due_ns) {
            rs_sampler_wait(&sampler->background.wake, due_ns ? due_ns - now_ns : RS_NS_PER_SECOND * 3600);
            continue;
        }
        due_ns = 0;
        sampler->background.cpu_ns = rs_clock_cpu_ns();
        rest_ns = poll_triggers(sampler);
        rs_collect(sampler);
        if (sampler->log.size > NAME_AT_SIZE && rs_tables_try_lock()) {
            if (rs_background_have_log_named(sampler, &asked_ns)) asked_ns = 0;
            rs_tables_unlock();
        }
    }
    rs_sampler_unlock_log();
    if (sampler->machine) sampler->machine->leave_background();
    return NULL;
}

int
rs_background_start(rs_sampler_t *sampler)
{
    rs_thread_init_condition(&sampler->background.wake);
    sampler->background.stopping = false;

    int error = rs_thread_start(&sampler->background.thread, run, sampler);
    sampler->background.exists = !error;
    return error;
}

void
rs_background_stop(rs_sampler_t *sampler)
{
    if (!sampler->background.exists) return;
    rs_sampler_lock_log();
    sampler->background.stopping = true;
    pthread_cond_signal(&sampler->background.wake);
    rs_sampler_unlock_log();
    pthread_join(sampler->background.thread, NULL);
    pthread_cond_destroy(&sampler->background.wake);
    sampler->background.exists = false;
}
