/* Any bytes as JIT code: a search must end, with a position inside the method or none. */
#include "unwind/jit_code.h"

enum { CODE_AT = 0x10000, BYTECODE_AT = 0x800, BYTECODE_WORDS = 64 };

static rs_region_t code;

static rs_region_t
read_code(uint64_t address)
{
    return rs_cursor_at(code, address).rest;
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const rs_jit_method_t method = {read_code, BYTECODE_AT, (uint64_t)BYTECODE_WORDS * 8, 0x24};

    code = (rs_region_t){bytes, size, CODE_AT};
    for (uint64_t address = CODE_AT; address <= CODE_AT + size; address += 1 + size / 4) {
        if (rs_jit_position_at(&method, address) > BYTECODE_WORDS + 1) abort();
        if (rs_jit_position_of_call(&method, address) > BYTECODE_WORDS + 1) abort();
        rs_jit_is_exit(&method, address);
    }
    rs_jit_ends_with_frame_push(code);
    rs_x86_ends_with_indirect_call(code);
    rs_x86_target(code);
    return 0;
}
