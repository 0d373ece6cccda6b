/* The counted objects that are still on the heap. An object's size is known only when it dies or the recording ends,
 * so each is tracked until then, without being kept alive or pinned. */
#ifndef RS_MEMORY_OBJECTS_H
#define RS_MEMORY_OBJECTS_H

#include "recording/recording.h"

/* By node of the tree. */
typedef struct {
    int64_t bytes, retained_bytes, retained_objects;
} rs_survivors_t;

typedef struct {
    size_t state_size;
    rs_failure_t (*start)(void *state, rs_recording_t *recording);
    /* From the allocation hook. At its death, the object's size is added to the `amount` of the node. */
    void (*track)(void *state, VALUE object, uint32_t node);
    /* Takes the hooks off the GC. By the end of the next job the objects have their present sizes added, as if they
     * had died, and are counted as a loss. */
    void (*stop_listening)(void *state);
    void (*job)(void *state);
    void (*mark)(void *state);
    void (*compact)(void *state);
    void (*reset)(void *state);
    void (*free)(void *state);
    /* Measures the objects as they are now, and goes on tracking them. The caller frees the result, which is NULL
     * when memory runs out. */
    rs_survivors_t *(*measure_live)(void *state);
} rs_objects_t;

/* The first needs RS_VM_FRAMES. */
extern const rs_objects_t rs_objects_by_marks, rs_objects_by_sweeps;

#endif
