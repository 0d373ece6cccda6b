#include "util/utf8.h"

#include "../check.h"

static size_t
encode(uint32_t code, uint8_t *out)
{
    static const uint8_t LEADS[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t size = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    for (size_t i = size - 1; i > 0; i--, code >>= 6) out[i] = 0x80 | (code & 0x3F);
    out[0] = LEADS[size] | code;
    return size;
}

static bool
scrubs_to(const void *bytes, size_t size, const void *expected, size_t expected_size)
{
    rs_buffer_t out = {0};
    uint8_t *copy = exact_copy(bytes, size);

    rs_utf8_add_scrubbed(&out, copy, size);
    bool same = out.size == expected_size && (!out.size || memcmp(out.bytes, expected, out.size) == 0);
    rs_buffer_free(&out);
    free(copy);
    return same;
}

static bool
is_escaped(const uint8_t *bytes, size_t size)
{
    char expected[17] = "";

    for (size_t i = 0; i < size; i++) (void)snprintf(expected + 4 * i, 5, "\\x%02X", bytes[i]);
    return scrubs_to(bytes, size, expected, 4 * size);
}

static void
test_code_points(void)
{
    for (uint32_t code = 1; code < 0x120000; code += code < 0x10100 ? 1 : 255) {
        uint8_t bytes[4];
        size_t size = encode(code, bytes);
        bool valid = code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);

        CHECK(valid ? scrubs_to(bytes, size, bytes, size) : is_escaped(bytes, size));
        CHECK(is_escaped(bytes, size - 1));
        CHECK(rs_utf8_is_ascii(bytes, size) == (code < 0x80));
    }
}

int
main(void)
{
    static const char *const CASES[][2] = {
        {"\xC0\xAF", "\\xC0\\xAF"},
        {"\xE0\x9F\xBF", "\\xE0\\x9F\\xBF"},
        {"\xF0\x8F\xBF\xBF", "\\xF0\\x8F\\xBF\\xBF"},
        {"\xF4\x8F\xBF\xBF", "\xF4\x8F\xBF\xBF"},
        {"\xF4\x90\x80\x80", "\\xF4\\x90\\x80\\x80"},
        {"x\xFFy\xE2\x82\xC3\xA9", "x\\xFFy\\xE2\\x82\xC3\xA9"},
    };

    test_code_points();
    for (size_t i = 0; i < RS_LENGTH(CASES); i++) {
        CHECK(scrubs_to(CASES[i][0], strlen(CASES[i][0]), CASES[i][1], strlen(CASES[i][1])));
    }
    return 0;
}
