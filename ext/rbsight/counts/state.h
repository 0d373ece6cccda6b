/* What the files of the call counter share. */
#ifndef RS_COUNTS_STATE_H
#define RS_COUNTS_STATE_H

#include <stdatomic.h>

#include "counts/paths.h"
#include "recording/recording.h"

typedef struct rs_counter rs_counter_t;

/* What tells of each call: probes in the bytecode, or a hook. */
typedef struct {
    bool (*start)(void); /* false when memory runs out */
    void (*stop)(void);
    /* The rest are optional. */
    void (*begin)(void);
    void (*mark)(void);
    void (*restore_code)(void);
} rs_call_source_t;

/* The calls that one request has made under the label of middleware: paths, or once those are cleared, nodes. */
typedef struct {
    RS_VECTOR(uint32_t) calls;
    size_t nodes; /* the first so many */
} rs_request_t;

struct rs_counter {
    rs_recording_t *recording;
    const rs_call_source_t *source;
    RS_VECTOR(int64_t) calls;                   /* for each node of the recording's tree */
    rs_map_t requests;                          /* a fiber => its rs_request_t */
    rs_map_t routed;                            /* (a path or a node, a route) => the calls that go to that route */
    uint64_t namings, awaited_naming, asked_ns; /* for a checkpoint, which waits for a GC to name the paths */
    uint64_t lost_calls, cut_calls;
    bool is_stopped;
};

/* Other Ractors share all but the first. */
enum { RS_PATH_SETS = 17 };

/* A probe has no argument to find its recording by, and another Ractor's may be under way as the recording ends. */
typedef struct {
    _Atomic(rs_counter_t *) counter; /* NULL unless calls are being counted */
    const void *main_ractor;
    bool has_forked;
    rs_call_paths_t sets[RS_PATH_SETS];
} rs_counting_t;

extern rs_counting_t rs_counting;
extern const rs_call_source_t rs_probe_source, rs_frame_hook_source, rs_public_hook_source;

/* recorder.c. For a call that finds no counter: in a forked child, the recording begins with it. */
rs_counter_t *rs_counts_after_fork(void);

/* fold.c, with the tables locked. Naming needs the VM to stand still. */
void rs_counts_name(rs_counter_t *counter, rs_call_paths_t *paths);
void rs_counts_fold(rs_counter_t *counter, rs_call_paths_t *paths);
/* False if the tree is too full for a path that it lacks. */
bool rs_counts_has_room(const rs_recording_t *recording);
void rs_counts_add(rs_counter_t *counter, uint32_t node, int64_t calls);

/* requests.c, for the main Ractor's paths. */
void rs_requests_begin(rs_counter_t *counter);
void rs_requests_note_call(rs_counter_t *counter, uint32_t path);
void rs_requests_end(rs_counter_t *counter, uint32_t route);
/* After a fold; and then, if the paths are to be cleared, the second. */
void rs_requests_fold(rs_counter_t *counter);
void rs_requests_outlive_paths(rs_counter_t *counter);
void rs_requests_clear(rs_counter_t *counter);

RS_INLINE void
rs_counts_count(rs_counter_t *counter, rs_call_paths_t *paths, uint32_t id)
{
    rs_call_path_t *path = &paths->paths.items[id];

    path->calls++;
    if (RS_UNLIKELY(path->is_unrouted) && !paths->is_shared) rs_requests_note_call(counter, id);
}

#endif
