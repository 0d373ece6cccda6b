/* A profile's contexts, gathered from the thread and label nodes of a recorder's tree. */
#ifndef RS_RECORDING_CONTEXTS_H
#define RS_RECORDING_CONTEXTS_H

#include "recording/recording.h"
#include "util/labels.h"

typedef struct rs_contexts {
    const rs_recording_t *recording;
    rs_pool_t keys, label_sets;
} rs_contexts_t;

/* The context below a node of this frame. Ids start at 1, and 0 is the top of the tree; RS_NONE without memory. */
uint32_t rs_contexts_narrow(rs_contexts_t *contexts, uint32_t outer, rs_frame_t frame);
/* As above, for a thread's group and its labels, with no state. */
uint32_t rs_contexts_add(rs_contexts_t *contexts, uint32_t thread, const char *labels, size_t size);
/* Writes the threads and the contexts. */
void rs_contexts_write(const rs_contexts_t *contexts, rs_buffer_t *doc);
void rs_contexts_free(rs_contexts_t *contexts);

#endif
