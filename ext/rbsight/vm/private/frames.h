/* Reading the VM's stacks. Without RS_VM_FRAMES, the frames come from vm/public/frames.h, and can only be placed,
 * described and asked for their line. */
#ifndef RS_VM_PRIVATE_FRAMES_H
#define RS_VM_PRIVATE_FRAMES_H

#include "vm/layout.h"

/* A fiber's execution context. */
typedef const void *rs_execution_context_t;
/* The address of a control frame. Stacks grow down: a callee's is smaller than its caller's. */
typedef uintptr_t rs_frame_address_t;

typedef struct {
    uintptr_t position; /* of the next instruction, once rs_vm_place_frame() has worked that out from the pc */
    VALUE iseq;         /* 0 in a C frame */
    VALUE method;       /* the method entry, or 0 outside methods; in a frame of Rbsight.label, the labels */
} rs_vm_frame_t;

typedef enum {
    RS_CODE_C,
    RS_CODE_METHOD,
    RS_CODE_BLOCK,
    RS_CODE_EVAL,
    RS_CODE_RESCUE, /* rescue and ensure clauses have frames of their own */
    RS_CODE_BODY    /* of a file, class or module */
} rs_code_kind_t;

/* A method as an event names it: (method entry, 0) for Ruby and (owner, id) for C. Valid until the next GC. */
typedef struct {
    VALUE object;
    ID name;
} rs_method_key_t;

/* What a frame runs. */
typedef struct {
    rs_code_kind_t kind;
    VALUE owner; /* 0 outside methods; may be hidden or an include class */
    ID name;
    VALUE label, path; /* nil for C */
    int line, last_line;
    bool lacks_probe; /* a method that could have one of vm/private/probes.h */
} rs_code_t;

rs_execution_context_t rs_vm_current_fiber(void);
bool rs_vm_is_root_fiber(rs_execution_context_t fiber);
rs_frame_address_t rs_vm_outermost(rs_execution_context_t fiber);
rs_frame_address_t rs_vm_innermost(rs_execution_context_t fiber);
rs_frame_address_t rs_vm_callee_of(rs_frame_address_t depth);
rs_frame_address_t rs_vm_caller_of(rs_frame_address_t depth);

/* False for frames that no backtrace shows. Safe in a signal handler. */
bool rs_vm_read_frame(rs_frame_address_t depth, rs_vm_frame_t *frame);
/* Makes `position` 0 where the pc is not inside the frame's code. */
void rs_vm_place_frame(rs_vm_frame_t *frame);
/* These two allocate nothing, so they may run while the GC marks. False if the frame makes no sense. */
bool rs_vm_describe(const rs_vm_frame_t *frame, rs_code_t *code);
int rs_vm_line_of(const rs_vm_frame_t *frame);

bool rs_vm_is_in_method(rs_frame_address_t depth, ID name);
/* Such a method, like Integer#zero?, is written in Ruby but runs as C, without events, unless C calls are traced. */
bool rs_vm_is_inlined_builtin(VALUE iseq);

VALUE rs_vm_event_data(const rb_trace_arg_t *event);
/* From the data of a script_compiled event. False unless it is for eval. */
bool rs_vm_describe_eval(VALUE data, VALUE *text, rs_code_t *code);

/* Stores `labels`, a String, in the calling C method's frame, where it lasts exactly as long as that call. */
void rs_vm_label_frame(VALUE labels);
/* Keeps an entry of vm/label_entries.h in the empty frame with which the running fiber begins, where a signal handler
 * can find it. The main thread's first fiber has a real frame there, and inherits nothing. */
void rs_vm_set_inherited_entry(VALUE entry);
VALUE rs_vm_inherited_entry(rs_execution_context_t fiber);

static inline bool
rs_vm_is_label_frame(const rs_vm_frame_t *frame)
{
    return !frame->iseq && RB_TYPE_P(frame->method, T_STRING);
}

/* These three allocate nothing. The origin is the block that the thread was started with. */
bool rs_vm_thread_has_ended(VALUE thread);
VALUE rs_vm_thread_name(VALUE thread);
bool rs_vm_thread_origin(VALUE thread, rs_code_t *code);

#endif
