#include "recording/recording.h"

#include <errno.h>
#include <unistd.h>

#include "os/clock.h"
#include "recording/serialize.h"
#include "vm/label_entries.h"
#include "vm/private/heap.h"

const char *const RS_MEASURE_NAMES[RS_MEASURE_COUNT] = {
    "wall", "cpu", "user", "system", "cycles", "allocations", "bytes", "retained_bytes", "retained_objects"};

enum { MAX_SPANS = 100000 };

/* Set in a cache entry's value, above the frame, if a minor GC may free one of its objects. */
static const uint64_t YOUNG = (uint64_t)1 << 32;
static VALUE major_by;

void
rs_recording_init(void)
{
    major_by = ID2SYM(rb_intern("major_by"));
    rb_gc_latest_gc_info(major_by); /* the first call interns symbols, which a later one inside the GC could not */
}

static void
start_clock(rs_recording_t *recording)
{
    recording->pid = getpid();
    recording->threads.main = rb_thread_main();
    recording->started_epoch_ns = rs_clock_epoch_ns();
    recording->started_ns = recording->resumed_ns = rs_clock_monotonic_ns();
    recording->earlier_duration_ns = 0;
}

static bool
add_recorders(rs_recording_t *recording, const rs_recorder_t *const *recorders)
{
    for (; *recorders; recorders++) {
        if (!RS_APPEND(recording->recorders, (rs_recorder_slot_t){*recorders, NULL})) return false;
        if ((*recorders)->thread_record_size > recording->threads.record_size)
            recording->threads.record_size = (*recorders)->thread_record_size;
    }
    return true;
}

static rs_recording_t *
new_tables(const rs_recorder_t *const *recorders, const rs_options_t *options)
{
    rs_recording_t *recording = calloc(1, sizeof(*recording));

    if (!recording) {
        free(options->own_folder);
        free(options->jit);
        return NULL;
    }
    recording->options = *options;
    recording->timeline.limit = MAX_SPANS;
    rs_event_table_clear(&recording->events);
    rs_entry_table_clear(&recording->entries);
    recording->threads = (rs_threads_t){.names = &recording->names, .record_size = sizeof(rs_thread_t)};
    if (!options->own_folder || !options->jit || !rs_names_init(&recording->names, options->own_folder) ||
        !rs_tree_init(&recording->tree, 1000) || !add_recorders(recording, recorders)) {
        rs_recording_free_part(recording);
        return NULL;
    }
    start_clock(recording);
    return recording;
}

rs_recording_t *
rs_recording_new_part(const rs_recording_t *whole, const rs_recorder_t *recorder)
{
    rs_options_t options = whole->options;

    options.own_folder = strdup(options.own_folder);
    options.jit = strdup(options.jit);
    options.from_require = false;

    rs_recording_t *part = new_tables((const rs_recorder_t *[]){recorder, NULL}, &options);
    if (!part) return NULL;
    part->main_pid = whole->main_pid;
    part->is_part = true;
    rs_buffer_add(&part->command, "", 1);
    return part;
}

rs_recording_t *
rs_recording_new(const rs_recorder_t *const *recorders, const rs_options_t *options)
{
    rs_recording_t *recording = new_tables(recorders, options);

    if (!recording) return NULL;
    if (RB_TYPE_P(options->inline_script, T_STRING)) {
        rs_sources_add_script(&recording->sources, rs_names_string(&recording->names, "-e"), 1, options->inline_script);
    }
    rs_threads_watch(&recording->threads);
    rs_vm_start_inheriting_labels(false);
    return recording;
}

rs_failure_t
rs_recording_start(rs_recording_t *recording)
{
    rs_failure_t failure = {0};

    for (size_t i = 0; i < recording->recorders.count && !failure.error && !failure.message; i++) {
        rs_recorder_slot_t *slot = &recording->recorders.items[i];

        slot->state = calloc(1, slot->type->state_size);
        failure = slot->state ? slot->type->start(slot->state, recording) : (rs_failure_t){.error = ENOMEM};
    }
    return failure;
}

void *
rs_recording_state_of(const rs_recording_t *recording, const rs_recorder_t *recorder)
{
    if (!recording) return NULL;
    RS_EACH_RECORDER (recording, slot) {
        if (slot->type == recorder) return slot->state;
    }
    return NULL;
}

void
rs_recording_run_alone(const rs_recording_t *recording, void (*work)(void *), void *data)
{
    if (recording->hears_ractors) {
        rs_heap_run_alone(work, data);
    } else {
        work(data);
    }
}

typedef struct {
    rs_recording_t *recording;
    rs_snapshot_kind_t kind;
    rs_buffer_t *doc;
} snapshot_t;

static void
take_snapshot(void *data)
{
    const snapshot_t *snapshot = data;
    rs_recording_t *recording = snapshot->recording;
    rs_snapshot_kind_t kind = snapshot->kind;
    uint64_t losses[RS_LOSS_COUNT];

    memcpy(losses, recording->losses, sizeof(losses));
    RS_CALL_RECORDERS(recording, before_snapshot, kind);
    if (recording->names.unnamed_classes.count) rs_weak_finish_sweep();
    rs_names_update(&recording->names);
    rs_threads_update_names(&recording->threads);
    rs_serialize(recording, kind != RS_SNAPSHOT_CHECKPOINT, snapshot->doc);
    /* What could not be measured for one checkpoint is no loss of the recording's. */
    if (kind == RS_SNAPSHOT_CHECKPOINT) memcpy(recording->losses, losses, sizeof(losses));
    RS_CALL_RECORDERS(recording, after_snapshot, kind);
}

