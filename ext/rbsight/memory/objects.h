/* The counted objects that are still on the heap. An object's size is known only when it dies or the recording ends,
 * so each is tracked until then, without being kept alive or pinned. */
#ifndef RS_MEMORY_OBJECTS_H
#define RS_MEMORY_OBJECTS_H

#include "recording/recording.h"

/* By node of the tree. */
typedef struct {
    int64_t bytes, retained_bytes, retained_objects;
} rs_survivors_t;

/* `node` is 0 for an older object, and `older_size` for any other. */
typedef void (*rs_tracked_visitor_t)(VALUE object, uint32_t node, uint64_t older_size, void *data);

/* What a walk from the GC's roots has found. `has` is NULL if there was none. */
typedef struct {
    bool (*has)(VALUE object, void *data);
    void *data;
} rs_reachable_t;

typedef struct {
    size_t state_size;
    rs_failure_t (*start)(void *state, rs_recording_t *recording);
    /* From the allocation hook. At its death, the object's size is added to the `amount` of the node. */
    void (*track)(void *state, VALUE object, uint32_t node);
    /* Optional: remembers the size of an object that is older than the recording. */
    void (*track_older)(void *state, VALUE object, uint64_t size);
    /* With the GC disabled, after measure_live(). The objects may be dead. */
    void (*each_tracked)(void *state, rs_tracked_visitor_t visit, void *data);
    /* Takes the hooks off the GC. By the end of the next job the objects have their present sizes added, as if they
     * had died, and are counted as a loss. */
    void (*stop_listening)(void *state);
    void (*job)(void *state);
    void (*mark)(void *state);
    void (*compact)(void *state);
    void (*reset)(void *state);
    void (*free)(void *state);
    /* With the GC disabled, measures the objects as they are now, and goes on tracking them. The caller frees the
     * result, which is NULL when memory runs out. */
    rs_survivors_t *(*measure_live)(void *state, rs_reachable_t reachable);
} rs_objects_t;

/* The first needs RS_VM_FRAMES. */
extern const rs_objects_t rs_objects_by_marks, rs_objects_by_sweeps;

#endif
