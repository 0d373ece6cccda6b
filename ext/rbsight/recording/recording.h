/* One recording: the tables that every recorder fills, and the interface that every recorder implements. */
#ifndef RS_RECORDING_RECORDING_H
#define RS_RECORDING_RECORDING_H

#include "recording/event_table.h"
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
    RS_LOSS_UNTIMED_COLLECTIONS,
    RS_LOSS_CALLS_PAST_SITE_LIMIT,
    RS_LOSS_COUNT
} rs_loss_t;

typedef struct {
    rs_measure_t measure;
    bool by_hand; /* a test takes the samples */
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

/* One value for each node of the tree. */
typedef struct {
    const char *name;
    int64_t *values;
} rs_metric_t;

typedef RS_VECTOR(rs_metric_t) rs_metrics_t;
typedef struct rs_recording rs_recording_t;
typedef struct rs_export rs_export_t;

/* Only one recording runs in a process, so recorders keep their state in statics. All run with the GVL. */
typedef struct {
    const char *mode;
    size_t thread_record_size;
    bool chooses_source; /* else the profile carries that of every frame */
    /* May raise, and stop() is called even then. */
    void (*start)(rs_recording_t *recording);
    /* Optional: called with the GVL before a complete profile is written. */
    void (*conclude)(void);
    /* Brings the tables up to this moment. */
    void (*settle)(void);
    /* Optional: the same for a checkpoint, on its thread and with the tables locked. False if it is to be called again
     * a little later, with the same `*asked_ns`, which is 0 at first. */
    bool (*settle_without_gvl)(uint64_t *asked_ns);
    /* Called after `paused` has changed. */
    void (*pause_or_resume)(void);
    /* Forgets what was recorded: the tree and the threads are about to be cleared. */
    void (*forget)(void);
    /* Called once they have been, in a new recording and again in a forked child. */
    void (*begin)(void);
    void (*stop)(void);
    void (*free)(void);
    /* In a child, straight after fork(): only async-signal-safe work. */
    void (*forked)(void);
    void (*mark)(void);
    /* At a safepoint after rs_vm_trigger_job(). */
    void (*job)(void);
    /* Optional: around the block of Rbsight.label; with nil, before the block of Rbsight.profile. */
    void (*enter_block)(VALUE labels);
    void (*leave_block)(bool had_heirs);
    /* Optional: before the block of a label ends that other threads or fibers have inherited. */
    void (*before_label_ends)(void);
    /* Adds the recorder's metrics, and writes its entries of the process's details. */
    void (*measure)(rs_metrics_t *metrics, rs_buffer_t *details);
    /* For RS_FRAME_NATIVE: the frame of code that a place stands for. It may add to the names. */
    rs_frame_t (*name_address)(uint32_t place, bool complete, uint64_t *address);
    /* Optional: writes tables of its own, as entries of the document. */
    void (*write_tables)(rs_export_t *export, rs_buffer_t *doc);
} rs_recorder_t;

struct rs_recording {
    const rs_recorder_t *recorder;
    rs_options_t options;
    rs_names_t names;
    rs_threads_t threads;
    rs_tree_t tree;
    rs_timeline_t timeline;
    rs_sources_t sources;
    rs_event_table_t events;
    /* From the addresses of VM objects to frames. It keeps nothing alive: each GC drops what it might free. */
    rs_map_t frame_cache;
    size_t young_cache_entries;
    uint64_t losses[RS_LOSS_COUNT];
    long pid;
    uint64_t started_epoch_ns, started_ns;
    uint64_t resumed_ns, earlier_duration_ns;
    uint64_t warm_at_ns; /* when `after_ns` is over; a forked child keeps its parent's */
    bool paused;
    bool program_failed;  /* it is exiting with an error */
    volatile bool forked; /* the tables are still the parent's */
    /* If set, these keep a copy for the case that the process is killed. They need no GVL, and only the first reads
     * the tables. */
    void (*export_checkpoint)(rs_buffer_t *doc);
    void (*save_checkpoint)(const rs_buffer_t *doc);
};

void rs_recording_init(void);
/* Takes over the strings of `options`. NULL when memory runs out. */
rs_recording_t *rs_recording_new(const rs_recorder_t *recorder, const rs_options_t *options);
void rs_recording_free(rs_recording_t *recording);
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
