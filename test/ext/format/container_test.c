#include "format/container.h"

#include "../check.h"

static uint8_t sample[1000];
static uint32_t version;

static rs_container_status_t
unpack(const void *file, size_t size, size_t document_size)
{
    rs_buffer_t document = {0};
    uint8_t *copy = exact_copy(file, size);
    rs_container_status_t status = rs_container_unpack(&document, copy, size, &version);

    if (status == RS_CONTAINER_OK) {
        CHECK(document.size == document_size && (!document_size || memcmp(document.bytes, sample, document_size) == 0));
    }
    rs_buffer_free(&document);
    free(copy);
    return status;
}

static void
test_document_of(size_t size)
{
    rs_buffer_t file = {0};

    CHECK(rs_container_pack(&file, sample, size) == RS_CONTAINER_OK && memcmp(file.bytes, "RBSIGHT", 8) == 0);
    CHECK(unpack(file.bytes, file.size, size) == RS_CONTAINER_OK && version == RS_FORMAT_VERSION);
    for (size_t cut = 0; cut < file.size; cut++) CHECK(unpack(file.bytes, cut, size) == RS_CONTAINER_TRUNCATED);
    for (size_t bit = 0; bit < file.size * 8; bit++) {
        file.bytes[bit / 8] ^= 1 << bit % 8;
        rs_container_status_t status = unpack(file.bytes, file.size, size);
        CHECK(status != RS_CONTAINER_OK);
        if (bit / 8 < 8) CHECK(status == RS_CONTAINER_FOREIGN);
        if (bit / 8 >= RS_HEADER_SIZE) CHECK(status == RS_CONTAINER_DAMAGED);
        file.bytes[bit / 8] ^= 1 << bit % 8;
    }
    file.bytes[8]++;
    CHECK(unpack(file.bytes, file.size, size) == RS_CONTAINER_NEWER && version == RS_FORMAT_VERSION + 1);
    rs_buffer_free(&file);
}

int
main(void)
{
    rs_buffer_t file = {0};

    random_fill(sample, sizeof(sample), 3);
    test_document_of(1);
    test_document_of(sizeof(sample));
    CHECK(rs_container_pack(&file, sample, RS_MAX_DOCUMENT_SIZE + 1) == RS_CONTAINER_TOO_LARGE);
    rs_buffer_free(&file);
    return 0;
}
