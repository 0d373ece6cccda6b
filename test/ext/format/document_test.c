#include "format/document.h"

#include "../check.h"

enum { LONGEST = 9000 };

static int64_t written[LONGEST], read_back[LONGEST];

static bool
is_well_formed(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = exact_copy(bytes, size);
    rs_doc_reader_t reader = {copy, copy + size};
    rs_doc_token_t token;
    bool good = true;

    while (good && reader.next < reader.end) {
        good = rs_doc_read(&reader, &token);
        if (good && token.tag >= RS_DOC_COLUMN) good = rs_doc_read_column(&reader, &token, read_back);
    }
    CHECK(reader.next <= reader.end);
    free(copy);
    return good;
}

static void
test_the_bytes_of_a_map(void)
{
    static const uint8_t EXPECTED[] = {7, 5, 1, 'n', 4, 0xD7, 4, 5, 1, 't', 5, 2, 'h', 'i', 5, 1, 'f', 3, 0};
    rs_buffer_t doc = {0};

    rs_doc_tag(&doc, RS_DOC_MAP);
    rs_doc_put_integer(&doc, "n", -300);
    rs_doc_put_text(&doc, "t", "hi");
    rs_doc_put_flag(&doc, "f", true);
    rs_doc_tag(&doc, RS_DOC_END);
    CHECK(doc.size == sizeof(EXPECTED) && memcmp(doc.bytes, EXPECTED, doc.size) == 0);
    CHECK(is_well_formed(doc.bytes, doc.size));
    rs_buffer_free(&doc);
}

static void
test_integer(int64_t value)
{
    rs_buffer_t doc = {0};
    rs_doc_token_t token;

    rs_doc_integer(&doc, value);
    rs_doc_reader_t reader = {doc.bytes, doc.bytes + doc.size};
    CHECK(rs_doc_read(&reader, &token) && token.tag == RS_DOC_INTEGER && token.integer == value);
    CHECK(!rs_doc_read(&reader, &token) && !is_well_formed(doc.bytes, doc.size - 1));
    rs_buffer_free(&doc);
}

static rs_doc_tag_t
round_trip_column(size_t count)
{
    rs_buffer_t doc = {0};
    rs_doc_token_t token;

    rs_doc_column(&doc, written, count);
    rs_doc_reader_t reader = {doc.bytes, doc.bytes + doc.size};
    CHECK(rs_doc_read(&reader, &token) && token.size == count && rs_doc_read_column(&reader, &token, read_back));
    CHECK(reader.next == reader.end && memcmp(written, read_back, count * sizeof(*written)) == 0);
    CHECK(!is_well_formed(doc.bytes, doc.size - 1));
    rs_buffer_free(&doc);
    return token.tag;
}

static void
test_columns(void)
{
    static const size_t COUNTS[] = {0, 1, 2, 4095, 4096, 4097, LONGEST};

    for (size_t i = 0; i < LONGEST; i++) written[i] = (int64_t)(random_bits() << random_below(64));
    for (size_t i = 0; i < RS_LENGTH(COUNTS); i++) round_trip_column(COUNTS[i]);
    for (size_t i = 0; i < LONGEST; i++) written[i] = (int64_t)((uint64_t)INT64_MAX - 5000 + i); /* wraps around */
    CHECK(round_trip_column(LONGEST) == RS_DOC_DELTA_COLUMN);
}

static void
test_noise_is_read_within_bounds(void)
{
    for (int round = 0; round < 50000; round++) {
        uint8_t noise[24];
        size_t size = random_below(sizeof(noise));

        for (size_t i = 0; i < size; i++) noise[i] = (uint8_t)random_below(random_below(3) ? 10 : 256);
        is_well_formed(noise, size);
    }
    CHECK(!is_well_formed((const uint8_t[]){RS_DOC_DELTA_COLUMN + 1}, 1));
    CHECK(!is_well_formed((const uint8_t[]){RS_DOC_TEXT, 2, 'a'}, 3));
}

int
main(void)
{
    test_the_bytes_of_a_map();
    for (int shift = 0; shift < 64; shift++) {
        test_integer(INT64_MAX >> shift);
        test_integer(-(INT64_MAX >> shift) - 1);
    }
    test_columns();
    test_noise_is_read_within_bounds();
    return 0;
}
