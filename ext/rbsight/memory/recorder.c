#include "memory/recorder.h"

#include <errno.h>

#include "memory/allocation_stacks.h"
#include "memory/holders.h"
#include "os/clock.h"
#include "recording/allocation_hooks.h"
#include "tables/allocation_sampler.h"
#include "vm/allocation.h"
#include "vm/hooks.h"
#include "vm/private/heap.h"
#include "vm/ractors.h"
#include "vm/thread_states.h"

typedef struct {
    rs_allocation_sampler_t sampler;
    rs_recording_t *recording;
    const rs_objects_t *objects;
    void *objects_state;
    rs_allocation_stacks_t stacks;
    rs_hook_t hook;
    bool direct;               /* RS_VM_FRAMES */
    rs_survivors_t *survivors; /* for the snapshot that is being taken */
    rs_holders_t holders;
    VALUE compiled; /* the data of the script_compiled event that is being handled */
    bool hooked_to_eval, gave_up, awaits_start;
    bool in_own_work;
} memory_t;

static void
stop_counting(void *state)
{
    const memory_t *memory = state;

    if (memory->hook) rs_allocation_hook_remove(memory->hook);
}

static void
give_up(memory_t *memory)
{
    stop_counting(memory);
    memory->objects->stop_listening(memory->objects_state);
    memory->gave_up = true;
    memory->recording->losses[RS_LOSS_ALLOCATIONS_AFTER_RACTOR] = 1;
    rs_vm_trigger_job();
}

/* The public API does not tell whether our hooks will hear of a sweep on another Ractor. */
static bool
bears_ractors(memory_t *memory)
{
    return memory->direct && !RS_VM_RACTORS_CRASH_NEWOBJ_HOOKS;
}

/* The Ractor's thread has not been started yet. For a hook that will not hear of it. */
static RS_COLD void
note_ractor(memory_t *memory, rb_trace_arg_t *event)
{
    if (memory->recording->forked) rs_recording_restart(memory->recording);
    memory->recording->losses[RS_LOSS_RACTORS]++;
    if (!bears_ractors(memory)) {
        give_up(memory);
    } else {
        rs_ractors_keep(rs_allocation_object(event, true));
    }
}

static __attribute__((noinline)) void
count(memory_t *memory, rb_trace_arg_t *event)
{
    rs_recording_t *recording = memory->recording;

    if (recording->paused || memory->in_own_work) return;
    if (recording->forked) {
        rs_recording_restart(recording);
        if (!rs_allocation_sampler_picks(&memory->sampler)) return;
    }

    VALUE object = rs_allocation_object(event, memory->direct);
    uint32_t node = rs_allocation_stacks_count(&memory->stacks, event, object);
    if (node) memory->objects->track(memory->objects_state, object, node);
    if (recording->names.weak_count < recording->names.unnamed_classes.count) rs_vm_trigger_job();
}

/* Inside the allocator, which with several Ractors holds the VM's lock. */
RS_INLINE void
on_allocation(memory_t *memory, rb_trace_arg_t *event, bool direct)
{
    if (RS_UNLIKELY(rs_allocation_hooks_must_leave())) {
        /* Only the main Ractor can take the hook away, and then all are counted on its return. */
        memory->recording->losses[RS_LOSS_OBJECTS_AFTER_OVERFLOW] +=
            !rs_allocation_hooks_are_aside() && !memory->recording->paused;
    } else if (rs_allocation_sampler_picks(&memory->sampler)) {
        count(memory, event);
    }
    if (!(direct && RS_ALLOCATION_HOOK_HEARS_RACTORS) && rs_allocation_is_ractor(event, direct))
        note_ractor(memory, event);
}

static void
hook_with_frames(VALUE data, rb_trace_arg_t *event)
{
    memory_t *memory = rs_hook_state(data);

    on_allocation(memory, event, true);
}

/* This one is gone before a second Ractor starts. */
static void
hook_with_public_api(VALUE data, rb_trace_arg_t *event)
{
    memory_t *memory = rs_hook_state(data);

    on_allocation(memory, event, false);
}

static void
note_compiled(void *state)
{
    memory_t *memory = state;

    rs_sources_note_compiled(&memory->recording->sources, &memory->recording->names, memory->compiled);
}

static void
on_compiled(VALUE data, rb_trace_arg_t *event)
{
    memory_t *memory = rs_hook_state(data);

    memory->compiled = rs_vm_event_data(event);
    rs_recording_run_alone(memory->recording, note_compiled, memory);
}

