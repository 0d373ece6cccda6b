/* The opcode maps are in Intel's Software Developer's Manual, volume 2, appendix A. */
#include "unwind/x86.h"

/* What follows each opcode, 16 to a row:
 *   -  not known       .  nothing          m  ModRM                    g  a group, which ModRM tells apart
 *   b  a byte          z  a word or two    B  ModRM and a byte         Z  ModRM and a word or two
 *   v  as wide as its register             r  nothing, and control leaves
 *   j, J  a branch, short and near         s, S  a jump, short and near            c  a near call */
static const char ONE_BYTE[] = "mmmmbz--mmmmbz--"
                               "mmmmbz--mmmmbz--"
                               "mmmmbz--mmmmbz--"
                               "mmmmbz--mmmmbz--"
                               "----------------"
                               "................"
                               "---m----zZbB----"
                               "jjjjjjjjjjjjjjjj"
                               "BZ-Bmmmmmmmm-m-m"
                               "..........--..--"
                               "--------bz------"
                               "bbbbbbbbvvvvvvvv"
                               "BB-r--BZ-.--r---"
                               "mmmm------------"
                               "--------cS-s----"
                               "------gg------mg";
static const char TWO_BYTE[] = "-----------r----"
                               "mm-------------m"
                               "--------mmm-m-mm"
                               "----------------"
                               "mmmmmmmmmmmmmmmm"
                               "-m--mmmmmmm-mmmm"
                               "--------------mm"
                               "--------------mm"
                               "JJJJJJJJJJJJJJJJ"
                               "mmmmmmmmmmmmmmmm"
                               "---m-------m---m"
                               "mm-m--mm--Bmmmmm"
                               "mm--------------"
                               "------m---------"
                               "---------------m"
                               "----------------";

/* Returns the field that extends the opcode. */
static uint8_t
skip_operand(rs_cursor_t *cursor)
{
    uint8_t modrm = rs_cursor_byte(cursor), mode = modrm >> 6, base = modrm & 7;

    if (mode != 3 && base == 4) base = rs_cursor_byte(cursor) & 7;
    if (mode == 1) rs_cursor_skip(cursor, 1);
    if (mode == 2 || (mode == 0 && base == 5)) rs_cursor_skip(cursor, 4);
    return modrm >> 3 & 7;
}

static rs_x86_instruction_t
relative(rs_x86_kind_t kind, rs_cursor_t *cursor, size_t size)
{
    uint64_t distance = (uint64_t)rs_cursor_signed(cursor, size);

    return (rs_x86_instruction_t){kind, 0, cursor->rest.address + distance};
}

static rs_x86_kind_t
read_group(uint8_t opcode, rs_cursor_t *cursor, size_t word)
{
    static const rs_x86_kind_t BY_EXTENSION[8] = {RS_X86_PLAIN, RS_X86_PLAIN,   RS_X86_CALL,  RS_X86_UNKNOWN,
                                                  RS_X86_LEAVE, RS_X86_UNKNOWN, RS_X86_PLAIN, RS_X86_UNKNOWN};
    uint8_t extension = skip_operand(cursor);

    if (opcode == 0xFF) return BY_EXTENSION[extension];
    if (extension <= 1) rs_cursor_skip(cursor, opcode == 0xF6 ? 1 : word); /* test */
    return RS_X86_PLAIN;
}

