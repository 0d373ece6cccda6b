/* What the files behind sample/native/machine_sample.h share. The log's lock guards it. */
#ifndef RS_SAMPLE_NATIVE_MACHINE_STATE_H
#define RS_SAMPLE_NATIVE_MACHINE_STATE_H

#include "sample/native/code_addresses.h"
#include "sample/native/machine_sample.h"
#include "unwind/merge_stacks.h"
#include "vm/private/execution.h"

/* The most that merging adds to a stack besides its native frames. */
#define RS_PSEUDO_FRAMES 3

/* JIT code from a sampled instruction on, as it was then. */
typedef struct {
    uint64_t address;
    uint8_t size, bytes[255];
    uint8_t exit_count, exits[48]; /* the offsets of branches to side exits */
} rs_jit_piece_t;

typedef struct {
    rs_symbols_t symbols;
    uint32_t build; /* as a string of the names, once it is open */
    bool is_open;
} rs_symbol_source_t;

typedef struct {
    uint32_t function;
    bool is_final;
} rs_naming_t;

typedef struct {
    uint64_t address;
    uint32_t id;
} rs_sorted_address_t;

typedef RS_VECTOR(uint64_t) rs_links_t;

typedef struct {
    rs_machine_t interface;
    rs_recording_t *recording;
    rs_code_addresses_t addresses;
    bool is_zjit, has_seen_jit;
    const volatile uint32_t *jit_threshold; /* NULL if it is not known */

    /* The last capture, and its frames, innermost first. */
    rs_unwinder_t unwinder;
    size_t most_stack_size;
    rs_execution_context_t fiber;
    bool reached_root;
    RS_VECTOR(uint32_t) native_frames;

    RS_VECTOR(rs_jit_piece_t) jit_pieces;
    uint64_t samples, jit_samples, unplaced_jit_samples;
    rs_map_t jit_positions; /* an address and its method's bytecode => the position */
    rs_map_t jit_kept;      /* the addresses of the instructions in the pieces */
    size_t jit_answers;

    struct {
        rs_links_t ruby;
        RS_VECTOR(rs_native_link_t) native;
        RS_VECTOR(uint32_t) outside;
    } scratch;
    /* The stack that the GC last started from. */
    struct {
        rs_execution_context_t fiber;
        RS_VECTOR(rs_vm_frame_t) frames;
        rs_links_t links;
        bool cut;
    } collector;

    RS_VECTOR(rs_symbol_source_t) sources; /* by library */
    RS_VECTOR(rs_naming_t) namings;        /* by address */
    RS_VECTOR(rs_sorted_address_t) in_order;
} rs_native_t;

static inline rs_code_address_t *
rs_machine_address(rs_native_t *native, size_t depth)
{
    return &native->addresses.all.items[native->native_frames.items[depth]];
}

static inline bool
rs_code_address_runs_ruby(const rs_code_address_t *code_address)
{
    return code_address->vm_function_kind == RS_VM_FUNCTION_INTERPRETER ||
           code_address->vm_function_kind == RS_VM_FUNCTION_JIT_CODE;
}

/* jit_lines.c */

/* Points `frame`, the innermost, at the bytecode that the JIT code at this address runs. False if that is not known. */
bool rs_jit_lines_correct(rs_native_t *native, rs_vm_frame_t *frame, uint64_t address, bool is_return);
void rs_jit_lines_keep_code(rs_native_t *native, const rs_vm_frame_t *frame, uint64_t address);
void rs_jit_lines_reset(rs_native_t *native);

/* jit_reasons.c */

/* What a sample's machine frames say, from the innermost up to the code that runs its innermost Ruby frame. */
typedef struct {
    rs_vm_function_kind_t runner;
    unsigned helpers;         /* a bit for each rs_helper_t among them */
    rs_helper_t first_helper; /* the function that the runner itself has called */
    bool is_compiling, in_lookup, has_left_jit;
    bool is_placed; /* the runner is JIT code, and that of the innermost frame */
} rs_jit_evidence_t;

rs_jit_reason_t rs_jit_reason_of(rs_native_t *native, const rs_jit_evidence_t *evidence, const rs_vm_frame_t *frame);

/* stacks.c */

/* Merges the native frames into the stack. */
void rs_native_stacks_merge(rs_native_t *native, rs_stack_copy_t *stack, rs_state_t gc_state, bool in_lookup,
                            bool is_collector);
/* Makes it the stack that was kept for the collector, if that is the captured fiber's. */
bool rs_native_stacks_restore_collector(rs_native_t *native, rs_stack_copy_t *stack);
void rs_native_stacks_free(rs_native_t *native);
void rs_machine_keep_collector(rs_machine_t *machine, rs_stack_copy_t *stack);

/* serialize.c */

/* NULL when memory runs out. */
rs_symbols_t *rs_native_symbols(rs_native_t *native, uint32_t library);
/* As a string of the recording's names. */
uint32_t rs_native_symbol_name(rs_native_t *native, const rs_symbol_t *symbol);
void rs_native_export_free(rs_native_t *native);
rs_frame_t rs_machine_name_address(rs_machine_t *machine, uint32_t id, bool complete, uint64_t *address);
void rs_machine_write_code(rs_machine_t *machine, rs_export_t *export, rs_buffer_t *doc);

/* callees.c */

/* Adds an entry to a row of machine code, given at its address in this process. */
void rs_callees_write(rs_native_t *native, rs_buffer_t *doc, rs_region_t code);
/* After the last row. */
void rs_callees_end(void);

#endif