static bool
can_walk_heap(const memory_t *memory)
{
    return !memory->gave_up && !(memory->direct && rs_heap_other_ractors_run());
}

/* A forked child starts inside the allocator, where the heap cannot be walked. */
static void
note_start_if_due(void *state)
{
    memory_t *memory = state;

    if (memory->awaits_start && can_walk_heap(memory)) rs_holders_note_start(&memory->holders);
    memory->awaits_start = false;
}

static rs_failure_t
start(void *state, rs_recording_t *recording)
{
    memory_t *memory = state;
    const rs_objects_t *by_marks = RS_IF_PRIVATE_VM(&rs_objects_by_marks);

    memory->recording = recording;
    memory->direct = rs_vm_can_read(RS_VM_FRAMES);
    recording->hears_ractors = memory->direct && RS_ALLOCATION_HOOK_HEARS_RACTORS;
    memory->objects = by_marks && memory->direct ? by_marks : &rs_objects_by_sweeps;
    memory->objects_state = calloc(1, memory->objects->state_size);
    if (!memory->objects_state || !rs_allocation_stacks_start(&memory->stacks, recording))
        return (rs_failure_t){.error = ENOMEM};
    memory->holders =
        (rs_holders_t){.recording = recording, .objects = memory->objects, .objects_state = memory->objects_state};
    rs_allocation_init();
    rs_ractors_keep_all();
    rs_recording_restart(recording);

    bool ractors_run = memory->direct ? rs_heap_other_ractors_run() : rs_vm_ask_other_ractors() > 0;
    rs_failure_t failure = memory->objects->start(memory->objects_state, recording);
    if (failure.message) return failure;
    if (ractors_run && !bears_ractors(memory)) {
        give_up(memory);
        return failure;
    }
    recording->losses[RS_LOSS_RACTORS] = ractors_run && !recording->hears_ractors;
    rs_recording_run_alone(recording, note_start_if_due, memory);
    memory->hooked_to_eval = recording->options.source && memory->direct;
    if (memory->hooked_to_eval) rs_vm_add_hook_with(on_compiled, RUBY_EVENT_SCRIPT_COMPILED, memory);
    memory->hook = memory->direct ? hook_with_frames : hook_with_public_api;
    rs_allocation_hook_add(memory->hook, memory);
    return failure;
}

static void
catch_up(void *state)
{
    memory_t *memory = state;

    memory->in_own_work = true;
    rs_names_make_weak(&memory->recording->names);
    if (memory->hook) note_start_if_due(memory);
    memory->in_own_work = false;
    memory->objects->job(memory->objects_state);
    rs_ractors_rearm();
}

static void
job(void *state)
{
    memory_t *memory = state;

    rs_recording_run_alone(memory->recording, catch_up, memory);
}

static void
do_nothing(void *unused)
{
}

/* Another Ractor may still be in the hook, from before the pause. */
static void
pause_or_resume(void *state)
{
    const memory_t *memory = state;

    rs_recording_run_alone(memory->recording, do_nothing, NULL);
}

static bool
is_in_set(VALUE object, void *set)
{
    return rs_address_set_has(set, object);
}

/* The holders' graph tells what is retained too. Without it, a plainer walk does. */
static void
measure_heap(memory_t *memory, bool with_holders)
{
    rs_reachable_t reachable = with_holders ? rs_holders_walk(&memory->holders) : (rs_reachable_t){0};
    rs_address_set_t set = {0};

    if (!reachable.has && can_walk_heap(memory) && rs_heap_find_reachable(&set))
        reachable = (rs_reachable_t){is_in_set, &set};
    memory->survivors = memory->objects->measure_live(memory->objects_state, reachable);
    rs_address_set_free(&set);
    if (with_holders) rs_holders_add_up(&memory->holders);
}

static void
before_snapshot(void *state, rs_snapshot_kind_t kind)
{
    memory_t *memory = state;

    if (kind == RS_SNAPSHOT_FINAL) catch_up(memory); /* a checkpoint follows one */
    free(memory->survivors);
    rs_holders_clear(&memory->holders);

    /* This also finishes a collection that is under way. */
    bool was_enabled = !RTEST(rb_gc_disable());
    measure_heap(memory, kind == RS_SNAPSHOT_FINAL && can_walk_heap(memory));
    if (was_enabled) rb_gc_enable();
}

