/* From the frames of a real stack, with their lines, to a path in the tree. Allocates no object. */
#ifndef RS_PATHS_H
#define RS_PATHS_H

#include "record/recording.h"

uint32_t rs_paths_pseudo_frame(rs_recording_t *recording, const char *name);
/* The node below `node` for a frame that rs_vm_place_frame() has been through. */
uint32_t rs_paths_descend(rs_recording_t *recording, uint32_t node, const rs_vm_frame_t *raw);

#endif
