/* The formats are those of the Linux Standard Base ("Exception Frames") and of DWARF 4, section 6.4. */
#include "unwind/eh_frame.h"

const uint8_t RS_PRESERVED[RS_PRESERVED_COUNT] = {RS_RBX, RS_RBP, RS_R12, RS_R13, RS_R14, RS_R15, RS_RIP};

enum { PC_RELATIVE = 0x10, DATA_RELATIVE = 0x30, SIGNED_4 = 0x0B, MAX_REMEMBERED = 8 };

enum {
    CFA_NOP,
    CFA_SET_LOC,
    CFA_ADVANCE_LOC1,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_DEF_CFA_SF,
    CFA_DEF_CFA_OFFSET_SF,
    CFA_VAL_OFFSET,
    CFA_GNU_ARGS_SIZE = 0x2E,
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xC0
};

enum { OP_DEREF = 0x06, OP_PLUS_UCONST = 0x23, OP_LIT0 = 0x30, OP_BREG0 = 0x70 };

/* What the functions of one compilation share. */
typedef struct {
    uint64_t code_alignment, data_alignment;
    uint8_t address_encoding;
    bool has_augmentation, is_signal_frame;
    rs_cursor_t program;
} common_t;

typedef struct {
    const common_t *common;
    uint64_t location, wanted;
    rs_unwind_rule_t rule, initial, remembered[MAX_REMEMBERED];
    int depth;
} machine_t;

static uint64_t
uleb(rs_cursor_t *cursor)
{
    return rs_cursor_leb128(cursor, false);
}

static uint64_t
sleb(rs_cursor_t *cursor)
{
    return rs_cursor_leb128(cursor, true);
}

static uint64_t
read_pointer(rs_cursor_t *cursor, uint8_t encoding)
{
    static const uint8_t SIZES[8] = {8, 0, 2, 4, 8};
    uint64_t base = (encoding & 0x70) == PC_RELATIVE ? cursor->rest.address : 0;
    size_t size = SIZES[encoding & 7];
    bool is_signed = encoding & 8;

    cursor->failed |= (encoding & 0x70) > PC_RELATIVE || (encoding & 7) > 4;
    if (!size) return base + rs_cursor_leb128(cursor, is_signed);
    return base + (is_signed ? (uint64_t)rs_cursor_signed(cursor, size) : rs_cursor_unsigned(cursor, size));
}

static rs_cursor_t
entry_at(rs_region_t frames, uint64_t address)
{
    rs_cursor_t cursor = rs_cursor_at(frames, address);

    return rs_cursor_split(&cursor, rs_cursor_unsigned(&cursor, 4));
}

static bool
read_common(rs_cursor_t entry, common_t *common)
{
    bool is_common = rs_cursor_unsigned(&entry, 4) == 0;
    uint8_t version = rs_cursor_byte(&entry);
    const char *augmentation = rs_cursor_text(&entry);

    if (!is_common || (version != 1 && version != 3) || !augmentation) return false;
    *common = (common_t){.has_augmentation = *augmentation == 'z'};
    common->code_alignment = uleb(&entry);
    common->data_alignment = sleb(&entry);
    if (uleb(&entry) != RS_RIP || (*augmentation && !common->has_augmentation)) return false;

    rs_cursor_t data = rs_cursor_split(&entry, common->has_augmentation ? uleb(&entry) : 0);
    for (const char *letter = augmentation; *letter; letter++) {
        if (*letter == 'R') common->address_encoding = rs_cursor_byte(&data);
        if (*letter == 'L') rs_cursor_byte(&data);
        if (*letter == 'P') read_pointer(&data, rs_cursor_byte(&data));
        if (*letter == 'S') common->is_signal_frame = true;
    }
    common->program = entry;
    return !entry.failed && !data.failed;
}

static rs_location_t
location(rs_location_kind_t kind, uint64_t base, uint64_t offset)
{
    bool fits = base <= RS_FRAME_ADDRESS && offset + INT32_MAX < UINT32_MAX;

    return fits ? (rs_location_t){kind, (uint8_t)base, (int32_t)offset} : (rs_location_t){RS_LOST, 0, 0};
}

static void
set_saved(machine_t *machine, uint64_t number, rs_location_t where)
{
    for (int i = 0; i < RS_PRESERVED_COUNT; i++) {
        if (RS_PRESERVED[i] == number) machine->rule.saved[i] = where;
    }
}

