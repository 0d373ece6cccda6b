/* Object shapes, on which the caches of instance variables depend from Ruby 3.2. Needs RS_VM_CALL_SITES. */
#ifndef RS_VM_PRIVATE_SHAPES_H
#define RS_VM_PRIVATE_SHAPES_H

#include "vm/private/frames.h"

#define RS_VM_HAS_SHAPES (RS_RUBY_SERIES >= 302)

/* For a T_OBJECT. */
static inline uint32_t
rs_vm_shape_of(VALUE object)
{
    return (uint32_t)((uint64_t)RBASIC(object)->flags >> 32);
}

/* Whether the object has given up shapes, and keeps its variables in a hash table. */
bool rs_vm_is_too_complex(VALUE object);
/* The line of the first instruction that reads or writes an instance variable; 0 if there is none. */
int rs_vm_first_variable_line(VALUE iseq);

#endif