static void
reset(void *state)
{
    memory_t *memory = state;

    if (memory->objects_state) memory->objects->reset(memory->objects_state);
    rs_allocation_stacks_drop_last(&memory->stacks);
    free(memory->survivors);
    memory->survivors = NULL;
    rs_holders_clear(&memory->holders);
    memory->holders.at_start.is_known = false;
}

static void
begin(void *state)
{
    memory_t *memory = state;
    uint64_t seed = rs_clock_epoch_ns() ^ (uint64_t)memory->recording->pid << 40;

    memory->sampler = rs_allocation_sampler_new(memory->recording->options.every, seed);
    memory->recording->losses[RS_LOSS_ALLOCATIONS_AFTER_RACTOR] = memory->gave_up;
    memory->awaits_start = true;
    if (memory->hook) rs_vm_trigger_job();
}

/* The hook on the GC stays until the objects have been measured. */
static void
stop(void *state)
{
    memory_t *memory = state;

    if (memory->recording) rs_recording_run_alone(memory->recording, stop_counting, memory);
    if (memory->hooked_to_eval) rs_vm_remove_hook(on_compiled);
    memory->hooked_to_eval = false;
}

static void
free_all(void *state)
{
    memory_t *memory = state;

    reset(memory);
    if (memory->objects_state) memory->objects->free(memory->objects_state);
    free(memory->objects_state);
    rs_allocation_stacks_free(&memory->stacks);
    rs_ractors_release();
}

/* The next object restarts the recording, with random numbers of its own. */
static void
forked(void *state)
{
    memory_t *memory = state;

    memory->sampler.left = 1;
}

static void
mark(void *state)
{
    memory_t *memory = state;

    rs_allocation_stacks_drop_last(&memory->stacks);
    rs_threads_mark(&memory->recording->threads, NULL, NULL);
    if (rb_during_gc()) rs_ractors_mark();
    if (memory->objects_state) memory->objects->mark(memory->objects_state);
}

static void
compact(void *state)
{
    memory_t *memory = state;

    if (!memory->objects_state || !memory->stacks.recording) return;
    memory->objects->compact(memory->objects_state);
    rs_allocation_stacks_drop_addresses(&memory->stacks);
}

static void
measure(void *state, rs_metrics_t *metrics, rs_buffer_t *details)
{
    memory_t *memory = state;
    const rs_recording_t *recording = memory->recording;
    int64_t *bytes = rs_recording_add_metric(recording, metrics, "bytes");
    int64_t *allocations = rs_recording_add_metric(recording, metrics, "allocations");
    int64_t *retained_bytes = rs_recording_add_metric(recording, metrics, "retained_bytes");
    int64_t *retained_objects = rs_recording_add_metric(recording, metrics, "retained_objects");
    int64_t every = recording->options.every;

    details->failed |= !bytes || !allocations || !retained_bytes || !retained_objects || !memory->survivors;
    if (details->failed) return;
    for (size_t i = 1; i < recording->tree.nodes.count; i++) {
        const rs_node_t *node = &recording->tree.nodes.items[i];
        const rs_survivors_t *survivors = &memory->survivors[i];

        bytes[i] = every * ((int64_t)node->amount + survivors->bytes);
        allocations[i] = every * (int64_t)node->count;
        retained_bytes[i] = every * survivors->retained_bytes;
        /* The VM's own structures have bytes, but are not counted as objects. */
        retained_objects[i] = node->count ? every * survivors->retained_objects : 0;
    }
    rs_recording_write_api(details);
    rs_doc_put_integer(details, "every", every);
    rs_doc_put_integer(details, "max_nodes", (int64_t)recording->options.max_nodes);
    rs_process_size_write(&memory->holders.at_start, "at_start", details);
    rs_process_size_write(&memory->holders.at_end, "at_end", details);
}

static void
write_tables(void *state, rs_export_t *export, rs_buffer_t *doc)
{
    const memory_t *memory = state;

    rs_holders_write(&memory->holders, export, doc);
}

const rs_recorder_t rs_memory_recorder = {
    .mode = "memory",
    .state_size = sizeof(memory_t),
    .checkpoints_at_safepoint = true,
    .start = start,
    .before_snapshot = before_snapshot,
    .pause_or_resume = pause_or_resume,
    .reset = reset,
    .begin = begin,
    .stop = stop,
    .free = free_all,
    .forked = forked,
    .mark = mark,
    .compact = compact,
    .job = job,
    .measure = measure,
    .write_tables = write_tables,
};
