/* Why a sample is not in JIT code, from the VM's functions that it is in and what the JIT has made of its method. */
#include "sample/native/machine_state.h"
#include "vm/private/jit_state.h"

#if RS_CAN_UNWIND
static bool
is_in(const rs_jit_evidence_t *evidence, rs_helper_t helper)
{
    return evidence->helpers & 1U << helper;
}

static rs_jit_reason_t
of_invalidation(const rs_jit_evidence_t *evidence)
{
    if (is_in(evidence, RS_HELPER_CONSTANT_FILLED)) return RS_JIT_REASON_STALE_CONSTANT;
    if (is_in(evidence, RS_HELPER_CONSTANT_CHANGED)) return RS_JIT_REASON_CHANGES_CONSTANT;
    return is_in(evidence, RS_HELPER_METHOD_CHANGED) ? RS_JIT_REASON_CHANGES_METHOD : RS_JIT_REASON_INVALIDATES;
}

/* Where a JIT cannot compile a call or a variable, its code calls the function that the interpreter would use. */
static rs_jit_reason_t
of_fallback(const rs_jit_evidence_t *evidence, const rs_vm_frame_t *frame)
{
    if (evidence->first_helper == RS_HELPER_IVAR) return RS_JIT_REASON_INSTANCE_VARIABLE;
    if (evidence->first_helper == RS_HELPER_YIELD) return RS_JIT_REASON_YIELD;
    if (evidence->first_helper != RS_HELPER_SEND) return RS_JIT_REASON_NONE;
    if (is_in(evidence, RS_HELPER_METHOD_MISSING)) return RS_JIT_REASON_METHOD_MISSING;
    if (rs_vm_is_passing_keyword_splat(frame)) return RS_JIT_REASON_KEYWORD_SPLAT;
    return evidence->in_lookup ? RS_JIT_REASON_MEGAMORPHIC : RS_JIT_REASON_DYNAMIC_CALL;
}

/* The state is read a little after the sample, so a method may have been compiled in between. */
static rs_jit_reason_t
of_interpreter(const rs_native_t *native, const rs_jit_evidence_t *evidence, const rs_jit_state_t *state)
{
    enum { USUAL_THRESHOLD = RS_RUBY_SERIES == 301 ? 10 : 30 };
    uint32_t threshold = native->jit_threshold ? *native->jit_threshold : 0;

    if (state->is_traced) return RS_JIT_REASON_TRACED;
    /* The interpreter's operators are for small Integers only, so a big one is the result of an overflow. */
    if (evidence->has_left_jit)
        return is_in(evidence, RS_HELPER_BIG_INTEGER) ? RS_JIT_REASON_OVERFLOW : RS_JIT_REASON_SIDE_EXIT;
    if (state->is_clause) return RS_JIT_REASON_RESCUE;
    /* A frame that has just been pushed is on its way into JIT code: the interpreter is its caller's. */
    if (state->has_entry) return state->has_begun ? RS_JIT_REASON_WARMING_UP : RS_JIT_REASON_NONE;
    if (threshold && state->calls >= threshold) return RS_JIT_REASON_REFUSED;
    if (!threshold && state->calls >= USUAL_THRESHOLD) return RS_JIT_REASON_NOT_COMPILED;
    /* An invalidation starts the count again. */
    if (state->was_compiled || state->calls > 1) return RS_JIT_REASON_FEW_CALLS;
    return state->calls || !state->is_callable ? RS_JIT_REASON_CALLED_ONCE : RS_JIT_REASON_JIT_OFF;
}

rs_jit_reason_t
rs_jit_reason_of(rs_native_t *native, const rs_jit_evidence_t *evidence, const rs_vm_frame_t *frame)
{
    rs_jit_state_t state = {0};
    bool is_ruby = rs_vm_jit_state(frame, &state);
    bool is_interpreted = is_ruby && evidence->runner == RS_VM_FUNCTION_INTERPRETER;

    native->has_seen_jit |= state.calls || evidence->runner == RS_VM_FUNCTION_JIT_CODE;
    if (!native->has_seen_jit) return is_interpreted ? RS_JIT_REASON_JIT_OFF : RS_JIT_REASON_NONE;
    if (is_in(evidence, RS_HELPER_INVALIDATE)) return of_invalidation(evidence);
    if (is_in(evidence, RS_HELPER_ENVIRONMENT)) return RS_JIT_REASON_ESCAPE;
    if (evidence->is_compiling) return RS_JIT_REASON_COMPILING;
    if (is_interpreted) return of_interpreter(native, evidence, &state);
    if (is_in(evidence, RS_HELPER_BIG_INTEGER) && (is_ruby || rs_vm_is_integer_method(frame)))
        return RS_JIT_REASON_BIG_INTEGER;
    return is_ruby && evidence->is_placed ? of_fallback(evidence, frame) : RS_JIT_REASON_NONE;
}
#endif
