#include "unwind/jit_code.h"

enum { WORD = 8, LONGEST_SEARCH = 96, LONGEST_EXIT = 48, LOOK_BACK = 80, RET = 0xC3 };

/* A processor retires up to this many instructions at once, so an interrupt lands that far past the slow one. */
enum { SKID = 8 };

/* In words from the start of the bytecode, plus one; 0 if it loads no pointer into it. */
static uint32_t
anchor_in(const rs_jit_method_t *method, rs_x86_instruction_t instruction)
{
    uint64_t offset = instruction.value - method->bytecode;
    bool points_in = instruction.kind == RS_X86_CONSTANT && offset <= method->bytecode_size && offset % WORD == 0;

    return points_in ? (uint32_t)(offset / WORD) + 1 : 0;
}

/* Before a call the pointer is to the next instruction. */
static uint32_t
position_of_saved(uint32_t anchor)
{
    return anchor > 1 ? anchor - 1 : 1;
}

/* An exit runs straight on, but for jumps to shared code. It stores the pointer, and returns Qundef. */
static bool
follow_exit(const rs_jit_method_t *method, uint64_t address, uint32_t *anchor)
{
    bool gives_up = false;

    for (int i = 0; i < LONGEST_EXIT; i++) {
        rs_region_t code = method->read(address);
        rs_x86_instruction_t instruction = rs_x86_decode(code);

        if (instruction.kind == RS_X86_LEAVE) return gives_up && *code.bytes == RET;
        if (instruction.kind == RS_X86_UNKNOWN || instruction.kind == RS_X86_BRANCH) return false;
        if (!*anchor) *anchor = anchor_in(method, instruction);
        if (instruction.kind == RS_X86_CALL) gives_up = false;
        gives_up |= instruction.kind == RS_X86_CONSTANT && instruction.value == method->undef;
        address = instruction.kind == RS_X86_JUMP ? instruction.value : address + instruction.size;
    }
    return false;
}

/* Where the interpreter takes over, if the address is in a side exit. */
static uint32_t
position_of_exit(const rs_jit_method_t *method, uint64_t address)
{
    uint32_t anchor = 0;

    return follow_exit(method, address, &anchor) ? anchor : 0;
}

bool
rs_jit_is_exit(const rs_jit_method_t *method, uint64_t address)
{
    return follow_exit(method, address, &(uint32_t){0});
}

/* `sub r13, SIZE` and `mov [r12 + 16], r13`: both JITs keep the frame in r13 and the fiber in r12. */
bool
rs_jit_ends_with_frame_push(rs_region_t code)
{
    static const uint8_t LOWER[] = {0x49, 0x83, 0xED}, PUBLISH[] = {0x4D, 0x89, 0x6C, 0x24, 0x10};
    const size_t size = sizeof(LOWER) + 1 + sizeof(PUBLISH);

    return code.size >= size && !memcmp(code.bytes + code.size - size, LOWER, sizeof(LOWER)) &&
           !memcmp(code.bytes + code.size - sizeof(PUBLISH), PUBLISH, sizeof(PUBLISH));
}

/* How many instructions lead straight from `start` to `end`; -1 if they do not. */
static int
instructions_between(const rs_jit_method_t *method, uint64_t start, uint64_t end)
{
    int count = 0;

    for (; start < end; count++) {
        rs_x86_instruction_t instruction = rs_x86_decode(method->read(start));

        if (instruction.kind == RS_X86_UNKNOWN || instruction.kind == RS_X86_JUMP || instruction.kind == RS_X86_LEAVE)
            return -1;
        start += instruction.size;
    }
    return start == end ? count : -1;
}

/* Machine code cannot be decoded backwards, but bytes that decode to an anchor are one: chance makes no pointer. */
static uint32_t
position_before(const rs_jit_method_t *method, uint64_t address, int most_instructions)
{
    enum { NEAR_BRANCH_SIZE = 6 };
    uint8_t bytes[LOOK_BACK];
    size_t size = 0;

    for (rs_region_t part; size < LOOK_BACK && (part = method->read(address - LOOK_BACK + size)).size;) {
        if (part.size > LOOK_BACK - size) part.size = LOOK_BACK - size;
        memcpy(bytes + size, part.bytes, part.size);
        size += part.size;
    }
    for (size_t back = 1; size == LOOK_BACK && back <= LOOK_BACK; back++) {
        rs_x86_instruction_t instruction = rs_x86_decode((rs_region_t){bytes + LOOK_BACK - back, back, address - back});
        uint32_t anchor = anchor_in(method, instruction), position = anchor ? position_of_saved(anchor) : 0;

        if (instruction.kind == RS_X86_BRANCH && instruction.size == NEAR_BRANCH_SIZE)
            position = position_of_exit(method, instruction.value);
        if (!position) continue;

        int count = instructions_between(method, address - back + instruction.size, address);
        return count >= 0 && count <= most_instructions ? position : 0;
    }
    return 0;
}

/* `test` against every bit but nil's, which starts the branch of an `if` or `while`. */
static bool
tests_truth(rs_region_t code, rs_x86_instruction_t instruction)
{
    static const uint8_t MASKS[][4] = {{0xFB, 0xFF, 0xFF, 0xFF}, {0xF7, 0xFF, 0xFF, 0xFF}}; /* from 3.2, and before */

    if (instruction.size < 7 || code.bytes[1] != 0xF7) return false;

    const uint8_t *mask = code.bytes + instruction.size - 4;
    return !memcmp(mask, MASKS[0], 4) || !memcmp(mask, MASKS[1], 4);
}

uint32_t
rs_jit_position_at(const rs_jit_method_t *method, uint64_t address)
{
    uint64_t at = address;
    uint32_t position = position_before(method, address, SKID);

    for (int i = 0; i < LONGEST_SEARCH && !position; i++) {
        rs_region_t code = method->read(at);
        rs_x86_instruction_t instruction = rs_x86_decode(code);
        uint32_t anchor = anchor_in(method, instruction);

        if (instruction.kind == RS_X86_UNKNOWN || instruction.kind == RS_X86_LEAVE) break;
        if (anchor) {
            position = position_of_exit(method, at) ? anchor : position_of_saved(anchor);
        } else if (instruction.kind == RS_X86_BRANCH) {
            position = position_of_exit(method, instruction.value);
        } else if (instruction.kind == RS_X86_CALL || tests_truth(code, instruction)) {
            /* What lies past these may well be another line's. */
            position = position_before(method, at, LOOK_BACK);
        }
        at = instruction.kind == RS_X86_JUMP ? instruction.value : at + instruction.size;
    }
    return position ? position : position_before(method, address, LOOK_BACK);
}

uint32_t
rs_jit_position_of_call(const rs_jit_method_t *method, uint64_t address)
{
    uint32_t position = position_before(method, address, LOOK_BACK);

    return position ? position : rs_jit_position_at(method, address);
}