static void
restore_saved(machine_t *machine, uint64_t number)
{
    for (int i = 0; i < RS_PRESERVED_COUNT; i++) {
        if (RS_PRESERVED[i] == number) machine->rule.saved[i] = machine->initial.saved[i];
    }
}

/* The start of an expression: a register plus an offset. */
static rs_location_t
read_register_offset(rs_cursor_t *expression, rs_location_kind_t kind)
{
    uint8_t number = (uint8_t)(rs_cursor_byte(expression) - OP_BREG0);
    uint64_t offset = sleb(expression);

    return location(number < RS_REGISTER_COUNT && !expression->failed ? kind : RS_LOST, number, offset);
}

/* Expressions come in few forms. Realigned stacks, signal frames and hand-written code load the frame address from
 * the stack. A linker's stubs push a word some way into each 16 bytes. */
static void
define_by_expression(machine_t *machine, rs_cursor_t expression)
{
    static const uint8_t STUB_START[] = {0x80, 0x00, 0x3F, 0x1A}, STUB_END[] = {0x2A, 0x33, 0x24, 0x22};
    rs_location_t *address = &machine->rule.frame_address;

    *address = read_register_offset(&expression, RS_IS_VALUE);
    machine->rule.frame_address_addend = 0;
    if (address->kind == RS_LOST || !expression.rest.size) return;

    const uint8_t *rest = expression.rest.bytes;
    if (expression.rest.size == 9 && !memcmp(rest, STUB_START, 4) && !memcmp(rest + 5, STUB_END, 4)) {
        bool pushed = (int)(machine->wanted & 15) >= rest[4] - OP_LIT0;
        *address = location(RS_IS_VALUE, address->base, (uint64_t)address->offset + (pushed ? 8 : 0));
        return;
    }

    bool understood = rs_cursor_byte(&expression) == OP_DEREF;
    if (expression.rest.size) {
        understood &= rs_cursor_byte(&expression) == OP_PLUS_UCONST;
        machine->rule.frame_address_addend = (int32_t)uleb(&expression);
    }
    address->kind = understood && !expression.failed && !expression.rest.size ? RS_IN_MEMORY : RS_LOST;
}

static void
define_frame_address(machine_t *machine, uint64_t number, uint64_t offset)
{
    machine->rule.frame_address = location(number < RS_REGISTER_COUNT ? RS_IS_VALUE : RS_LOST, number, offset);
    machine->rule.frame_address_addend = 0;
}

static bool
define_register(machine_t *machine, uint8_t operation, uint64_t number, rs_cursor_t *program)
{
    uint64_t scale = machine->common->data_alignment;

    switch (operation) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
    case CFA_VAL_OFFSET:
        set_saved(machine, number,
                  location(operation == CFA_VAL_OFFSET ? RS_IS_VALUE : RS_IN_MEMORY, RS_FRAME_ADDRESS,
                           rs_cursor_leb128(program, operation == CFA_OFFSET_EXTENDED_SF) * scale));
        return true;
    case CFA_RESTORE_EXTENDED:
        restore_saved(machine, number);
        return true;
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
        set_saved(machine, number, location(operation == CFA_UNDEFINED ? RS_LOST : RS_KEPT, 0, 0));
        return true;
    case CFA_REGISTER:
        set_saved(machine, number, location(RS_IS_VALUE, uleb(program), 0));
        return true;
    case CFA_EXPRESSION: {
        rs_cursor_t expression = rs_cursor_split(program, uleb(program));
        rs_location_t where = read_register_offset(&expression, RS_IN_MEMORY);

        set_saved(machine, number, where);
        return (where.kind != RS_LOST && !expression.rest.size) ||
               !memchr(RS_PRESERVED, (int)number, RS_PRESERVED_COUNT);
    }
    case CFA_DEF_CFA:
        define_frame_address(machine, number, uleb(program));
        return true;
    case CFA_DEF_CFA_SF:
        define_frame_address(machine, number, sleb(program) * scale);
        return true;
    case CFA_DEF_CFA_REGISTER:
        define_frame_address(machine, number, (uint64_t)machine->rule.frame_address.offset);
        return true;
    default:
        return false;
    }
}

