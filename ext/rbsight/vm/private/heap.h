/* What the GC knows of objects: their sizes, and which are alive. */
#ifndef RS_VM_PRIVATE_HEAP_H
#define RS_VM_PRIVATE_HEAP_H

#include "util/address_set.h"
#include "vm/layout.h"

/* Whether this Ruby exports the functions behind ObjectSpace.memsize_of and its kin, which no installed header
 * promises. The functions down to rs_heap_init() need that. */
#if defined(RS_PRIVATE_VM) || defined(RS_OBJSPACE)
#define RS_HEAP_IS_OPEN 1
#else
#define RS_HEAP_IS_OPEN 0
#endif

/* Has every GC from now on, minor ones too, call `mark`, and do so in the step that ends the marking: the object that
 * this makes has no write barriers. `moved` is called after compaction. Only the first time here does anything. */
#define RS_HEAP_FOLLOW_GC(name, mark, moved)                                                                           \
    do {                                                                                                               \
        static const rb_data_type_t TYPE = {.wrap_struct_name = (name),                                                \
                                            .function = {.dmark = (mark), .dcompact = (moved)}};                       \
        static bool registered;                                                                                        \
                                                                                                                       \
        if (!registered) rb_gc_register_mark_object(TypedData_Wrap_Struct(0, &TYPE, &registered));                     \
        registered = true;                                                                                             \
    } while (0)

/* The slot and what the object holds outside it, as ObjectSpace.memsize_of counts. The object must be whole: neither
 * under construction, nor dead once the sweep has begun. */
size_t rs_heap_size_of(VALUE object);
/* The first module that it refers to, or 0. For a method entry that is its owner. Outside the GC. */
VALUE rs_heap_first_module_of(VALUE object);
void rs_heap_each_object(void (*visit)(VALUE object, void *data), void *data);
/* The same with the size of each slot, and 0 for the object of a free one. */
void rs_heap_each_slot(void (*visit)(VALUE object, size_t size, void *data), void *data);
/* What the GC would mark from its roots, and from an object. Call with the GC disabled. */
void rs_heap_each_root(void (*visit)(VALUE object, void *data), void *data);
void rs_heap_each_reference(VALUE object, void (*visit)(VALUE target, void *data), void *data);
/* Finds what a full GC would keep, without running one: no finalizer runs and nothing is freed. Call with the GC
 * disabled, and no other Ractor running. False if memory ran out. */
bool rs_heap_find_reachable(rs_address_set_t *reachable);

/* The address of a string's or an array's contents if they are large, else 0. Several objects may share them, and
 * then only one has them in its size. */
uintptr_t rs_heap_large_contents(VALUE object);
#define RS_HEAP_LARGE_SIZE 1024

/* The rest need RS_VM_FRAMES. Call this one first, outside the GC. */
void rs_heap_init(void);

/* For a hook on the end of marking: false if the sweep will free the object. */
bool rs_heap_is_marked(VALUE object);
/* For a mark function: whether the main Ractor's hooks hear of it if this step of the GC ends the marking. */
bool rs_heap_gc_is_heard(void);

/* False while they are stopped. */
bool rs_heap_other_ractors_run(void);
/* From 4.0, stops the other Ractors as a GC would while the work is done. It may allocate, but must not wait. */
void rs_heap_run_alone(void (*work)(void *), void *data);

#endif
