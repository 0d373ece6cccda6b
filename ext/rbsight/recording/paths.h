/* From the frames of a real stack, with their lines, to a path in the tree. Allocates no object. */
#ifndef RS_RECORDING_PATHS_H
#define RS_RECORDING_PATHS_H

#include "recording/recording.h"

#define RS_OUTSIDE_RUBY "(outside Ruby code)"

static inline const char *
rs_paths_gc_name(rs_state_t state)
{
    return state == RS_STATE_GC_MARK ? "(GC marking)" : "(GC sweeping)";
}

uint32_t rs_paths_pseudo_frame(rs_recording_t *recording, const char *name);
/* Stands for the search for the method that a call site names. */
uint32_t rs_paths_lookup_frame(rs_recording_t *recording, ID name);
/* For a frame that rs_vm_place_frame() has been through. */
uint32_t rs_paths_frame(rs_recording_t *recording, const rs_vm_frame_t *raw);
/* The node below `node`, for one of those frames or for a raw one. */
uint32_t rs_paths_enter(rs_recording_t *recording, uint32_t node, uint32_t frame);
uint32_t rs_paths_descend(rs_recording_t *recording, uint32_t node, const rs_vm_frame_t *raw);

/* Whether these labels name a route; and whether that is the one that middleware runs under. */
bool rs_paths_is_route(const char *labels);
bool rs_paths_is_unrouted(const char *labels);
/* The node of the label that middleware runs under, if no router's is below it; else 0. */
uint32_t rs_paths_unrouted_above(const rs_recording_t *recording, uint32_t node);
/* The frame for the labels of an rs_ended_entry_t. */
uint32_t rs_paths_entry_frame(rs_recording_t *recording, uint32_t labels);

#endif
