/* One recording: its recorders, and the tables that they fill. */
#ifndef RS_RECORDING_RECORDING_H
#define RS_RECORDING_RECORDING_H

#include "recording/entry_table.h"
#include "recording/event_table.h"
#include "recording/recorder.h"
#include "recording/sources.h"
#include "recording/threads.h"
#include "tables/timeline.h"
#include "tables/tree.h"

typedef enum {
    RS_MEASURE_WALL,
    RS_MEASURE_CPU,
    RS_MEASURE_USER,
    RS_MEASURE_SYSTEM,
    RS_MEASURE_CYCLES,
    RS_MEASURE_ALLOCATIONS,
    RS_MEASURE_BYTES,
    RS_MEASURE_RETAINED_BYTES,
    RS_MEASURE_RETAINED_OBJECTS,
    RS_MEASURE_COUNT
} rs_measure_t;

extern const char *const RS_MEASURE_NAMES[RS_MEASURE_COUNT];

typedef enum {
    RS_LOSS_TRUNCATED_CALLS,
    RS_LOSS_RACTORS,
    RS_LOSS_UNRECORDED_US,
    RS_LOSS_OWN_RECORDINGS,
    RS_LOSS_ALLOCATIONS_AFTER_RACTOR,
    RS_LOSS_OUT_OF_MEMORY,
    RS_LOSS_TRUNCATED_SAMPLES,
    RS_LOSS_DROPPED_SAMPLES,
    RS_LOSS_CUT_STACKS,
    RS_LOSS_CUT_NATIVE_STACKS,
    RS_LOSS_TRUNCATED_OBJECTS,
    RS_LOSS_CUT_OBJECTS,
    RS_LOSS_OBJECTS_AFTER_OVERFLOW,
    RS_LOSS_UNMEASURED_OBJECTS,
    RS_LOSS_UNKNOWN_RETENTION,
    RS_LOSS_HOLDERS_CUT,
    RS_LOSS_UNTIMED_COLLECTIONS,
    RS_LOSS_CALLS_PAST_SITE_LIMIT,
    RS_LOSS_CALLS_ON_CUT_PATHS,
    RS_LOSS_UNCOUNTED_CALLS,
    RS_LOSS_COUNT
} rs_loss_t;

typedef struct {
    rs_measure_t measure;
    bool by_hand;            /* a test takes the samples */
    bool calls, call_probes; /* without probes, a hook counts the calls */
    bool c_calls, signals, source, native, arguments;
    uint64_t interval_ns; /* 0 to adapt */
    uint64_t after_ns;
    bool from_require; /* started by requiring a file, whose frames are not the program's */
    size_t max_nodes;
    uint32_t every;
    int64_t cycles_per_second; /* 0 to measure it */
    VALUE probes;              /* Rbsight::Probes */
    char *own_folder, *jit;
    VALUE miss_costs;    /* a Hash of Strings and Integers for the details, or nil */
    VALUE inline_script; /* the text given with -e, or nil; like `probes`, valid only while starting */
} rs_options_t;

typedef struct {
    const rs_recorder_t *type;
    void *state; /* NULL until it starts */
} rs_recorder_slot_t;

struct rs_recording {
    RS_VECTOR(rs_recorder_slot_t) recorders; /* the last gives the recording its mode */
    rs_options_t options;
    rs_names_t names;
    rs_threads_t threads;
    rs_tree_t tree;
    rs_timeline_t timeline;
    rs_sources_t sources;
    rs_event_table_t events;
    rs_entry_table_t entries;
    /* From the addresses of VM objects to frames. It keeps nothing alive: each GC drops what it might free. */
    rs_map_t frame_cache;
    size_t young_cache_entries;
    uint64_t losses[RS_LOSS_COUNT];
    long pid, main_pid;  /* the second is the process that was started */
    rs_buffer_t command; /* with a NUL at its end */
    uint64_t started_epoch_ns, started_ns;
    uint64_t resumed_ns, earlier_duration_ns;
    uint64_t warm_at_ns; /* when `after_ns` is over; a forked child keeps its parent's */
    bool paused;
    bool is_part;
    bool hears_ractors;   /* hooks on other Ractors write to the tables */
    bool keeps_probes;    /* they stay in the bytecode, since the process ends or another recording follows */
    bool is_warming_up;   /* paused until `warm_at_ns` */
    bool program_failed;  /* it is exiting with an error */
    volatile bool forked; /* the tables are still the parent's */
};

