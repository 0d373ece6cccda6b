/* Memory mode: objects and bytes, allocated and retained, by stack and class. Needs RS_HEAP_IS_OPEN. */
#ifndef RS_MEMORY_RECORDER_H
#define RS_MEMORY_RECORDER_H

#include "recording/recording.h"

extern const rs_recorder_t rs_memory_recorder;

#endif
