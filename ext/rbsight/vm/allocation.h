/* Reading the event of a new object, of which only the type and the class are set yet. Everything here needs
 * RS_VM_FRAMES, and only rs_allocation_init() allocates. */
#ifndef RS_VM_ALLOCATION_H
#define RS_VM_ALLOCATION_H

#include <ruby.h>
#include <ruby/ractor.h>

#include "vm/event.h"

typedef enum {
    RS_ALLOCATED_OBJECT,
    RS_ALLOCATED_CODE,      /* an instruction sequence */
    RS_ALLOCATED_VARIABLES, /* those that a closure has captured */
    RS_ALLOCATED_INTERNAL   /* the VM's caches, method entries and the like */
} rs_allocated_t;

void rs_allocation_init(void);

/* For an object, `klass` gets its class. One that is hidden from Ruby code has its type's class. */
rs_allocated_t rs_allocation_classify(VALUE object, VALUE *klass);
/* Call on the innermost frame before rs_vm_place_frame(), as old Rubies report the wrong instruction there. */
void rs_allocation_mend_position(const rb_trace_arg_t *event, rs_vm_frame_t *frame);

#ifdef RS_PRIVATE_VM
/* From 4.0 the hook hears of every Ractor's objects. */
RS_INLINE bool
rs_allocation_is_in_main_ractor(const rb_trace_arg_t *event)
{
    return RS_RUBY_SERIES < 400 || event->ec->thread_ptr->ractor == event->ec->thread_ptr->vm->ractor.main_ractor;
}

RS_INLINE VALUE
rs_allocation_thread(const rb_trace_arg_t *event)
{
    return event->ec->thread_ptr->self;
}

/* This runs for every object, so the cheap tests come first. The receiver is that of Ractor.new. */
RS_INLINE bool
rs_allocation_is_ractor(const rb_trace_arg_t *event)
{
    VALUE object = event->data;

    return RS_UNLIKELY(BUILTIN_TYPE(object) == T_DATA) && RBASIC(object)->klass == event->self &&
           RB_TYPE_P(event->self, T_CLASS) && rb_class_inherited_p(event->self, rb_cRactor) == Qtrue;
}
#endif

#endif
