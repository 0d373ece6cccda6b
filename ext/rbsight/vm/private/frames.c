#include "vm/modules.h"
#include "vm/private/bytecode.h"
#include "vm/private/frame_stamps.h"
#include "vm/backend.h"

VALUE rs_vm_label_method;

static const rb_execution_context_t *
context_of(rs_execution_context_t fiber)
{
    return fiber;
}

rs_execution_context_t
rs_private_current_fiber(void)
{
    return rs_vm_thread_struct(rb_thread_current())->ec;
}

bool
rs_private_is_root_fiber(rs_execution_context_t fiber)
{
    const rb_fiber_t *root = context_of(fiber)->thread_ptr->root_fiber;

    return !root || root == context_of(fiber)->fiber_ptr;
}

rs_frame_address_t
rs_private_outermost(rs_execution_context_t fiber)
{
    return (rs_frame_address_t)(RUBY_VM_END_CONTROL_FRAME(context_of(fiber)) - 1);
}

rs_frame_address_t
rs_private_innermost(rs_execution_context_t fiber)
{
    return (rs_frame_address_t)context_of(fiber)->cfp;
}

rs_frame_address_t
rs_private_callee_of(rs_frame_address_t depth)
{
    return depth - sizeof(rb_control_frame_t);
}

rs_frame_address_t
rs_vm_caller_of(rs_frame_address_t depth)
{
    return depth + sizeof(rb_control_frame_t);
}

bool
rs_private_read_frame(rs_frame_address_t depth, rs_vm_frame_t *frame)
{
    return rs_vm_read_control_frame((const rb_control_frame_t *)depth, (rs_relocation_t){0}, frame);
}

void
rs_private_label_frame(VALUE labels)
{
    rb_control_frame_t *cfp = context_of(rs_private_current_fiber())->cfp;

    if (!rs_vm_label_method) rb_gc_register_address(&rs_vm_label_method);
    rs_vm_label_method = cfp->ep[VM_ENV_DATA_INDEX_ME_CREF];
    /* The VM marks a C frame's receiver, but has no further use for it once the function is running. */
    cfp->self = labels;
    rs_vm_stamp(cfp, 0);
}

void
rs_private_set_inherited_entry(VALUE entry)
{
    rb_control_frame_t *outermost = (rb_control_frame_t *)rs_private_outermost(rs_private_current_fiber());

    if (!outermost->iseq) outermost->self = entry;
}

VALUE
rs_private_inherited_entry(rs_execution_context_t fiber)
{
    return rs_vm_entry_in((const rb_control_frame_t *)rs_private_outermost(fiber));
}

static bool
is_body_of(const rb_callable_method_entry_t *method, const rb_iseq_t *iseq)
{
    return method && method->def->type == VM_METHOD_TYPE_BMETHOD &&
           vm_proc_iseq(method->def->body.bmethod.proc) == iseq;
}

static rs_code_kind_t
kind_of(const rb_iseq_t *iseq, const rb_callable_method_entry_t *method)
{
    switch ((int)iseq->body->type) {
    case ISEQ_TYPE_METHOD:
        return RS_CODE_METHOD;
    case ISEQ_TYPE_BLOCK:
        return is_body_of(method, iseq) ? RS_CODE_METHOD : RS_CODE_BLOCK;
    case ISEQ_TYPE_EVAL:
        return RS_CODE_EVAL;
    case ISEQ_TYPE_RESCUE:
    case ISEQ_TYPE_ENSURE:
    case ISEQ_TYPE_PLAIN:
        return RS_CODE_RESCUE;
    default:
        return RS_CODE_BODY;
    }
}

bool
rs_private_is_inlined_builtin(VALUE iseq)
{
#if RS_RUBY_SERIES >= 303
    enum { SINGLE_NOARG_LEAF = RS_RUBY_SERIES == 303 ? 0x04 : 0x02 }; /* its name differs between patch releases */

    return ((const rb_iseq_t *)iseq)->body->builtin_attrs & SINGLE_NOARG_LEAF;
#else
    return false;
#endif
}

static void
locate(const rb_iseq_t *iseq, rs_code_t *code)
{
    code->label = rb_iseq_label(iseq);
    code->path = rs_vm_choose_path(rb_iseq_path(iseq), rb_iseq_realpath(iseq));
    code->line = FIX2INT(rb_iseq_first_lineno(iseq));
    code->last_line = iseq->body->location.code_location.end_pos.lineno;
}

bool
rs_private_describe(const rs_vm_frame_t *frame, rs_code_t *code)
{
    const rb_callable_method_entry_t *method = (const void *)frame->method;
    const rb_iseq_t *iseq = (const void *)frame->iseq;

    *code = (rs_code_t){.kind = RS_CODE_C, .label = Qnil, .path = Qnil};
    if (method && (!rs_vm_is_imemo(frame->method, imemo_ment) || !method->def)) return false;
    if (method) {
        code->owner = method->owner;
        code->name = method->def->original_id;
    }
    if (!iseq) return method != NULL;
    if (!rs_vm_is_imemo(frame->iseq, imemo_iseq) || !iseq->body) return false;
    code->kind = kind_of(iseq, method);
    code->lacks_probe = code->kind == RS_CODE_METHOD && rs_bytecode_takes_probe(iseq) && !rs_bytecode_probe_is_on(iseq);
    locate(iseq, code);
    return true;
}

