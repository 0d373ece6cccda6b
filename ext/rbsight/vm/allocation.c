#include "vm/allocation.h"

#include "vm/public/frames.h"

static rs_allocated_t
classify_internal(VALUE object)
{
#ifdef RS_PRIVATE_VM
    if (rs_vm_can_read(RS_VM_FRAMES) && rs_vm_is_imemo(object, imemo_iseq)) return RS_ALLOCATED_CODE;
    if (rs_vm_can_read(RS_VM_FRAMES) && rs_vm_is_imemo(object, imemo_env)) return RS_ALLOCATED_VARIABLES;
#endif
    return RS_ALLOCATED_INTERNAL;
}

/* Many strings, arrays and hashes are made hidden and handed out later, or hold the contents of visible ones. */
static VALUE
class_of_hidden(VALUE object)
{
    switch (BUILTIN_TYPE(object)) {
    case T_STRING:
        return rb_cString;
    case T_ARRAY:
        return rb_cArray;
    case T_HASH:
        return rb_cHash;
    default:
        return 0;
    }
}

rs_allocated_t
rs_allocation_classify(VALUE object, VALUE *klass)
{
    switch (BUILTIN_TYPE(object)) {
    case T_IMEMO:
        return classify_internal(object);
    case T_ICLASS:
    case T_NODE:
        return RS_ALLOCATED_INTERNAL;
    case T_CLASS:
        *klass = rb_cClass; /* its own class may be a metaclass under construction */
        return RS_ALLOCATED_OBJECT;
    default:
        *klass = RBASIC(object)->klass ? RBASIC(object)->klass : class_of_hidden(object);
        return *klass ? RS_ALLOCATED_OBJECT : RS_ALLOCATED_INTERNAL;
    }
}

#if defined(RS_PRIVATE_VM) && RS_RUBY_SERIES < 303
rb_event_flag_t rb_iseq_event_flags(const rb_iseq_t *iseq, size_t position);

/* Before 3.3 the interpreter moves the pc past a "leaf" instruction only after running it, and past any other one
 * before. gc_event_hook_body() in gc.c adds 1 either way, so the pc stands one word into the instruction that
 * allocates, or into the next. These are the leaves that allocate, each found in a scrap of code. */
static struct {
    const char *code;
    size_t position;
    enum ruby_value_type makes; /* T_NONE for any type */
    VALUE opcode;
} leaves[] = {
    {"# frozen_string_literal: false\n[self, '']", 1, T_STRING, 0},
    {"[self, []]", 1, T_ARRAY, 0},
    {"[self, [1]]", 1, T_ARRAY, 0},
    {"[self, {1 => 1}]", 1, T_HASH, 0},
    {"self + self", 2, T_NONE, 0},
    {"self - self", 2, T_NONE, 0},
    {"self * self", 2, T_NONE, 0},
};

void
rs_allocation_init(void)
{
    if (!rs_vm_can_read(RS_VM_FRAMES)) return;
    for (size_t i = 0; i < RS_LENGTH(leaves) && !leaves[i].opcode; i++) {
        VALUE compiler = rb_path2class("RubyVM::InstructionSequence");
        VALUE code = rb_funcall(compiler, rb_intern("compile"), 1, rb_str_new_cstr(leaves[i].code));

        leaves[i].opcode = rb_iseqw_to_iseq(code)->body->iseq_encoded[leaves[i].position];
        RB_GC_GUARD(code);
    }
}

static bool
is_leaf_that_makes(VALUE opcode, VALUE object)
{
    for (size_t i = 0; i < RS_LENGTH(leaves); i++) {
        if (leaves[i].opcode == opcode) return leaves[i].makes == T_NONE || leaves[i].makes == BUILTIN_TYPE(object);
    }
    return false;
}

static bool
is_compiled(const rb_iseq_t *iseq)
{
#if USE_MJIT
    return iseq->body->jit_func;
#else
    return false;
#endif
}

static void
mend_position(const rb_trace_arg_t *event, rs_vm_frame_t *frame)
{
    const rb_iseq_t *iseq = (const void *)frame->iseq;

    if (!iseq || frame->position != (uintptr_t)event->cfp->pc) return;

    const VALUE *instruction = event->cfp->pc - 1;
    size_t position = (size_t)(instruction - iseq->body->iseq_encoded);
    if (!position || position >= iseq->body->iseq_size) return;

    /* JIT code always moves the pc first. Nothing that allocates comes straight before the start of a statement. */
    bool is_leaf = !is_compiled(iseq) && is_leaf_that_makes(*instruction, event->data);
    if (!is_leaf && !(rb_iseq_event_flags(iseq, position) & RUBY_EVENT_LINE)) frame->position -= sizeof(VALUE);
}
#else
void
rs_allocation_init(void)
{
}

#define mend_position(event, frame) ((void)0)
#endif

void
rs_allocation_copy_stack(rb_trace_arg_t *event, rs_stack_copy_t *copy)
{
#ifdef RS_PRIVATE_VM
    if (rs_vm_can_read(RS_VM_FRAMES)) {
        rs_vm_copy_stack(event->ec, copy);
        if (copy->count) mend_position(event, &copy->frames[copy->count - 1]);
        return;
    }
#endif
    rs_public_copy_stack(copy);

    /* rb_profile_frames() gives no line for the innermost frame of JIT code, which does note it before it allocates. */
    rs_vm_frame_t *innermost = copy->count ? &copy->frames[copy->count - 1] : NULL;
    if (innermost && innermost->iseq && !innermost->position && !NIL_P(rb_profile_frame_path(innermost->iseq))) {
        int line = FIX2INT(rb_tracearg_lineno(event));
        innermost->position = (uintptr_t)(line > 0 ? line : 0);
    }
}
