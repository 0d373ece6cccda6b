/* The list of Ractors changes, and one's tables are touched from outside, only while all are stopped. So any thread
 * that has a GVL may read the list. */
#include "trace/other_ractors.h"

#include <stdatomic.h>

#include "os/clock.h"
#include "trace/merge.h"
#include "trace/tracer.h"
#include "vm/private/heap.h"
#include "vm/private/ractor_hooks.h"

typedef struct traced {
    struct traced *next;
    _Atomic VALUE ractor; /* pinned; 0 while this awaits one */
    _Atomic VALUE maker;  /* the thread in Ractor.new, until then */
    rs_loose_hook_t *hook;
    rs_trace_t *trace;
    rs_group_ids_t groups;
    unsigned round; /* of each_at_rest() */
} traced_t;

/* Not the recorder's state, since other Ractors may look at it as the recording is freed. */
static struct {
    rs_trace_t *_Atomic main; /* NULL unless they are being traced */
    traced_t *first;
    traced_t *gathered; /* the figures on their way to the main tracer, whose tables only its own Ractor may touch */
    atomic_bool expects_new_ones; /* else attach_all() will find them */
    atomic_uint missed;
    unsigned round;
} all;

static traced_t *
new_traced(void)
{
    const rs_trace_t *main = all.main;
    traced_t *traced = calloc(1, sizeof(*traced));
    rs_trace_t *trace = calloc(1, sizeof(*trace));
    rs_recording_t *part = traced && trace ? rs_recording_new_part(main->recording, &rs_tracer) : NULL;

    if (!part) {
        free(traced);
        free(trace);
        return NULL;
    }
    trace->recording = part;
    trace->now = main->now;
    trace->long_step = main->long_step;
    trace->reads_frames = true;
    trace->resumed_at = main->now();
    part->recorders.items[0].state = traced->trace = trace;
    part->threads.main = main->recording->threads.main;
    part->paused = main->recording->paused;
    part->names.keeps_first_names = true; /* only the main Ractor may put a tag on a class */
    return traced;
}

static void
free_traced(traced_t *traced)
{
    if (traced->hook) rs_vm_free_loose_hook(traced->hook, traced->ractor);
    rs_recording_free_part(traced->trace->recording);
    free(traced->groups.items);
    free(traced);
}

static traced_t *
add(void)
{
    traced_t *traced = new_traced();

    if (!traced) return NULL;
    traced->hook = rs_vm_new_loose_hook(rs_trace_ractor_hook, all.main->events, traced->trace);
    if (!traced->hook) {
        free_traced(traced);
        return NULL;
    }
    traced->next = all.first;
    return all.first = traced;
}

static traced_t *
find(VALUE ractor, VALUE maker)
{
    traced_t *traced = all.first;

    while (traced && (traced->ractor != ractor || traced->maker != maker)) traced = traced->next;
    return traced;
}

static void
attach(traced_t *traced, VALUE ractor)
{
    if (!traced) {
        all.missed++;
        return;
    }
    traced->ractor = ractor;
    traced->maker = 0;
    rs_vm_attach_hook(traced->hook, ractor);
}

static void
before_ractor(VALUE ractor)
{
    if (all.expects_new_ones && !find(ractor, 0)) attach(find(0, rb_thread_current()), ractor);
}

static void
attach_if_new(VALUE ractor)
{
    if (!find(ractor, 0)) attach(add(), ractor);
}

static void
gather(traced_t *traced)
{
    if (!all.gathered) {
        all.missed++;
        return;
    }
    rs_trace_charge_until_now(traced->trace);
    rs_threads_update_names(&traced->trace->recording->threads);
    rs_trace_merge(all.gathered->trace, traced->trace, &traced->groups);
}

static void
drop(traced_t *traced)
{
    traced_t **link = &all.first;

    while (*link != traced) link = &(*link)->next;
    *link = traced->next;
    free_traced(traced);
}

static void
gather_and_drop(traced_t *traced)
{
    gather(traced);
    drop(traced);
}

static void
drop_ended(void)
{
    for (traced_t *traced = all.first, *next; traced; traced = next) {
        next = traced->next;
        if (traced->ractor ? !rs_vm_ractor_has_ended(traced->ractor) : !rs_vm_thread_has_ended(traced->maker)) continue;
        gather_and_drop(traced);
    }
}

static void
await_ractor_from(VALUE thread)
{
    traced_t *traced = find(0, thread) ? NULL : add();

    if (traced) traced->maker = thread;
}

static void
prepare_for_ractor(void *unused)
{
    if (!all.main) return;
    drop_ended();
    await_ractor_from(rb_thread_current());
}

static bool
expect(void)
{
    if (!all.main) return false;
    rs_heap_run_alone(prepare_for_ractor, NULL);
    return true;
}

typedef struct {
    void (*visit)(traced_t *);
    bool is_done;
} visit_t;

