#include "format/container.h"

#include "format/crc32.h"
#include "format/document.h"
#include "format/lz4.h"

static const uint8_t MAGIC[8] = {'R', 'B', 'S', 'I', 'G', 'H', 'T', 0};

enum { VERSION_AT = 8, CHECKSUM_AT = 12, DOCUMENT_SIZE_AT = 16, PACKED_SIZE_AT = 24 };

static void
put_little_endian(uint8_t *at, uint64_t value, int size)
{
    for (int i = 0; i < size; i++) at[i] = (uint8_t)(value >> 8 * i);
}

static uint64_t
little_endian(const uint8_t *at, int size)
{
    uint64_t value = 0;

    while (size--) value = value << 8 | at[size];
    return value;
}

rs_container_status_t
rs_container_pack(rs_buffer_t *file, const uint8_t *document, size_t size)
{
    const uint8_t blank[RS_HEADER_SIZE] = {0};

    if (size > RS_MAX_DOCUMENT_SIZE) return RS_CONTAINER_TOO_LARGE;
    rs_buffer_add(file, blank, RS_HEADER_SIZE);
    rs_lz4_compress(file, document, size);
    if (file->failed) return RS_CONTAINER_NO_MEMORY;

    size_t packed_size = file->size - RS_HEADER_SIZE;
    memcpy(file->bytes, MAGIC, sizeof(MAGIC));
    put_little_endian(file->bytes + VERSION_AT, RS_FORMAT_VERSION, 4);
    put_little_endian(file->bytes + CHECKSUM_AT, rs_crc32(file->bytes + RS_HEADER_SIZE, packed_size), 4);
    put_little_endian(file->bytes + DOCUMENT_SIZE_AT, size, 8);
    put_little_endian(file->bytes + PACKED_SIZE_AT, packed_size, 8);
    return RS_CONTAINER_OK;
}

rs_container_status_t
rs_container_unpack(rs_buffer_t *document, const uint8_t *file, size_t size, uint32_t *version)
{
    if (size && memcmp(file, MAGIC, size < sizeof(MAGIC) ? size : sizeof(MAGIC)) != 0) return RS_CONTAINER_FOREIGN;
    if (size < CHECKSUM_AT) return RS_CONTAINER_TRUNCATED;
    *version = (uint32_t)little_endian(file + VERSION_AT, 4);
    if (*version > RS_FORMAT_VERSION) return RS_CONTAINER_NEWER;
    if (size < RS_HEADER_SIZE) return RS_CONTAINER_TRUNCATED;

    uint64_t document_size = little_endian(file + DOCUMENT_SIZE_AT, 8);
    uint64_t packed_size = little_endian(file + PACKED_SIZE_AT, 8);
    const uint8_t *packed = file + RS_HEADER_SIZE;
    if (packed_size > size - RS_HEADER_SIZE) return RS_CONTAINER_TRUNCATED;
    if (document_size > RS_MAX_DOCUMENT_SIZE) return RS_CONTAINER_TOO_LARGE;
    if (!*version || packed_size < size - RS_HEADER_SIZE || document_size > packed_size * RS_LZ4_MAX_RATIO ||
        rs_crc32(packed, packed_size) != little_endian(file + CHECKSUM_AT, 4)) {
        return RS_CONTAINER_DAMAGED;
    }

    uint8_t *room = rs_buffer_room(document, document_size);
    if (!room) return RS_CONTAINER_NO_MEMORY;
    if (!rs_lz4_expand(room, document_size, packed, packed_size)) return RS_CONTAINER_DAMAGED;
    document->size += document_size;

    uint64_t size_when_read = rs_doc_size_when_read((rs_doc_reader_t){room, room + document_size});
    bool inflates = size_when_read > RS_MAX_SIZE_WHEN_READ && size_when_read / RS_MAX_INFLATION > size;
    return inflates ? RS_CONTAINER_INFLATES : RS_CONTAINER_OK;
}
