/* All the bytecode of the process, and all that points into it. Valid while the GC is disabled and no other thread
 * runs. Only vm/ includes this. */
#ifndef RS_VM_PRIVATE_CODE_CENSUS_H
#define RS_VM_PRIVATE_CODE_CENSUS_H

#include "util/address_set.h"
#include "vm/private/headers.h"

typedef RS_VECTOR(rb_iseq_t *) rs_iseqs_t;

/* A backtrace works out its lines when it is first read, from the program counter of each frame. */
typedef struct {
    const VALUE **pc;
    const rb_iseq_t *iseq;
    ptrdiff_t from_end;
} rs_backtrace_place_t;

typedef struct {
    rs_iseqs_t iseqs;
    rs_address_set_t running; /* on the stack of a thread, a fiber or a continuation */
    rs_address_set_t methods; /* blocks that define_method has made into methods */
    RS_VECTOR(rs_backtrace_place_t) places;
    bool failed; /* memory ran out */
} rs_code_census_t;

void rs_code_census_take(rs_code_census_t *census);
/* After code has moved, or has grown or shrunk at its start. */
void rs_code_census_update_backtraces(const rs_code_census_t *census);
void rs_code_census_free(rs_code_census_t *census);

/* Whether the backtrace behind a Location reads as these two frames. */
bool rs_code_census_reads_backtrace(VALUE location, const rb_iseq_t *inner, const rb_iseq_t *outer);
/* Appends `root` and the methods, blocks and clauses within it. False if memory ran out. */
bool rs_code_list_within(rb_iseq_t *root, rs_iseqs_t *iseqs);

#endif
