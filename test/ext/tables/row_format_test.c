#include "tables/row_format.h"

#include "../check.h"
#include "format/crc32.h"

static const int64_t STARTS[] = {0, 2, 5}, PARENTS[] = {-1, 0, 1}, KEYS[] = {0, 1, 1};

static rs_field_t
field_of(rs_field_kind_t kind, const int64_t *value, size_t span)
{
    return (rs_field_t){kind, value, (const uint8_t *)"a;bc;", 5, STARTS, 2, PARENTS, KEYS, 3, span};
}

/* NULL expects a refusal. */
static void
check_row(const rs_field_t *fields, size_t count, const char *expected)
{
    rs_buffer_t out = {0};

    CHECK(rs_format_row(&out, fields, count, 0) == (expected != NULL));
    if (expected) CHECK(out.size == strlen(expected) && memcmp(out.bytes, expected, out.size) == 0);
    rs_buffer_free(&out);
}

static void
check_field(rs_field_kind_t kind, int64_t value, size_t span, const char *expected)
{
    rs_field_t field = field_of(kind, &value, span);

    check_row(&field, 1, expected);
}

int
main(void)
{
    const int64_t least = INT64_MIN, stack = 1;
    const rs_field_t sized[] = {field_of(RS_FIELD_SIZED, NULL, 1), field_of(RS_FIELD_LEAF_FIRST, &stack, 0),
                                field_of(RS_FIELD_LITERAL, NULL, 0)};

    check_row(&(rs_field_t){.kind = RS_FIELD_DECIMAL, .values = &least}, 1, "-9223372036854775808");
    check_field(RS_FIELD_DECIMAL, 0, 0, "0");
    check_field(RS_FIELD_DECIMAL, -1, 0, "a;bc;");
    check_field(RS_FIELD_VARINT, 300, 0, "\xAC\x02");
    check_field(RS_FIELD_VARINT, -1, 0, "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01");
    check_field(RS_FIELD_TEXT, 1, 0, "bc;");
    check_field(RS_FIELD_ROOT_FIRST, 2, 1, "a;bc;bc");
    check_field(RS_FIELD_LEAF_FIRST, 2, 0, "bc;bc;a;");
    check_row(sized, 3, "\005bc;a;a;bc;");

    check_field(RS_FIELD_TEXT, 2, 0, NULL);
    check_field(RS_FIELD_TEXT, -1, 0, NULL);
    check_field(RS_FIELD_ROOT_FIRST, 3, 0, NULL);
    check_field(RS_FIELD_ROOT_FIRST, 0, 3, NULL);
    check_row(sized, 1, NULL);

    CHECK(rs_crc32((const uint8_t *)"123456789", 9) == 0xCBF43926U);
    return 0;
}
