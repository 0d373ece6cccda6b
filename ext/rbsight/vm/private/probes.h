/* Gives every Ruby method of the process a probe in its bytecode, and takes it out again. A method that is running
 * cannot be changed: it goes without a probe, or keeps the one that it has. All of this needs RS_VM_FRAMES.
 *
 * `helper` is Rbsight::Recording::Bytecode. */
#ifndef RS_VM_PRIVATE_PROBES_H
#define RS_VM_PRIVATE_PROBES_H

#include "vm/private/frames.h"

/* Runs as each probed method starts, in its frame, on any Ractor. It must return nil. */
typedef VALUE (*rs_on_call_t)(rs_execution_context_t fiber, VALUE self);

/* Why bytecode cannot be probed here, or NULL. The first call checks the layouts, and tries a probe. */
const char *rs_probes_unavailable_reason(VALUE helper);
/* Needs that check, and no other Ractor. From then on new code gets probes as it is loaded. False without memory. */
bool rs_probes_add(rs_on_call_t on_call);
/* New code gets none any more. */
void rs_probes_stop_adding(void);
/* Does nothing while other Ractors run. */
void rs_probes_remove(void);
/* From a mark function, between the first two above. */
void rs_probes_mark(void);

#endif
