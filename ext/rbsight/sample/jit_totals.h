/* What the JIT's own counters say of a recording. All but the writing needs the GVL. */
#ifndef RS_SAMPLE_JIT_TOTALS_H
#define RS_SAMPLE_JIT_TOTALS_H

#include "recording/recording.h"

void rs_jit_totals_begin(void);
/* Also notes a JIT that the program turned on meanwhile, as Rails does after it has booted. */
void rs_jit_totals_conclude(rs_recording_t *recording);
/* Writes entries of the process's details; none in a checkpoint, unless the recording has been concluded before. */
void rs_jit_totals_write(rs_buffer_t *details);
void rs_jit_totals_free(void);

#endif
