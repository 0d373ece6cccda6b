/* Reads JIT code while the JIT may be changing or freeing it. */
#include "sample/native/machine_state.h"
#include "unwind/jit_code.h"

#if RS_CAN_UNWIND
/* A JIT that runs out of memory reuses addresses, so what is known of them is dropped from time to time. */
enum { WINDOW_SIZE = 512, WINDOW_COUNT = 4, ANSWERS_PER_MEMORY = 4096, MAX_PIECES = 50000 };

/* Scratch for one question: the reader's callback takes no state. */
static struct {
    uint8_t bytes[WINDOW_COUNT][WINDOW_SIZE];
    rs_region_t windows[WINDOW_COUNT];
    size_t next_window;
} memory;

static rs_region_t
read_code(uint64_t address)
{
    for (size_t i = 0; i < WINDOW_COUNT; i++) {
        if (rs_region_holds(memory.windows[i], address, RS_X86_LONGEST))
            return rs_cursor_at(memory.windows[i], address).rest;
    }

    size_t slot = memory.next_window++ % WINDOW_COUNT;
    memory.windows[slot] =
        (rs_region_t){memory.bytes[slot], rs_machine_peek(address, memory.bytes[slot], WINDOW_SIZE), address};
    return memory.windows[slot];
}

static bool
open_method(const rs_vm_frame_t *frame, rs_jit_method_t *method)
{
    memset(memory.windows, 0, sizeof(memory.windows));
    *method = (rs_jit_method_t){.read = read_code, .undef = Qundef};
    return rs_vm_bytecode(frame, &method->bytecode, &method->bytecode_size);
}

bool
rs_jit_lines_correct(rs_native_t *native, rs_vm_frame_t *frame, uint64_t address, bool is_return)
{
    rs_jit_method_t method;

    if (!open_method(frame, &method)) return false;
    if (++native->jit_answers % ANSWERS_PER_MEMORY == 0) rs_map_clear(&native->jit_positions);

    uint64_t *known = rs_map_slot(&native->jit_positions, address, method.bytecode + is_return);
    if (!known) return false;
    if (!*known) *known = 1 + (is_return ? rs_jit_position_of_call : rs_jit_position_at)(&method, address);
    if (*known > 1) frame->position = method.bytecode + (*known - 1) * sizeof(VALUE);
    return *known > 1;
}

/* Only forward from a sample is it certain where instructions start. */
void
rs_jit_lines_keep_code(rs_native_t *native, const rs_vm_frame_t *frame, uint64_t address)
{
    rs_jit_piece_t piece = {.address = address};
    rs_jit_method_t method;

    if (rs_map_find(&native->jit_kept, address, 0) || !open_method(frame, &method)) return;
    if (native->jit_pieces.count == MAX_PIECES) return;
    for (bool ended = false; !ended && !rs_map_find(&native->jit_kept, address, 0);) {
        rs_region_t code = read_code(address);
        rs_x86_instruction_t instruction = rs_x86_decode(code);
        size_t size = instruction.kind || piece.size || code.size < RS_X86_LONGEST ? instruction.size : RS_X86_LONGEST;

        if (!size || piece.size + size > sizeof(piece.bytes) || !rs_map_slot(&native->jit_kept, address, 0)) break;
        memcpy(piece.bytes + piece.size, code.bytes, size);
        if (instruction.kind == RS_X86_BRANCH && piece.exit_count < sizeof(piece.exits) &&
            rs_jit_is_exit(&method, instruction.value))
            piece.exits[piece.exit_count++] = piece.size;
        piece.size += size;
        address += size;
        ended = instruction.kind == RS_X86_UNKNOWN || instruction.kind == RS_X86_JUMP ||
                instruction.kind == RS_X86_LEAVE ||
                rs_jit_ends_with_frame_push((rs_region_t){piece.bytes, piece.size, piece.address});
    }
    if (piece.size) (void)RS_APPEND(native->jit_pieces, piece);
}

void
rs_jit_lines_reset(rs_native_t *native)
{
    rs_map_free(&native->jit_positions);
    rs_map_free(&native->jit_kept);
    RS_RELEASE(native->jit_pieces);
}
#endif
