#include "memory/recorder.h"

#include "memory/allocation_stacks.h"
#include "memory/objects.h"
#include "os/clock.h"
#include "recording/allocation_hooks.h"
#include "tables/allocation_sampler.h"
#include "vm/allocation.h"
#include "vm/hooks.h"
#include "vm/private/heap.h"
#include "vm/ractors.h"
#include "vm/thread_states.h"

static struct {
    rs_allocation_sampler_t sampler;
    rs_recording_t *recording;
    const rs_objects_t *objects;
    bool direct;               /* RS_VM_FRAMES */
    rs_survivors_t *survivors; /* from conclude(), for the export that follows it */
    bool hooked_to_eval, gave_up;
    bool in_own_work;
} memory;

static void on_allocation(VALUE unused, rb_trace_arg_t *event);

static void
stop_counting(void)
{
    rs_allocation_hook_remove(on_allocation);
}

static void
give_up(void)
{
    stop_counting();
    memory.objects->stop_listening();
    memory.gave_up = true;
    memory.recording->losses[RS_LOSS_ALLOCATIONS_AFTER_RACTOR] = 1;
    rs_vm_trigger_job();
}

/* The public API does not tell whether our hooks will hear of a sweep on another Ractor. */
static bool
bears_ractors(void)
{
    return memory.direct && !RS_VM_RACTORS_CRASH_NEWOBJ_HOOKS;
}

/* The Ractor's thread has not been started yet. */
static RS_COLD void
note_ractor(rb_trace_arg_t *event)
{
    if (!rs_allocation_is_in_main_ractor(event, memory.direct)) return;
    if (memory.recording->forked) rs_recording_restart(memory.recording);
    memory.recording->losses[RS_LOSS_RACTORS]++;
    if (!bears_ractors()) {
        give_up();
    } else {
        rs_ractors_keep(rs_event_data(event));
    }
}

static __attribute__((noinline)) void
count(rb_trace_arg_t *event)
{
    rs_recording_t *recording = memory.recording;

    if (!rs_allocation_is_in_main_ractor(event, memory.direct) || recording->paused || memory.in_own_work) return;
    if (recording->forked) {
        rs_recording_restart(recording);
        if (!rs_allocation_sampler_picks(&memory.sampler)) return;
    }

    VALUE object = rs_allocation_object(event, memory.direct);
    uint32_t node = rs_memory_paths_count(event, object);
    if (node) memory.objects->follow(object, node);
    if (recording->names.loosened < recording->names.watches.count) rs_vm_trigger_job();
}

/* Inside the allocator, which with several Ractors holds the VM's lock. */
static void
on_allocation(VALUE unused, rb_trace_arg_t *event)
{
    if (!rs_allocation_hooks_must_leave() && rs_allocation_sampler_picks(&memory.sampler)) count(event);
    if (rs_allocation_is_ractor(event, memory.direct)) note_ractor(event);
}

static void
on_compiled(VALUE unused, rb_trace_arg_t *event)
{
    rs_sources_note_compiled(&memory.recording->sources, &memory.recording->names, rs_event_data(event));
}

static void
start(rs_recording_t *recording)
{
    memory.recording = recording;
    memory.direct = rs_vm_can_read(RS_VM_FRAMES);
    memory.objects = &rs_objects_by_sweeps;
#ifdef RS_PRIVATE_VM
    if (memory.direct) memory.objects = &rs_objects_by_marks;
#endif
    if (!rs_memory_paths_start(recording)) rb_memerror();
    rs_allocation_init();
    rs_ractors_keep_all();
    rs_recording_restart(recording);

    bool ractors_run = memory.direct ? rs_heap_other_ractors_run() : rs_vm_ask_other_ractors() > 0;
    memory.objects->start(recording);
    if (ractors_run && !bears_ractors()) {
        give_up();
        return;
    }
    recording->losses[RS_LOSS_RACTORS] = ractors_run;
    memory.hooked_to_eval = recording->options.source && memory.direct;
    if (memory.hooked_to_eval) rs_vm_add_hook(on_compiled, RUBY_EVENT_SCRIPT_COMPILED);
    rs_allocation_hook_add(on_allocation);
}

static void
job(void)
{
    memory.in_own_work = true;
    rs_names_make_weak(&memory.recording->names);
    memory.in_own_work = false;
    memory.objects->job();
    rs_ractors_rearm();
}

static void
conclude(void)
{
    job();
    free(memory.survivors);
    memory.survivors = memory.objects->survey();
}

static void
nothing(void)
{
}

static void
forget(void)
{
    memory.objects->forget();
    rs_memory_paths_forget();
    free(memory.survivors);
    memory.survivors = NULL;
}

static void
begin(void)
{
    uint64_t seed = rs_clock_epoch_ns() ^ (uint64_t)memory.recording->pid << 40;

    memory.sampler = rs_allocation_sampler_new(memory.recording->options.every, seed);
    memory.recording->losses[RS_LOSS_ALLOCATIONS_AFTER_RACTOR] = memory.gave_up;
}

/* The hook on the GC stays until the objects have been measured. */
static void
stop(void)
{
    stop_counting();
    if (memory.hooked_to_eval) rs_vm_remove_hook(on_compiled);
    memory.hooked_to_eval = false;
}

static void
free_all(void)
{
    forget();
    memory.objects->free();
    rs_memory_paths_free();
    rs_ractors_release();
    memset(&memory, 0, sizeof(memory));
}

/* The next object restarts the recording, with random numbers of its own. */
static void
forked(void)
{
    memory.sampler.left = 1;
}

static void
on_thread_exit(rs_thread_t *thread)
{
}

static void
mark(void)
{
    rs_memory_paths_forget();
    rs_threads_mark(&memory.recording->threads, on_thread_exit);
    if (rb_during_gc()) rs_ractors_mark();
}

static void
measure(rs_metrics_t *metrics, rs_buffer_t *details)
{
    const rs_recording_t *recording = memory.recording;
    int64_t *bytes = rs_recording_add_metric(recording, metrics, "bytes");
    int64_t *allocations = rs_recording_add_metric(recording, metrics, "allocations");
    int64_t *retained_bytes = rs_recording_add_metric(recording, metrics, "retained_bytes");
    int64_t *retained_objects = rs_recording_add_metric(recording, metrics, "retained_objects");
    int64_t every = recording->options.every;

    details->failed |= !bytes || !allocations || !retained_bytes || !retained_objects || !memory.survivors;
    if (details->failed) return;
    for (size_t i = 1; i < recording->tree.nodes.count; i++) {
        const rs_node_t *node = &recording->tree.nodes.items[i];
        const rs_survivors_t *survivors = &memory.survivors[i];

        bytes[i] = every * ((int64_t)node->amount + survivors->bytes);
        allocations[i] = every * (int64_t)node->count;
        retained_bytes[i] = every * survivors->retained_bytes;
        /* The VM's own structures have bytes, but are not counted as objects. */
        retained_objects[i] = node->count ? every * survivors->retained_objects : 0;
    }
    rs_recording_write_api(details);
    rs_doc_put_integer(details, "every", every);
    rs_doc_put_integer(details, "max_nodes", (int64_t)recording->options.max_nodes);
}

const rs_recorder_t rs_memory_recorder = {
    .mode = "memory",
    .thread_record_size = sizeof(rs_thread_t),
    .start = start,
    .conclude = conclude,
    .settle = nothing,
    .pause_or_resume = nothing,
    .forget = forget,
    .begin = begin,
    .stop = stop,
    .free = free_all,
    .forked = forked,
    .mark = mark,
    .job = job,
    .measure = measure,
};
