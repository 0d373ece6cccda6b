/* Any bytes as a profile's file, and as the document inside one: both are read to their end, or refused. */
#include "format/container.h"
#include "format/crc32.h"
#include "format/document.h"
#include "tables/stacks.h"
#include "util/utf8.h"

/* Any column that could be one of parents goes through the passes over stacks. */
static void
use_column(const int64_t *values, size_t count)
{
    int64_t *scratch = calloc(count * 3 + 1, sizeof(*scratch));
    size_t merged = count;

    for (size_t i = 0; i < count && merged; i++) merged = values[i] >= -1 && values[i] < (int64_t)i ? count : 0;
    if (merged) {
        rs_stacks_sum_up(values, count, scratch);
        rs_stacks_merge(values, values, &merged, scratch, scratch + count, scratch + 2 * count);
    }
    free(scratch);
}

static void
read_document(const uint8_t *bytes, size_t size)
{
    rs_doc_reader_t reader = {bytes, bytes + size};
    uint64_t foretold = rs_doc_size_when_read(reader), in_columns = 0;
    rs_buffer_t text = {0};
    bool whole = true;

    for (rs_doc_token_t token; whole && rs_doc_read(&reader, &token); text.size = 0) {
        if (token.tag == RS_DOC_TEXT) rs_utf8_add_scrubbed(&text, token.bytes, token.size);
        if (token.tag != RS_DOC_COLUMN && token.tag != RS_DOC_DELTA_COLUMN) continue;

        int64_t *values = malloc(token.size * sizeof(*values) + 1);
        in_columns += token.size * sizeof(*values);
        whole = rs_doc_read_column(&reader, &token, values);
        if (whole) use_column(values, token.size);
        free(values);
    }
    if (in_columns > foretold) abort();
    rs_buffer_free(&text);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    enum { CHECKSUM_AT = 12 };
    uint8_t *file = memcpy(malloc(size + !size), bytes, size);
    rs_buffer_t document = {0};

    /* A wrong checksum would stop nearly every input at the door. */
    uint32_t checksum = size > RS_HEADER_SIZE ? rs_crc32(file + RS_HEADER_SIZE, size - RS_HEADER_SIZE) : 0;
    for (int i = 0; i < 4 && size > RS_HEADER_SIZE; i++) file[CHECKSUM_AT + i] = (uint8_t)(checksum >> 8 * i);
    if (rs_container_unpack(&document, file, size, &(uint32_t){0}) == RS_CONTAINER_OK && document.size)
        read_document(document.bytes, document.size);
    read_document(file, size);
    rs_buffer_free(&document);
    free(file);
    return 0;
}
