/* Gets the safepoint job run on behalf of a thread that is not Ruby's, even while the whole program waits.
 * Everything here needs RS_VM_SCHEDULER. */
#ifndef RS_VM_PRIVATE_SAFEPOINT_REQUEST_H
#define RS_VM_PRIVATE_SAFEPOINT_REQUEST_H

#include "vm/layout.h"

/* With the GVL, and again in a forked child. False if the fields that the rest uses are not where the headers say. */
bool rs_vm_prepare_safepoint_requests(void);
/* One attempt, to be repeated until the job has run. The caller must share the program's file descriptors, since Ruby
 * wakes its threads through some. */
void rs_vm_request_safepoint(void);
/* From the job: runs `work` while no Thread#raise, Thread#kill or time slice can reach the calling thread, as Ruby
 * swallows what is raised in a job. Refuses inside an event hook, where tracers could not calibrate, and on a
 * stack that is nearly full. */
bool rs_vm_run_undisturbed(void (*work)(void));

#endif