bool
rs_vm_is_in_method(rs_frame_address_t depth, ID name)
{
    rs_vm_frame_t frame;
    rs_code_t code;

    return rs_private_read_frame(depth, &frame) && rs_private_describe(&frame, &code) && code.name == name;
}

VALUE
rs_private_event_data(const rb_trace_arg_t *event)
{
    return event->data;
}

bool
rs_private_describe_eval(VALUE data, VALUE *text, rs_code_t *code)
{
    if (!RB_TYPE_P(data, T_ARRAY) || RARRAY_LEN(data) != 2) return false;
    *text = RARRAY_AREF(data, 0);
    return RB_TYPE_P(*text, T_STRING) && rs_private_describe(&(rs_vm_frame_t){.iseq = RARRAY_AREF(data, 1)}, code);
}

void
rs_private_place_frame(rs_vm_frame_t *frame)
{
    const rb_iseq_t *iseq = (const void *)frame->iseq;

    if (!iseq) return;

    const struct rb_iseq_constant_body *body = rs_vm_is_imemo(frame->iseq, imemo_iseq) ? iseq->body : NULL;
    size_t position = body ? (frame->position - (uintptr_t)body->iseq_encoded) / sizeof(VALUE) : 0;
    /* JIT code leaves a new frame's pc unset, so it may point into any other method. */
    frame->position = body && position <= body->iseq_size ? position : 0;
}

int
rs_private_line_of(const rs_vm_frame_t *frame)
{
    const rb_iseq_t *iseq = (const void *)frame->iseq;
    /* The position is past the instruction that runs. */
    int line = frame->position ? (int)rb_iseq_line_no(iseq, frame->position - 1) : 0;

    return line ? line : FIX2INT(rb_iseq_first_lineno(iseq));
}

bool
rs_private_thread_has_ended(VALUE thread)
{
    return rs_vm_thread_struct(thread)->status == THREAD_KILLED;
}

VALUE
rs_private_thread_name(VALUE thread)
{
    return rs_vm_thread_struct(thread)->name;
}

bool
rs_private_thread_origin(VALUE thread, rs_code_t *code)
{
    const rb_thread_t *th = rs_vm_thread_struct(thread);

    if (th->invoke_type != thread_invoke_type_proc && th->invoke_type != thread_invoke_type_ractor_proc) return false;
    if (!RTEST(th->invoke_arg.proc.proc)) return false;

    const rb_iseq_t *iseq = vm_proc_iseq(th->invoke_arg.proc.proc);
    if (iseq) locate(iseq, code);
    return iseq != NULL;
}

static const char *
check_caller(const rb_control_frame_t *cfp)
{
    const rb_iseq_t *address = cfp->iseq;
    struct rb_iseq_constant_body body;
    rb_callable_method_entry_t method;
    rb_method_definition_t definition;
    rb_iseq_t iseq;
    VALUE entry;

    if (!RS_PEEK(address, iseq) || !RS_PEEK(iseq.body, body)) return "iseq.body";
    if (cfp->pc <= body.iseq_encoded || cfp->pc > body.iseq_encoded + body.iseq_size) return "body.iseq_encoded";
    if (!RS_PEEK(cfp->ep + VM_ENV_DATA_INDEX_ME_CREF, entry) || !RS_PEEK((const void *)entry, method) ||
        !RS_PEEK(method.def, definition) || definition.body.iseq.iseqptr != address) {
        return "method_definition.iseq";
    }
    if ((int)body.type != ISEQ_TYPE_METHOD || body.location.label != rb_iseq_label(address)) return "body.location";
    if (body.location.code_location.beg_pos.lineno != FIX2INT(rb_iseq_first_lineno(address))) return "code_location";
    return NULL;
}

const char *
rs_vm_check_frames(VALUE receiver, VALUE (*probe)(VALUE))
{
    VALUE current = rb_thread_current(), env[VM_ENV_DATA_SIZE];
    rb_callable_method_entry_t method;
    rb_method_definition_t definition;
    rb_execution_context_t context;
    rb_control_frame_t frames[2];
    rb_thread_t thread;

    if (!RS_PEEK(rs_vm_thread_struct(current), thread) || thread.self != current) return "thread.self";
    if (thread.status != THREAD_RUNNABLE) return "thread.status";
    if (thread.name != rb_funcall(current, rb_intern("name"), 0)) return "thread.name";
    if (!RS_PEEK(thread.ec, context) || context.thread_ptr != rs_vm_thread_struct(current)) return "ec.thread_ptr";
    if (!RS_PEEK(context.cfp, frames) || frames[0].self != receiver) return "ec.cfp";
    if ((VALUE *)context.cfp < context.vm_stack || context.cfp >= RUBY_VM_END_CONTROL_FRAME(&context)) {
        return "ec.vm_stack";
    }
    if (!RS_PEEK(frames[0].ep + VM_ENV_DATA_INDEX_ME_CREF, env)) return "cfp.ep";
    if ((env[2] & VM_FRAME_MAGIC_MASK) != VM_FRAME_MAGIC_CFUNC) return "the frame's flags";
    if (!RS_PEEK((const void *)env[0], method) || method.owner != CLASS_OF(receiver)) return "method_entry.owner";
    if (!RS_PEEK(method.def, definition) || definition.original_id != rb_frame_this_func() ||
        (uintptr_t)definition.body.cfunc.func != (uintptr_t)probe) {
        return "method_definition.cfunc";
    }
    return check_caller(&frames[1]);
}
