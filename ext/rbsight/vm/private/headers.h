/* The one door for CRuby's private headers. Only vm/ includes this. */
#ifndef RS_VM_PRIVATE_HEADERS_H
#define RS_VM_PRIVATE_HEADERS_H

#include "vm/layout.h"

#ifdef RS_PRIVATE_VM
#include "vm_core.h"

#include "iseq.h"

static inline rb_thread_t *
rs_vm_thread_struct(VALUE thread)
{
    return RTYPEDDATA_DATA(thread);
}

static inline bool
rs_vm_is_imemo(VALUE value, enum imemo_type type)
{
    return imemo_type_p(value, type);
}

/* Calls a function where no TracePoint sees it, no interrupt lands in it, and its errors are dropped. */
void rs_vm_call_unseen(VALUE (*function)(VALUE), VALUE argument);

/* Copies through the kernel, so that a bad address gives false instead of a crash. For the layout checks only. */
bool rs_vm_start_peeking(void);
void rs_vm_stop_peeking(void);
bool rs_vm_peek(const void *address, void *copy, size_t size);
#define RS_PEEK(address, copy) rs_vm_peek(address, &(copy), sizeof(copy))

/* Each names the first field that is not where the headers say, or returns NULL. They run inside `probe`, a C method
 * that Probes.layout has called. */
const char *rs_vm_check_frames(VALUE receiver, VALUE (*probe)(VALUE));
const char *rs_vm_check_scheduler(void);
const char *rs_vm_check_call_sites(VALUE receiver);
const char *rs_vm_check_execution(void);
#endif

#endif
