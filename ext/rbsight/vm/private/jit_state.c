#include "vm/private/jit_state.h"

#include "vm/private/headers.h"

#ifdef HAVE_DLFCN_H
#include <dlfcn.h>
#endif

/* Any of these turns instructions into their trace_ variants, at which both JITs give up. */
static bool
is_traced(const rb_iseq_t *iseq)
{
    rb_event_flag_t events = RUBY_EVENT_LINE;

    if ((int)iseq->body->type == ISEQ_TYPE_METHOD) events |= RUBY_EVENT_CALL | RUBY_EVENT_RETURN;
    if ((int)iseq->body->type == ISEQ_TYPE_BLOCK) events |= RUBY_EVENT_B_CALL | RUBY_EVENT_B_RETURN;
    if (RTEST(iseq->body->variable.coverage)) events |= RUBY_EVENT_COVERAGE_LINE | RUBY_EVENT_COVERAGE_BRANCH;
    return iseq->aux.exec.global_trace_events & events;
}

bool
rs_vm_jit_state(const rs_vm_frame_t *frame, rs_jit_state_t *state)
{
    const rb_iseq_t *iseq = (const void *)frame->iseq;

    if (!iseq || !rs_vm_is_imemo(frame->iseq, imemo_iseq) || !iseq->body) return false;

    int type = (int)iseq->body->type;
    *state = (rs_jit_state_t){.has_begun = frame->position != (uintptr_t)iseq->body->iseq_encoded,
                              .is_traced = is_traced(iseq),
                              .is_callable = type == ISEQ_TYPE_METHOD || type == ISEQ_TYPE_BLOCK,
                              .is_clause = type == ISEQ_TYPE_RESCUE || type == ISEQ_TYPE_ENSURE};
#if RS_RUBY_SERIES >= 303 && (USE_YJIT || (defined(USE_ZJIT) && USE_ZJIT))
    state->has_entry = iseq->body->jit_entry != NULL;
    state->calls = iseq->body->jit_entry_calls;
#elif (RS_RUBY_SERIES == 302 && USE_YJIT) || (RS_RUBY_SERIES == 301 && USE_MJIT)
    state->has_entry = iseq->body->jit_func != NULL;
    state->calls = iseq->body->total_calls;
#endif
#if RS_RUBY_SERIES == 301
    state->was_compiled = iseq->body->yjit_blocks != NULL;
#elif USE_YJIT
    state->was_compiled = iseq->body->yjit_payload != NULL;
#endif
    return true;
}

/* YJIT's has 64 bits, of which these are the lower on the one processor that has an unwinder. */
const volatile uint32_t *
rs_vm_find_jit_threshold(bool is_zjit)
{
#if defined(HAVE_DLFCN_H) && defined(RTLD_DEFAULT)
    return dlsym(RTLD_DEFAULT, is_zjit ? "rb_zjit_call_threshold" : "rb_yjit_call_threshold");
#else
    return NULL;
#endif
}
