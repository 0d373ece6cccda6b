/* Writes a recording as a profile's document. It calls nothing of Ruby, so it works as a process ends. */
#ifndef RS_RECORDING_SERIALIZE_H
#define RS_RECORDING_SERIALIZE_H

#include "recording/recording.h"

/* For rs_recording_snapshot(). Leaves the recording as it is. Sets `doc->failed` when memory runs out. */
void rs_serialize(rs_recording_t *recording, bool complete, rs_buffer_t *doc);

/* For a recorder's own tables: the profile's ids for the recording's function, and for a node of its tree. */
uint32_t rs_export_function(rs_export_t *export, uint32_t function);
int64_t rs_export_context(const rs_export_t *export, uint32_t node);
/* -1 for a node that is left out. */
int64_t rs_export_stack(const rs_export_t *export, uint32_t node);
/* Also for a node without figures. One that is left out gets that of its nearest caller in the profile, or -1. */
int64_t rs_export_nearest_stack(const rs_export_t *export, uint32_t node);
/* Has the profile carry one line of an exported function. */
void rs_export_source_line(rs_export_t *export, uint32_t function, int line);
/* Likewise, the line of each frame of a node's stack. */
void rs_export_source_of_stack(rs_export_t *export, uint32_t node);
/* False in a checkpoint. */
bool rs_export_is_complete(const rs_export_t *export);

#endif
