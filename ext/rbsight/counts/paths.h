/* The call paths that have run lately, by the addresses of their code, each with its count. They are a cache in front
 * of the recording's tree: counts/fold.c names them before the GC frees what they refer to. They have no lines, since
 * a method that calls itself from two would then take a new path with every call. */
#ifndef RS_COUNTS_PATHS_H
#define RS_COUNTS_PATHS_H

#include <pthread.h>

#include "util/pool.h"
#include "vm/private/frames.h"

typedef struct {
    VALUE iseq;      /* 0 in a C frame */
    VALUE method;    /* its entry; for labels a Fixnum, their id in `labels`; for a root, the Thread */
    uint32_t parent; /* 0 for a root, and RS_RETIRED_PATH once it is retired */
    uint32_t next;   /* the path that was asked for after this one, last time: programs repeat themselves */
    uint64_t calls;
    uint32_t next_in_bucket;
    bool is_unrouted; /* under the label of middleware, so a request's route may yet claim its calls */
} rs_call_path_t;

/* Where a path is in the recording's tree. */
typedef struct {
    uint32_t node;
    uint32_t context; /* the node of its thread and labels alone */
    bool is_cut;      /* past the node limit */
    bool is_hidden;   /* called by rbsight itself */
    uint64_t folded_calls;
} rs_call_place_t;

typedef struct {
    RS_VECTOR(rs_call_path_t) paths; /* path 0 is nobody's, and counts the calls that found no room */
    uint32_t last;
    uint32_t first_stamp; /* a frame's stamp is its path plus this */
    uint32_t *buckets;
    uint32_t bucket_mask;
    rs_pool_t labels;
    RS_VECTOR(uint32_t) roots;         /* of the threads that have not been seen to end */
    RS_VECTOR(rs_call_place_t) places; /* for the paths that have been named */
    size_t aged;                       /* the paths from here on have not been through a GC */
    /* The main Ractor takes it to add a path, so that a checkpoint can read them; other Ractors, for each call. */
    pthread_mutex_t lock;
    bool is_shared;
} rs_call_paths_t;

#define RS_RETIRED_PATH RS_NONE
/* Asks for a safepoint, at which they are folded and cleared. */
#define RS_MANY_PATHS (1U << 19)

bool rs_call_paths_init(rs_call_paths_t *paths);
void rs_call_paths_free(rs_call_paths_t *paths);
void rs_call_paths_clear(rs_call_paths_t *paths);
/* Keeps a path that has been named from being found again. Its frame, if that still runs, keeps its stamp. */
void rs_call_paths_retire(rs_call_paths_t *paths, uint32_t id);
uint32_t rs_call_paths_look_up(rs_call_paths_t *paths, uint32_t parent, VALUE iseq, VALUE method);
/* As rs_call_paths_child(), for a String of labels. */
uint32_t rs_call_paths_labels(rs_call_paths_t *paths, uint32_t parent, VALUE labels);

static inline void
rs_call_paths_void_stamps(rs_call_paths_t *paths)
{
    paths->first_stamp += (uint32_t)paths->paths.count;
}

RS_INLINE bool
rs_call_path_is(const rs_call_path_t *path, uint32_t parent, VALUE iseq, VALUE method)
{
    return !((path->method ^ method) | (path->iseq ^ iseq) | (path->parent ^ parent));
}

/* The path that will probably be asked for next. */
RS_INLINE uint32_t
rs_call_paths_guess(const rs_call_paths_t *paths)
{
    return paths->paths.items[paths->last].next;
}

/* Finds or adds; 0 when there is no room. */
RS_INLINE uint32_t
rs_call_paths_child(rs_call_paths_t *paths, uint32_t parent, VALUE iseq, VALUE method)
{
    uint32_t id = rs_call_paths_guess(paths);

    if (RS_UNLIKELY(!rs_call_path_is(&paths->paths.items[id], parent, iseq, method)))
        id = rs_call_paths_look_up(paths, parent, iseq, method);
    return paths->last = id;
}

/* For a frame as a stack walk reads it. 0 also if the parent had no room. */
RS_INLINE uint32_t
rs_call_paths_below(rs_call_paths_t *paths, uint32_t parent, const rs_vm_frame_t *frame)
{
    if (!parent) return 0;
    if (rs_vm_is_label_frame(frame)) return rs_call_paths_labels(paths, parent, frame->method);
    return rs_call_paths_child(paths, parent, frame->iseq, frame->method);
}

#endif
