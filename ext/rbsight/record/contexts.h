/* A profile's contexts, gathered from the thread and label nodes of a recorder's tree. */
#ifndef RS_CONTEXTS_H
#define RS_CONTEXTS_H

#include "record/recording.h"

typedef struct {
    const rs_recording_t *recording;
    rs_pool_t keys, label_sets;
} rs_contexts_t;

/* The context below a node of this frame. Ids start at 1, and 0 is the top of the tree; RS_NONE without memory. */
uint32_t rs_contexts_narrow(rs_contexts_t *contexts, uint32_t outer, rs_frame_t frame);
/* Writes the threads and the contexts. */
void rs_contexts_write(const rs_contexts_t *contexts, rs_buffer_t *doc);
void rs_contexts_free(rs_contexts_t *contexts);

#endif
