/* Names the code that frames run, and finds its lines. What has been read once is only checked again, in each round:
 * the GC may have given its address to other code. */
#ifndef RS_REMOTE_CODE_H
#define RS_REMOTE_CODE_H

#include "remote/vm.h"
#include "util/map.h"
#include "util/pool.h"

typedef enum {
    RS_REMOTE_METHOD,
    RS_REMOTE_BLOCK,
    RS_REMOTE_EVAL,
    RS_REMOTE_BODY,
    RS_REMOTE_RESCUE,
    RS_REMOTE_C
} rs_remote_kind_t;

typedef struct {
    uint32_t name, file; /* in `strings` */
    int32_t line, last_line;
    enum { RS_REMOTE_IN_RUBY, RS_REMOTE_IN_C, RS_REMOTE_IN_VM } language;
} rs_remote_function_t;

/* The words by which code is known again. */
typedef struct {
    uint64_t definition, owner, called_id;
    uint64_t words, path, label, lines, line_index, calls, method_iseq;
    uint32_t type, word_count, line_count, call_count;
    int32_t first_line, last_line;
} rs_remote_identity_t;

typedef struct {
    rs_remote_identity_t identity;
    uint64_t iseq, method, checked_in_round;
    uint32_t function;
    rs_remote_kind_t kind;
    bool is_doubtful; /* a block, under another method than the one that it was written in */
} rs_remote_code_t;

/* Zeroed, with `vm` set, is empty. */
typedef struct {
    const rs_remote_vm_t *vm;
    uint64_t round; /* raise it to have all code checked again */
    rs_pool_t strings, functions;
    RS_VECTOR(rs_remote_code_t) all;
    rs_map_t by_address, by_iseq, by_call, places;
    rs_buffer_t scratch;
} rs_remote_codes_t;

typedef struct {
    int32_t line;
    uint32_t called_id; /* of the call that ends there, or 0 */
} rs_remote_place_t;

/* An index in `all`, or RS_NONE if the two are not code, or do not belong together. Either may be 0. */
uint32_t rs_remote_code(rs_remote_codes_t *codes, uint64_t iseq, uint64_t method);
/* The same, with the method that the iseq last ran as. */
uint32_t rs_remote_code_as_before(rs_remote_codes_t *codes, uint64_t iseq);
/* Whether the two are known to belong together, without reading anything. */
bool rs_remote_code_is_checked(const rs_remote_codes_t *codes, uint64_t iseq, uint64_t method);
/* The C method that a call has been seen to run. The call is known by its `pc`. */
void rs_remote_note_c_call(rs_remote_codes_t *codes, uint64_t pc, uint32_t code);
uint32_t rs_remote_c_call_as_before(rs_remote_codes_t *codes, uint64_t pc);
/* False, with the code's first line, if `pc` is not in it: JIT code leaves a new frame's unset. */
bool rs_remote_place(rs_remote_codes_t *codes, uint32_t code, uint64_t pc, rs_remote_place_t *place);
uint32_t rs_remote_pseudo_function(rs_remote_codes_t *codes, const char *name);
/* Forgets where code is, and keeps the functions. */
void rs_remote_codes_forget(rs_remote_codes_t *codes);
/* Leaves it empty. */
void rs_remote_codes_free(rs_remote_codes_t *codes);

static inline const rs_remote_function_t *
rs_remote_function(const rs_remote_codes_t *codes, uint32_t function)
{
    return rs_pool_at(&codes->functions, function);
}

#endif
