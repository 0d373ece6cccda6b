#include "tables/row_format.h"

enum { LONGEST_NUMBER = 20 };

static size_t
encode_varint(uint8_t *bytes, uint64_t value)
{
    size_t size = 0;

    for (; value > 0x7F; value >>= 7) bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    return size;
}

static void
add_decimal(rs_buffer_t *out, int64_t value)
{
    uint8_t digits[LONGEST_NUMBER];
    size_t at = sizeof(digits);
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

    do {
        digits[--at] = (uint8_t)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (value < 0) digits[--at] = '-';
    rs_buffer_add(out, digits + at, sizeof(digits) - at);
}

RS_INLINE bool
has_text(const rs_field_t *field, int64_t id)
{
    return (uint64_t)id < field->text_count && (uint64_t)field->starts[id] <= (uint64_t)field->starts[id + 1] &&
           (uint64_t)field->starts[id + 1] <= field->size;
}

RS_INLINE size_t
text_size(const rs_field_t *field, int64_t id)
{
    return (size_t)(field->starts[id + 1] - field->starts[id]);
}

static bool
add_stack(rs_buffer_t *out, const rs_field_t *field, int64_t stack)
{
    size_t size = 0, done = 0;

    if ((uint64_t)stack >= field->stack_count) return false;
    for (int64_t at = stack; at >= 0; at = field->parents[at]) {
        if (field->parents[at] >= at || !has_text(field, field->keys[at])) return false;
        size += text_size(field, field->keys[at]);
    }
    if (size < field->span) return false;

    uint8_t *room = rs_buffer_room(out, size + 1);
    if (!room) return true;
    for (int64_t at = stack; at >= 0; at = field->parents[at]) {
        size_t part = text_size(field, field->keys[at]);
        size_t place = field->kind == RS_FIELD_LEAF_FIRST ? done : size - done - part;

        memcpy(room + place, field->bytes + field->starts[field->keys[at]], part);
        done += part;
    }
    out->size += size - field->span;
    return true;
}

static void
insert_size(rs_buffer_t *out, size_t start)
{
    uint8_t prefix[LONGEST_NUMBER];
    size_t size = out->size - start, prefix_size = encode_varint(prefix, size);

    if (!rs_buffer_room(out, prefix_size)) return;
    memmove(out->bytes + start + prefix_size, out->bytes + start, size);
    memcpy(out->bytes + start, prefix, prefix_size);
    out->size += prefix_size;
}

/* NOLINTBEGIN(misc-no-recursion): as deep as our own templates */
bool
rs_format_row(rs_buffer_t *out, const rs_field_t *fields, size_t field_count, size_t row)
{
    for (size_t i = 0; i < field_count; i++) {
        const rs_field_t *field = &fields[i];
        int64_t value = field->values ? field->values[row] : 0;
        size_t start = out->size;
        uint8_t number[LONGEST_NUMBER];

        switch (field->kind) {
        case RS_FIELD_LITERAL:
            rs_buffer_add(out, field->bytes, field->size);
            break;
        case RS_FIELD_DECIMAL:
            if (value < 0 && field->size) {
                rs_buffer_add(out, field->bytes, field->size);
            } else {
                add_decimal(out, value);
            }
            break;
        case RS_FIELD_VARINT:
            rs_buffer_add(out, number, encode_varint(number, (uint64_t)value));
            break;
        case RS_FIELD_TEXT:
            if (!has_text(field, value)) return false;
            rs_buffer_add(out, field->bytes + field->starts[value], text_size(field, value));
            break;
        case RS_FIELD_ROOT_FIRST:
        case RS_FIELD_LEAF_FIRST:
            if (!add_stack(out, field, value)) return false;
            break;
        case RS_FIELD_SIZED:
            if (field->span >= field_count - i || !rs_format_row(out, field + 1, field->span, row)) return false;
            insert_size(out, start);
            i += field->span;
            break;
        }
    }
    return true;
}
/* NOLINTEND(misc-no-recursion) */