static bool
step(machine_t *machine, rs_cursor_t *program)
{
    uint8_t byte = rs_cursor_byte(program), operation = byte & 0xC0 ? byte & 0xC0 : byte, operand = byte & 0x3F;
    const common_t *common = machine->common;

    switch (operation) {
    case CFA_NOP:
        return true;
    case CFA_ADVANCE_LOC:
        machine->location += operand * common->code_alignment;
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        machine->location += rs_cursor_unsigned(program, 1U << (operation - CFA_ADVANCE_LOC1)) * common->code_alignment;
        return true;
    case CFA_SET_LOC:
        machine->location = read_pointer(program, common->address_encoding);
        return true;
    case CFA_OFFSET:
        return define_register(machine, CFA_OFFSET_EXTENDED, operand, program);
    case CFA_RESTORE:
        return define_register(machine, CFA_RESTORE_EXTENDED, operand, program);
    case CFA_REMEMBER_STATE:
        if (machine->depth == MAX_REMEMBERED) return false;
        machine->remembered[machine->depth++] = machine->rule;
        return true;
    case CFA_RESTORE_STATE:
        if (!machine->depth) return false;
        machine->rule = machine->remembered[--machine->depth];
        return true;
    case CFA_DEF_CFA_OFFSET:
        define_frame_address(machine, machine->rule.frame_address.base, uleb(program));
        return true;
    case CFA_DEF_CFA_OFFSET_SF:
        define_frame_address(machine, machine->rule.frame_address.base, sleb(program) * common->data_alignment);
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        define_by_expression(machine, rs_cursor_split(program, uleb(program)));
        return true;
    case CFA_GNU_ARGS_SIZE:
        uleb(program);
        return true;
    default:
        return define_register(machine, operation, uleb(program), program);
    }
}

static bool
run(machine_t *machine, rs_cursor_t program)
{
    while (program.rest.size && machine->location <= machine->wanted) {
        if (!step(machine, &program)) return false;
    }
    return !program.failed;
}

/* Leaves the cursor at the number of entries. */
static uint64_t
read_index_head(rs_cursor_t *index, uint8_t *count_encoding)
{
    uint8_t version = rs_cursor_byte(index), frames_encoding = rs_cursor_byte(index);

    *count_encoding = rs_cursor_byte(index);
    index->failed |= rs_cursor_byte(index) != (DATA_RELATIVE | SIGNED_4) || version != 1;
    return read_pointer(index, frames_encoding);
}

uint64_t
rs_eh_frame_address(rs_region_t index)
{
    rs_cursor_t cursor = {index, false};
    uint8_t count_encoding;
    uint64_t address = read_index_head(&cursor, &count_encoding);

    return cursor.failed ? 0 : address;
}

/* The entry of the last function that starts at or before the address. */
static rs_cursor_t
search(const rs_eh_frame_t *tables, uint64_t address)
{
    enum { PAIR_SIZE = 8 };
    rs_cursor_t pairs = {tables->index, false};
    uint64_t base = tables->index.address, found = 0;
    uint8_t count_encoding;

    read_index_head(&pairs, &count_encoding);

    uint64_t low = 0, high = read_pointer(&pairs, count_encoding);
    if (pairs.failed || high > pairs.rest.size / PAIR_SIZE) high = 0;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        rs_cursor_t pair = rs_cursor_at(pairs.rest, pairs.rest.address + middle * PAIR_SIZE);

        if (base + (uint64_t)rs_cursor_signed(&pair, 4) <= address) {
            found = base + (uint64_t)rs_cursor_signed(&pair, 4);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low ? entry_at(tables->frames, found) : (rs_cursor_t){.failed = true};
}

bool
rs_eh_frame_find(const rs_eh_frame_t *tables, uint64_t address, rs_unwind_rule_t *rule)
{
    rs_cursor_t entry = search(tables, address);
    uint64_t common_address = entry.rest.address;
    common_t common;

    *rule = (rs_unwind_rule_t){0};
    common_address -= rs_cursor_unsigned(&entry, 4);
    if (entry.failed || !read_common(entry_at(tables->frames, common_address), &common)) return false;

    uint64_t start = read_pointer(&entry, common.address_encoding);
    uint64_t size = read_pointer(&entry, common.address_encoding & 0x0F);
    if (common.has_augmentation) rs_cursor_skip(&entry, uleb(&entry));
    if (entry.failed || address - start >= size || size > UINT32_MAX) return false;

    machine_t machine = {.common = &common, .location = start, .wanted = address};
    bool understood = run(&machine, common.program);
    machine.initial = machine.rule;
    understood = understood && run(&machine, entry);
    *rule = machine.rule;
    rule->function_start = start;
    rule->function_size = (uint32_t)size;
    rule->is_signal_frame = common.is_signal_frame;
    return understood && rule->frame_address.kind >= RS_IS_VALUE;
}
