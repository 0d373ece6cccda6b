/* The machine addresses that samples have passed through: whose code each is, and how to unwind from it.
 * Needs RS_CAN_UNWIND. The sampler's lock guards it. */
#ifndef RS_SAMPLE_NATIVE_CODE_ADDRESSES_H
#define RS_SAMPLE_NATIVE_CODE_ADDRESSES_H

#include "unwind/symbols.h"
#include "util/map.h"

/* The functions of Ruby's own that say what a thread is doing. */
typedef enum {
    RS_VM_FUNCTION_NONE,
    RS_VM_FUNCTION_RUN, /* vm_exec() */
    RS_VM_FUNCTION_INTERPRETER,
    RS_VM_FUNCTION_LOOKUP, /* after an inline cache has missed */
    RS_VM_FUNCTION_COMPILER,
    RS_VM_FUNCTION_JIT_CODE,
    RS_VM_FUNCTION_OWN /* rbsight's */
} rs_vm_function_kind_t;

/* Those that tell why it is not in JIT code. Only a Ruby with symbols has any. */
typedef enum {
    RS_HELPER_NONE,
    RS_HELPER_SEND,
    RS_HELPER_YIELD,
    RS_HELPER_IVAR,
    RS_HELPER_METHOD_MISSING,
    RS_HELPER_BIG_INTEGER,
    RS_HELPER_ENVIRONMENT, /* moves a frame's local variables to the heap */
    RS_HELPER_INVALIDATE,
    RS_HELPER_CONSTANT_FILLED,
    RS_HELPER_CONSTANT_CHANGED,
    RS_HELPER_METHOD_CHANGED
} rs_helper_t;

typedef struct {
    uint64_t address;
    rs_unwind_rule_t rule;
    uint32_t library; /* RS_NONE for generated code */
    bool is_in_stacks;
    uint8_t vm_function_kind, helper;
    bool has_rule, was_innermost;
} rs_code_address_t;

typedef struct {
    uint64_t start, size;
    rs_vm_function_kind_t vm_function_kind;
    rs_helper_t helper;
} rs_vm_function_range_t;

/* Zeroed is empty. */
typedef struct {
    RS_VECTOR(rs_code_address_t) all;
    rs_map_t by_address;
    rs_libraries_t libraries;
    RS_VECTOR(rs_vm_function_range_t) vm_functions;
    uint32_t ruby_library, own_library;
    char *debug_folder;
    bool is_scanned, knows_run, ruby_has_symbols;
} rs_code_addresses_t;

/* Before each sample: notices libraries that came or went. */
void rs_code_addresses_refresh(rs_code_addresses_t *addresses);
/* NULL when there are too many. The pointer is valid until the next call. */
rs_code_address_t *rs_code_addresses_at(rs_code_addresses_t *addresses, uint64_t address);
/* For a Ruby without symbols, whose vm_exec() is known only as the function that calls the interpreter. */
void rs_code_addresses_learn_run(rs_code_addresses_t *addresses, const rs_code_address_t *caller_of_interpreter);
bool rs_code_addresses_in_ruby(const rs_code_addresses_t *addresses, uint64_t address);
void rs_code_addresses_free(rs_code_addresses_t *addresses);

#endif
