/* The fields of a raw trace event, read directly: rb_tracearg_*() would double the hook's cost. Needs RS_VM_FRAMES. */
#ifndef RS_VM_PRIVATE_EVENT_H
#define RS_VM_PRIVATE_EVENT_H

#include "vm/private/frame_reader.h"

#define rs_event_kind(event) ((event)->event)
#define rs_event_fiber(event) ((rs_execution_context_t)(event)->ec)
/* The Ruby method's own frame; for a C method, whose frame is not there yet or any more, its caller's. */
#define rs_event_depth(event) ((rs_frame_address_t)(event)->cfp)
#define rs_event_callee_depth(event) ((rs_frame_address_t)((event)->cfp - 1))
#define rs_event_caller_depth(event) ((rs_frame_address_t)((event)->cfp + 1))
#define rs_event_self(event) ((event)->self)
#define rs_event_c_called_name(event) ((event)->called_id)
#define rs_event_iseq(event) ((VALUE)(event)->cfp->iseq)
#define rs_event_ruby_key(event) ((rs_method_key_t){(event)->cfp->ep[VM_ENV_DATA_INDEX_ME_CREF], 0})
#define rs_event_block_key(event)                                                                                      \
    ((rs_method_key_t){rs_event_iseq(event), rs_vm_method_entry_at((event)->cfp->ep, (rs_relocation_t){0})})
/* The body of define_method fires a block's events inside those of its method, in the same frame. */
#define rs_event_is_in_method_body(event) ((event)->cfp->ep[VM_ENV_DATA_INDEX_FLAGS] & VM_FRAME_FLAG_BMETHOD)
#define rs_event_c_key(event) ((rs_method_key_t){(event)->klass, (event)->id})
/* Of a script_compiled event: the iseq, or for eval an Array of the text and the iseq. */
#define rs_event_data(event) ((event)->data)

#endif
