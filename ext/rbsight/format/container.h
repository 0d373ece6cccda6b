/* The outside of a profile file: magic word, version, sizes and checksum around a compressed document. */
#ifndef RS_FORMAT_CONTAINER_H
#define RS_FORMAT_CONTAINER_H

#include "util/base.h"

#define RS_FORMAT_VERSION 1
#define RS_HEADER_SIZE 32
#define RS_MAX_DOCUMENT_SIZE ((uint64_t)1 << 30)
/* Once read, a profile may take the larger of these: so many bytes, or so many times the size of its file. */
#define RS_MAX_SIZE_WHEN_READ ((uint64_t)1 << 30)
#define RS_MAX_INFLATION 200

typedef enum {
    RS_CONTAINER_OK,
    RS_CONTAINER_FOREIGN,
    RS_CONTAINER_NEWER,
    RS_CONTAINER_TRUNCATED,
    RS_CONTAINER_DAMAGED,
    RS_CONTAINER_TOO_LARGE,
    RS_CONTAINER_INFLATES,
    RS_CONTAINER_NO_MEMORY
} rs_container_status_t;

rs_container_status_t rs_container_pack(rs_buffer_t *file, const uint8_t *document, size_t size);
/* Sets `version` as soon as it is known, for the caller's message. The caller frees `document` in every case. */
rs_container_status_t rs_container_unpack(rs_buffer_t *document, const uint8_t *file, size_t size, uint32_t *version);

#endif