#define RS_EACH_RECORDER(recording, slot)                                                                              \
    for (const rs_recorder_slot_t *(slot) = (recording)->recorders.items;                                              \
         (slot) < (recording)->recorders.items + (recording)->recorders.count; (slot)++)

/* Calls a function of each started recorder that has it. */
#define RS_CALL_RECORDERS(recording, function, ...)                                                                    \
    RS_EACH_RECORDER (recording, each_)                                                                                \
        if (each_->state && each_->type->function) each_->type->function(each_->state, ##__VA_ARGS__)

static inline const char *
rs_recording_mode(const rs_recording_t *recording)
{
    return recording->recorders.items[recording->recorders.count - 1].type->mode;
}

void rs_recording_init(void);
/* NULL ends `recorders`. Takes over the strings of `options`. Returns NULL when memory runs out. */
rs_recording_t *rs_recording_new(const rs_recorder_t *const *recorders, const rs_options_t *options);
rs_failure_t rs_recording_start(rs_recording_t *recording);
/* NULL unless there is a recording, and such a recorder has started in it. */
void *rs_recording_state_of(const rs_recording_t *recording, const rs_recorder_t *recorder);
/* For all work on the names, the threads or the tree outside the GC and allocation hooks: keeps those hooks of other
 * Ractors out meanwhile. The work must not wait, and its exceptions may be dropped. */
void rs_recording_run_alone(const rs_recording_t *recording, void (*work)(void *), void *data);
/* Writes what there is so far as a profile's document. Sets `doc->failed` when memory runs out. */
void rs_recording_snapshot(rs_recording_t *recording, rs_snapshot_kind_t kind, rs_buffer_t *doc);
/* rs_threads_register(), outside those hooks. */
const rs_thread_t *rs_recording_register_thread(rs_recording_t *recording, VALUE handle);
void rs_recording_free(rs_recording_t *recording);
/* Tables of its own for one more recorder, with the same options. Its owner passes on what happens to the whole. */
rs_recording_t *rs_recording_new_part(const rs_recording_t *whole, const rs_recorder_t *recorder);
void rs_recording_free_part(rs_recording_t *part);
void rs_recording_mark(rs_recording_t *recording);
/* Of the GC that is under way, or else the last. */
bool rs_recording_gc_is_major(void);
/* Empties the recording, and counts its time from now. */
void rs_recording_restart(rs_recording_t *recording);
/* A pause ends with rs_threads_ask_ruby(). */
void rs_recording_set_paused(rs_recording_t *recording, bool paused);
/* Without the pauses. */
uint64_t rs_recording_duration_ns(const rs_recording_t *recording);

/* Caches `frame` under a key that stays unique for as long as both objects live. Either may be 0. */
void rs_recording_cache(rs_recording_t *recording, uintptr_t first, uintptr_t second, uint32_t frame, VALUE object,
                        VALUE other_object);
/* Past the node limit this is the parent's "(truncated)" child, which takes in everything below it. */
uint32_t rs_recording_child(rs_recording_t *recording, uint32_t parent, uint32_t frame);
uint32_t rs_recording_thread_root(rs_recording_t *recording, const rs_thread_t *thread);
/* Says in the process's details if the recording had only the public API. */
void rs_recording_write_api(rs_buffer_t *details);
/* A zeroed metric, or NULL when memory runs out. */
int64_t *rs_recording_add_metric(const rs_recording_t *recording, rs_metrics_t *metrics, const char *name);

#endif
