/* What a recorder implements. A recording holds a list of them, and passes each its own state. */
#ifndef RS_RECORDING_RECORDER_H
#define RS_RECORDING_RECORDER_H

#include "recording/entry_table.h"
#include "recording/names.h"

typedef struct rs_recording rs_recording_t;
typedef struct rs_export rs_export_t;

/* One value for each node of the tree. */
typedef struct {
    const char *name;
    int64_t *values;
} rs_metric_t;

typedef RS_VECTOR(rs_metric_t) rs_metrics_t;

/* Why something could not start, for binding/ to raise. All zero if it did. */
typedef struct {
    int error; /* an errno, or 0 */
    const char *message;
} rs_failure_t;

typedef enum {
    RS_SNAPSHOT_FINAL,      /* of a paused recording */
    RS_SNAPSHOT_AND_RESET,  /* the figures then start from zero; calls in progress and the threads' rows carry on */
    RS_SNAPSHOT_CHECKPOINT, /* changes no figure, and says that the process was killed */
    RS_SNAPSHOT_CHECKPOINT_WITHOUT_GVL
} rs_snapshot_kind_t;

/* The functions run with the GVL unless they say otherwise. All but `start` and `measure` are optional. */
typedef struct {
    const char *mode; /* NULL for one that only adds to another */
    size_t state_size, thread_record_size;
    bool chooses_source;           /* else the profile carries that of every frame */
    bool checkpoints_at_safepoint; /* for one whose hooks write to the tables without their lock */
    /* `state` is zeroed. Ruby methods that it calls may raise. stop() and free() are called even if it fails. */
    rs_failure_t (*start)(void *state, rs_recording_t *recording);
    /* Brings the tables up to this moment, before a pause. */
    void (*flush)(void *state);
    /* The same for a checkpoint, on its thread and with the tables locked. False if it is to be called again a little
     * later, with the same `*asked_ns`, which is 0 at first. */
    bool (*flush_without_gvl)(void *state, uint64_t *asked_ns);
    /* Around each snapshot that is taken with the GVL. */
    void (*before_snapshot)(void *state, rs_snapshot_kind_t kind);
    void (*after_snapshot)(void *state, rs_snapshot_kind_t kind);
    /* Called after `paused` has changed. */
    void (*pause_or_resume)(void *state);
    /* Drops what was recorded: the tree and the threads are about to be cleared. */
    void (*reset)(void *state);
    /* Called once they have been, in a new recording and again in a forked child. */
    void (*begin)(void *state);
    void (*stop)(void *state);
    void (*free)(void *state);
    /* In a child, straight after fork(): only async-signal-safe work. */
    void (*forked)(void *state);
    /* In every GC, minor ones too, and again in the step that ends its marking; and after objects have moved. */
    void (*mark)(void *state);
    void (*compact)(void *state);
    /* At a safepoint after rs_vm_trigger_job(). */
    void (*job)(void *state);
    /* Around the block of Rbsight.label; with nil, before the block of Rbsight.profile. */
    void (*enter_block)(void *state, VALUE labels);
    void (*leave_block)(void *state, bool had_heirs);
    /* Before the block of a label ends that other threads or fibers have inherited. */
    void (*before_label_ends)(void *state);
    /* After an entry into a label has been timed. */
    void (*end_entry)(void *state, const rs_ended_entry_t *entry);
    /* Adds the recorder's metrics, and writes its entries of the process's details. */
    void (*measure)(void *state, rs_metrics_t *metrics, rs_buffer_t *details);
    /* For RS_FRAME_NATIVE: the frame of code that an address stands for. It may add to the names. */
    rs_frame_t (*name_address)(void *state, uint32_t id, bool complete, uint64_t *address);
    /* Writes tables of its own, as entries of the document. */
    void (*write_tables)(void *state, rs_export_t *export, rs_buffer_t *doc);
} rs_recorder_t;

#endif
