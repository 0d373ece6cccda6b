#include "vm/private/execution.h"

#include "vm/private/call_data.h"
#include "vm/backend.h"

static uint64_t interpreter_address;

uint64_t
rs_vm_interpreter_address(void)
{
    return interpreter_address;
}

rs_stack_bounds_t
rs_vm_machine_stack(rs_execution_context_t fiber)
{
    const rb_execution_context_t *ec = fiber;

    return ec ? (rs_stack_bounds_t){(uintptr_t)ec->machine.stack_start, ec->machine.stack_maxsize}
              : (rs_stack_bounds_t){0};
}

uint64_t
rs_vm_c_function(const rs_vm_frame_t *frame)
{
    const rb_callable_method_entry_t *method = (const void *)frame->method;
    bool is_c = !frame->iseq && rs_vm_is_imemo(frame->method, imemo_ment) && method->def &&
                method->def->type == VM_METHOD_TYPE_CFUNC;

    return is_c ? (uintptr_t)method->def->body.cfunc.func : 0;
}

static const struct rb_iseq_constant_body *
body_of(const rs_vm_frame_t *frame)
{
    return rs_vm_is_imemo(frame->iseq, imemo_iseq) ? ((const rb_iseq_t *)frame->iseq)->body : NULL;
}

bool
rs_vm_bytecode(const rs_vm_frame_t *frame, uint64_t *start, uint64_t *size)
{
    const struct rb_iseq_constant_body *body = body_of(frame);

    if (!body) return false;
    *start = (uintptr_t)body->iseq_encoded;
    *size = body->iseq_size * sizeof(VALUE);
    return true;
}

bool
rs_vm_is_compiled(const rs_vm_frame_t *frame)
{
#if defined(USE_ZJIT) && USE_ZJIT
    return body_of(frame) && body_of(frame)->jit_entry;
#else
    return false;
#endif
}

/* The caller knows that the instruction is a call, so unlike rs_vm_site_at() this follows no operand. */
static rs_site_t
site_being_called(const rs_vm_frame_t *frame)
{
    const struct rb_iseq_constant_body *body = body_of(frame);
    size_t position = body ? (frame->position - (uintptr_t)body->iseq_encoded) / sizeof(VALUE) : 0;

    if (position < 2 || position > body->iseq_size || rs_vm_unavailable_reason(RS_VM_CALL_SITES)) return NULL;

    const VALUE *operands = body->iseq_encoded + position - 2;
    bool last_is_instruction = llabs((int64_t)(operands[1] - interpreter_address)) < 1 << 20;
    if (rs_vm_is_site_of(body, operands[1])) return (rs_site_t)operands[1];
    return rs_vm_is_site_of(body, operands[0]) && !last_is_instruction ? (rs_site_t)operands[0] : NULL;
}

ID
rs_vm_name_being_called(const rs_vm_frame_t *frame)
{
    rs_site_t site = site_being_called(frame);

    return site ? rs_vm_site_name(site) : 0;
}

bool
rs_vm_is_passing_keyword_splat(const rs_vm_frame_t *frame)
{
    rs_site_t site = site_being_called(frame);

    return site && rs_vm_site_has_keyword_splat(site);
}

bool
rs_vm_is_integer_method(const rs_vm_frame_t *frame)
{
    return rs_vm_is_imemo(frame->method, imemo_ment) &&
           ((const rb_method_entry_t *)frame->method)->owner == rb_cInteger;
}

/* With direct threading an instruction is the address of its handler. A method ends with `leave`. */
const char *
rs_vm_check_execution(void)
{
    const rb_execution_context_t *ec = rs_private_current_fiber();
    const struct rb_iseq_constant_body *body = ec->cfp[1].iseq->body;
    rs_stack_bounds_t bounds = rs_vm_machine_stack(ec);
    uint8_t code;

    if (bounds.base - (uintptr_t)__builtin_frame_address(0) >= bounds.size) return "ec.machine";
    if (ec->cfp->jit_return) return "cfp.jit_return";
    interpreter_address = body->iseq_encoded[body->iseq_size - 1];
    return RS_PEEK((const void *)interpreter_address, code) ? NULL : "the interpreter's code";
}
