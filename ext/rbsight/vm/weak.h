/* A reference to a module that does not keep it alive, and calls no Ruby code. Public API only. */
#ifndef RS_VM_WEAK_H
#define RS_VM_WEAK_H

#include "vm/layout.h"

typedef struct {
    VALUE module; /* 0 once it has been collected */
    bool strong;  /* until rs_weak_make_weak(), the holder must mark the module */
    unsigned holders;
} rs_weak_t;

void rs_weak_init(void);
/* Allocates no object, so it may run while the GC marks. One strong reference a module at a time.
 * NULL when memory runs out. */
rs_weak_t *rs_weak_new(VALUE module);
/* Allocates an object. A frozen module is forgotten instead. */
void rs_weak_make_weak(rs_weak_t *weak);
/* Call before following `module`: until the sweep is over, a dead module's reference may still be set. */
void rs_weak_finish_sweep(void);
void rs_weak_release(rs_weak_t *weak);

#endif
