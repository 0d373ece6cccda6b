/* What the GC knows of objects: their sizes, and which are alive. Everything here needs RS_VM_FRAMES. */
#ifndef RS_VM_HEAP_H
#define RS_VM_HEAP_H

#include "core/address_set.h"
#include "vm/support.h"

/* Call before the others, outside the GC. */
void rs_heap_init(void);

/* The slot and what the object holds outside it, as ObjectSpace.memsize_of counts. The object must be whole: neither
 * under construction, nor dead once the sweep has begun. */
size_t rs_heap_size_of(VALUE object);

/* The address of a string's or an array's contents if they are large, else 0. Several objects may share them, and
 * then only one has them in its size. */
uintptr_t rs_heap_large_contents(VALUE object);
#define RS_HEAP_LARGE_SIZE 1024

/* For a hook on the end of marking: false if the sweep will free the object. */
bool rs_heap_is_marked(VALUE object);
/* For a mark function: whether the main Ractor's hooks hear of it if this step of the GC ends the marking. */
bool rs_heap_gc_is_heard(void);

bool rs_heap_other_ractors_run(void);

/* Finds what a full GC would keep, without running one: no finalizer runs and nothing is freed. Call with the GC
 * disabled. False if another Ractor runs, which could change the heap meanwhile, or if memory ran out. */
bool rs_heap_find_reachable(rs_address_set_t *reachable);

#endif