static rs_x86_instruction_t
read_operands(char form, uint8_t opcode, rs_cursor_t *cursor, size_t word, bool wide)
{
    if (strchr("mBZ", form)) skip_operand(cursor);
    switch (form) {
    case '-':
        return (rs_x86_instruction_t){RS_X86_UNKNOWN, 0, 0};
    case 'r':
        return (rs_x86_instruction_t){RS_X86_LEAVE, 0, 0};
    case 'g':
        return (rs_x86_instruction_t){read_group(opcode, cursor, word), 0, 0};
    case 'v':
        return (rs_x86_instruction_t){RS_X86_CONSTANT, 0, rs_cursor_unsigned(cursor, wide ? 8 : word)};
    case 'z':
    case 'Z':
        return (rs_x86_instruction_t){opcode == 0xC7 ? RS_X86_CONSTANT : RS_X86_PLAIN, 0,
                                      rs_cursor_unsigned(cursor, word)};
    case 'j':
    case 'J':
        return relative(RS_X86_BRANCH, cursor, form == 'j' ? 1 : 4);
    case 's':
    case 'S':
        return relative(RS_X86_JUMP, cursor, form == 's' ? 1 : 4);
    case 'c':
        return relative(RS_X86_CALL, cursor, 4);
    default:
        rs_cursor_skip(cursor, form == 'b' || form == 'B');
        return (rs_x86_instruction_t){RS_X86_PLAIN, 0, 0};
    }
}

rs_x86_instruction_t
rs_x86_decode(rs_region_t code)
{
    rs_cursor_t cursor = {code, false};
    bool narrow = false, wide = false;
    uint8_t opcode;

    if (cursor.rest.size > RS_X86_LONGEST) cursor.rest.size = RS_X86_LONGEST;
    while ((opcode = rs_cursor_byte(&cursor)) == 0x66 || opcode == 0xF0 || opcode == 0xF2 || opcode == 0xF3)
        narrow |= opcode == 0x66;
    if ((opcode & 0xF0) == 0x40) {
        wide = opcode & 8;
        opcode = rs_cursor_byte(&cursor);
    }

    char form = opcode == 0x0F ? TWO_BYTE[rs_cursor_byte(&cursor)] : ONE_BYTE[opcode];
    if (narrow && strchr("jJsSc", form)) form = '-'; /* processors differ on these */

    rs_x86_instruction_t instruction = read_operands(form, opcode, &cursor, narrow && !wide ? 2 : 4, wide);
    instruction.size = (uint8_t)(cursor.rest.address - code.address);
    return cursor.failed || !instruction.kind ? (rs_x86_instruction_t){0} : instruction;
}

bool
rs_x86_ends_with_indirect_call(rs_region_t code)
{
    for (size_t size = 2; size <= 7 && size <= code.size; size++) {
        const uint8_t *start = code.bytes + code.size - size;
        rs_x86_instruction_t instruction = rs_x86_decode((rs_region_t){start, size, 0});

        if (*start == 0xFF && instruction.kind == RS_X86_CALL && instruction.size == size) return true;
    }
    return false;
}

rs_x86_target_t
rs_x86_target(rs_region_t code)
{
    static const uint8_t END_BRANCH[] = {0xF3, 0x0F, 0x1E, 0xFA}, BOUND = 0xF2, LINKER_PADDING = 0x67;
    rs_cursor_t cursor = {code, false};
    rs_x86_target_t target = {0};

    if (code.size > sizeof(END_BRANCH) && !memcmp(code.bytes, END_BRANCH, sizeof(END_BRANCH)))
        rs_cursor_skip(&cursor, sizeof(END_BRANCH));

    uint8_t opcode = rs_cursor_byte(&cursor);
    if (opcode == BOUND || opcode == LINKER_PADDING) opcode = rs_cursor_byte(&cursor);
    if (opcode == 0xFF) {
        uint8_t operand = rs_cursor_byte(&cursor);
        target.is_slot = operand == 0x15 || operand == 0x25;
    }
    if (target.is_slot || opcode == 0xE8 || opcode == 0xE9) {
        int64_t distance = rs_cursor_signed(&cursor, 4);
        target.address = cursor.rest.address + (uint64_t)distance;
    } else if ((opcode & 0xFE) == 0x48 && (rs_cursor_byte(&cursor) & 0xF8) == 0xB8) {
        target.address = rs_cursor_unsigned(&cursor, 8);
    }
    return cursor.failed ? (rs_x86_target_t){0} : target;
}
