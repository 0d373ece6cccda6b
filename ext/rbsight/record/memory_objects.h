/* The counted objects that are still on the heap. An object's size is known only when it dies or the recording ends,
 * so each is followed until then, without being kept alive or pinned. Needs RS_VM_FRAMES. */
#ifndef RS_MEMORY_OBJECTS_H
#define RS_MEMORY_OBJECTS_H

#include "record/recording.h"

/* By node of the tree. */
typedef struct {
    int64_t bytes, retained_bytes, retained_objects;
} rs_survivors_t;

/* May raise. */
void rs_objects_start(rs_recording_t *recording);
/* From the allocation hook. At its death, the object's size is added to the `amount` of the node. */
void rs_objects_follow(VALUE object, uint32_t node);
/* Takes the hook off the GC. The objects are then kept alive, until one of the next three lets them go. */
void rs_objects_stop_listening(void);
/* Adds the present sizes as if the objects died now, and counts them as a loss. Not from a hook. */
void rs_objects_abandon(void);
void rs_objects_forget(void);
void rs_objects_free(void);

/* Measures the objects as they are now, and goes on following them. The caller frees the result, which is NULL when
 * memory runs out. */
rs_survivors_t *rs_objects_survey(void);

#endif