static void
visit_those_at_rest(void *data)
{
    visit_t *visit = data;

    visit->is_done = true;
    for (traced_t *traced = all.first, *next; traced; traced = next) {
        next = traced->next;
        if (traced->round == all.round) continue;
        if (traced->trace->is_busy && rs_vm_ractor_is_running(traced->ractor)) {
            visit->is_done = false;
        } else {
            traced->round = all.round;
            visit->visit(traced);
        }
    }
}

/* A Ractor also stops where its hook asks for the VM's lock, as to name a method. It is let go until it is out. */
static void
each_at_rest(void (*function)(traced_t *))
{
    visit_t visit = {function, false};

    for (all.round++; all.first; rs_clock_sleep(50000)) {
        rs_heap_run_alone(visit_those_at_rest, &visit);
        if (visit.is_done) break;
    }
}

static void
follow_pause(traced_t *traced)
{
    rs_trace_t *trace = traced->trace;

    if (trace->recording->paused == all.main->recording->paused) return;
    rs_trace_charge_until_now(trace);
    rs_trace_drop_shadows(trace);
    trace->recording->paused = all.main->recording->paused;
    trace->resumed_at = trace->now();
}

static void
attach_all(void *unused)
{
    rs_vm_each_other_ractor(attach_if_new);
    rs_vm_each_thread_in_ractor_new(await_ractor_from);
    all.expects_new_ones = true;
}

static void
pause_or_resume(void *state)
{
    if (!all.main) return;
    all.expects_new_ones = false;
    each_at_rest(follow_pause);
    if (!all.main->recording->paused) rs_heap_run_alone(attach_all, NULL);
}

/* Its state is the main tracer. */
static rs_failure_t
start(void *state, rs_recording_t *recording)
{
    if (!rs_vm_can_hook_ractors()) return (rs_failure_t){0};
    rs_vm_before_each_ractor(before_ractor);
    all.main = *(rs_trace_t **)state = rs_recording_state_of(recording, &rs_tracer);
    all.gathered = new_traced();
    pause_or_resume(state);
    return (rs_failure_t){0};
}

static void
before_snapshot(void *state, rs_snapshot_kind_t kind)
{
    rs_trace_t *main = *(rs_trace_t **)state;

    if (!main) return;
    each_at_rest(gather);
    main->recording->losses[RS_LOSS_RACTORS] +=
        kind == RS_SNAPSHOT_CHECKPOINT ? all.missed : atomic_exchange(&all.missed, 0);
    if (!all.gathered) return;

    uint64_t *losses = all.gathered->trace->recording->losses, before[RS_LOSS_COUNT];
    memcpy(before, losses, sizeof(before));
    rs_trace_merge(main, all.gathered->trace, &all.gathered->groups);
    /* After a checkpoint, the recording takes back the losses that were added for it. */
    if (kind == RS_SNAPSHOT_CHECKPOINT) memcpy(losses, before, sizeof(before));
}

static void
reset(void *state)
{
    each_at_rest(drop);
    if (all.gathered) free_traced(all.gathered);
    all.gathered = all.main ? new_traced() : NULL;
    all.missed = 0;
}

static void
forget_main(void *unused)
{
    all.main = NULL;
    all.expects_new_ones = false;
}

/* Not later: a recording that is being freed marks nothing, and another Ractor may run the GC then. */
static void
stop(void *state)
{
    if (all.main) rs_heap_run_alone(forget_main, NULL);
    each_at_rest(gather_and_drop);
}

/* The other Ractors are gone, and may have been anywhere in their hooks. So their tables are left alone. */
static void
forked(void *state)
{
    all.first = all.gathered = NULL;
}

static void
mark(void *state)
{
    for (const traced_t *traced = all.first; traced; traced = traced->next) {
        rb_gc_mark(traced->ractor);
        rb_gc_mark(traced->maker);
        rs_recording_mark(traced->trace->recording);
    }
}

static rs_trace_t *
own_trace(void)
{
    const traced_t *traced = all.main ? find(rs_vm_current_ractor(), 0) : NULL;

    if (traced) traced->trace->is_busy = true;
    return traced ? traced->trace : NULL;
}

static void
enter_label(VALUE labels)
{
    rs_trace_t *trace = own_trace();

    if (!trace) return;
    rs_tracer.enter_block(trace, labels);
    trace->is_busy = false;
}

static void
leave_label(bool had_heirs)
{
    rs_trace_t *trace = own_trace();

    if (!trace) return;
    rs_tracer.leave_block(trace, had_heirs);
    trace->is_busy = false;
}

const rs_other_ractors_t rs_other_ractors = {
    .recorder = {.mode = "trace",
                 .state_size = sizeof(rs_trace_t *),
                 .checkpoints_at_safepoint = true,
                 .start = start,
                 .before_snapshot = before_snapshot,
                 .pause_or_resume = pause_or_resume,
                 .reset = reset,
                 .stop = stop,
                 .free = reset,
                 .forked = forked,
                 .mark = mark},
    .expect = expect,
    .enter_label = enter_label,
    .leave_label = leave_label,
};
