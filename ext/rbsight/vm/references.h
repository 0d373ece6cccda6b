/* What refers to an object, in the program's own words. All of it needs the GC disabled and no other Ractor running.
 * It runs none of the program's code, and lets no other thread run. */
#ifndef RS_VM_REFERENCES_H
#define RS_VM_REFERENCES_H

#include "vm/private/frames.h"

typedef enum {
    RS_REFERENCE_UNNAMED,
    RS_REFERENCE_CONSTANT,
    RS_REFERENCE_VARIABLE, /* global, instance, class or local, or the member of a Struct */
    RS_REFERENCE_FIBER_LOCAL,
    RS_REFERENCE_THREAD_VARIABLE,
    RS_REFERENCE_FIBER_STORAGE,
    RS_REFERENCE_SELF,
    RS_REFERENCE_STACK,
    RS_REFERENCE_ELEMENT,
    RS_REFERENCE_KEY,
    RS_REFERENCE_VALUE,
    RS_REFERENCE_VM,
    RS_REFERENCE_KINDS
} rs_reference_kind_t;

/* `target` may be a special constant. `name` is 0 for the kinds that have none. */
typedef struct {
    void (*visit)(VALUE target, rs_reference_kind_t kind, ID name, void *data);
    void *data;
} rs_reference_visitor_t;

void rs_vm_each_global(const rs_reference_visitor_t *visitor);
void rs_vm_each_constant(VALUE module, const rs_reference_visitor_t *visitor);
/* Those of an object's references that have a name. */
void rs_vm_each_named_reference(VALUE object, const rs_reference_visitor_t *visitor);
/* What all its others are. */
rs_reference_kind_t rs_vm_kind_of_other_references(VALUE object);

/* The rest need RS_VM_FRAMES. */

/* The keys and values of a Hash, the variables of a closure, and the locals of a thread. */
void rs_vm_each_private_reference(VALUE object, const rs_reference_visitor_t *visitor);
/* The code of a Proc, or 0 for any other object. */
VALUE rs_vm_block_of(VALUE object);
/* Whether it is one of the interpreter's inline caches, which keep what they last saw. */
bool rs_vm_is_inline_cache(VALUE object);

#endif