void
rs_recording_snapshot(rs_recording_t *recording, rs_snapshot_kind_t kind, rs_buffer_t *doc)
{
    if (kind == RS_SNAPSHOT_CHECKPOINT_WITHOUT_GVL) {
        rs_serialize(recording, false, doc);
    } else {
        rs_recording_run_alone(recording, take_snapshot, &(snapshot_t){recording, kind, doc});
    }
}

typedef struct {
    rs_threads_t *threads;
    VALUE handle;
    const rs_thread_t *thread;
} registration_t;

static void
register_thread(void *data)
{
    registration_t *registration = data;

    registration->thread = rs_threads_register(registration->threads, registration->handle);
}

const rs_thread_t *
rs_recording_register_thread(rs_recording_t *recording, VALUE handle)
{
    registration_t registration = {&recording->threads, handle, NULL};

    rs_recording_run_alone(recording, register_thread, &registration);
    return registration.thread;
}

void
rs_recording_free(rs_recording_t *recording)
{
    rs_vm_stop_inheriting_labels();
    rs_threads_stop_watching();
    rs_recording_free_part(recording);
}

void
rs_recording_free_part(rs_recording_t *recording)
{
    RS_CALL_RECORDERS(recording, free);
    RS_EACH_RECORDER (recording, slot) free(slot->state);
    RS_RELEASE(recording->recorders);
    rs_buffer_free(&recording->command);
    rs_threads_clear(&recording->threads);
    rs_names_free(&recording->names);
    rs_tree_free(&recording->tree);
    rs_timeline_clear(&recording->timeline);
    rs_sources_free(&recording->sources);
    rs_event_table_clear(&recording->events);
    rs_entry_table_clear(&recording->entries);
    rs_map_free(&recording->frame_cache);
    free(recording->options.own_folder);
    free(recording->options.jit);
    free(recording);
}

void
rs_recording_restart(rs_recording_t *recording)
{
    if (!recording->forked) recording->warm_at_ns = rs_clock_monotonic_ns() + recording->options.after_ns;
    recording->forked = false;
    RS_CALL_RECORDERS(recording, reset);
    rs_threads_clear(&recording->threads);
    rs_tree_clear(&recording->tree);
    rs_timeline_clear(&recording->timeline);
    rs_event_table_clear(&recording->events);
    rs_entry_table_clear(&recording->entries);
    memset(recording->losses, 0, sizeof(recording->losses));
    start_clock(recording);
    RS_CALL_RECORDERS(recording, begin);
}

uint64_t
rs_recording_duration_ns(const rs_recording_t *recording)
{
    return recording->earlier_duration_ns + (recording->paused ? 0 : rs_clock_monotonic_ns() - recording->resumed_ns);
}

void
rs_recording_set_paused(rs_recording_t *recording, bool paused)
{
    if (paused == recording->paused) return;
    if (paused) {
        RS_CALL_RECORDERS(recording, flush);
    }
    recording->earlier_duration_ns = rs_recording_duration_ns(recording);
    recording->resumed_ns = rs_clock_monotonic_ns();
    recording->paused = paused;
    RS_CALL_RECORDERS(recording, pause_or_resume);
    if (paused) rs_threads_ask_ruby();
}

static bool
is_young_entry(const rs_map_entry_t *entry, void *unused)
{
    return entry->value & YOUNG;
}

bool
rs_recording_gc_is_major(void)
{
    return RTEST(rb_gc_latest_gc_info(major_by));
}

void
rs_recording_mark(rs_recording_t *recording)
{
    RS_CALL_RECORDERS(recording, mark);
    rs_names_mark(&recording->names);
    if (rs_recording_gc_is_major()) {
        rs_map_clear(&recording->frame_cache);
    } else if (recording->young_cache_entries) {
        rs_map_delete_if(&recording->frame_cache, is_young_entry, NULL);
    }
    recording->young_cache_entries = 0;
}

void
rs_recording_cache(rs_recording_t *recording, uintptr_t first, uintptr_t second, uint32_t frame, VALUE object,
                   VALUE other_object)
{
    uint64_t *slot = first ? rs_map_slot(&recording->frame_cache, first, second) : NULL;
    bool young = rs_vm_is_young(object) || rs_vm_is_young(other_object);

    if (!slot) return;
    *slot = frame | (young ? YOUNG : 0);
    recording->young_cache_entries += young;
}

uint32_t
rs_recording_child(rs_recording_t *recording, uint32_t parent, uint32_t frame)
{
    rs_tree_t *tree = &recording->tree;

    if (tree->nodes.items[parent].frame == RS_TRUNCATED) return parent;

    uint32_t child = rs_tree_find(tree, parent, frame);
    if (child) return child;
    child = rs_tree_child(tree, parent, tree->nodes.count < recording->options.max_nodes ? frame : RS_TRUNCATED);
    recording->losses[RS_LOSS_OUT_OF_MEMORY] += !child;
    return child ? child : parent;
}

uint32_t
rs_recording_thread_root(rs_recording_t *recording, const rs_thread_t *thread)
{
    return rs_tree_child(&recording->tree, RS_TREE_TOP, rs_threads_frame(&recording->threads, thread));
}

void
rs_recording_write_api(rs_buffer_t *details)
{
    if (!rs_vm_can_read(RS_VM_FRAMES)) rs_doc_put_flag(details, "public_api", true);
}

int64_t *
rs_recording_add_metric(const rs_recording_t *recording, rs_metrics_t *metrics, const char *name)
{
    int64_t *values = calloc(recording->tree.nodes.count, sizeof(*values));

    if (values && RS_APPEND(*metrics, (rs_metric_t){name, values})) return values;
    free(values);
    return NULL;
}
