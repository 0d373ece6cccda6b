/* Keeps events coming where freeing a Ractor would switch them off: the Ractors that we know of live until the
 * recording ends, and in case of others the hooks are armed again after each GC. Public API only. */
#ifndef RS_VM_RACTORS_H
#define RS_VM_RACTORS_H

#include "vm/layout.h"

/* Allocates no object. */
void rs_ractors_keep(VALUE ractor);
/* Those that exist now. Walks the heap. */
void rs_ractors_keep_all(void);
bool rs_ractors_were_seen(void);
/* From a hook, on a call of Ractor.new: keeps the one that it returns. */
void rs_ractors_keep_next(void);
/* Triggers the job if there have been Ractors. */
void rs_ractors_mark(void);
/* From the job. */
void rs_ractors_rearm(void);
void rs_ractors_release(void);

#endif
