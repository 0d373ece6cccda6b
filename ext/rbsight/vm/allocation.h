/* Reading the event of a new object, of which only the type and the class are set yet. Only rs_allocation_init()
 * allocates. */
#ifndef RS_VM_ALLOCATION_H
#define RS_VM_ALLOCATION_H

#include <ruby.h>
#include <ruby/ractor.h>

#include "vm/private/headers.h"
#include "vm/private/stack_copy.h"

typedef enum {
    RS_ALLOCATED_OBJECT,
    RS_ALLOCATED_CODE,      /* an instruction sequence */
    RS_ALLOCATED_VARIABLES, /* those that a closure has captured */
    RS_ALLOCATED_INTERNAL   /* the VM's caches, method entries and the like */
} rs_allocated_t;

/* From 4.0 the hook hears of every Ractor's objects, one at a time: newobj_of() in gc.c holds the VM's lock for it. */
#define RS_ALLOCATION_HOOK_HEARS_RACTORS (RS_RUBY_SERIES >= 400)

void rs_allocation_init(void);

/* For an object, `klass` gets its class. One that is hidden from Ruby code has its type's class. */
rs_allocated_t rs_allocation_classify(VALUE object, VALUE *klass);
/* The frames are yet to be placed. Old Rubies report the wrong instruction in the innermost, which this mends. */
void rs_allocation_copy_stack(rb_trace_arg_t *event, rs_stack_copy_t *copy);

/* These run for every object. `direct` says that RS_VM_FRAMES can be read, which saves a call into Ruby. */

RS_INLINE VALUE
rs_allocation_object(rb_trace_arg_t *event, bool direct)
{
#ifdef RS_PRIVATE_VM
    if (direct) return event->data;
#endif
    return rb_tracearg_object(event);
}

/* The cheap tests come first. The receiver is that of Ractor.new. */
RS_INLINE bool
rs_allocation_is_ractor(rb_trace_arg_t *event, bool direct)
{
    VALUE object = rs_allocation_object(event, direct);

    if (RS_LIKELY(BUILTIN_TYPE(object) != T_DATA)) return false;

    VALUE receiver = rb_tracearg_self(event);
    return RBASIC(object)->klass == receiver && RB_TYPE_P(receiver, T_CLASS) &&
           rb_class_inherited_p(receiver, rb_cRactor) == Qtrue;
}

#endif
