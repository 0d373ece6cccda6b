/* Reading little-endian numbers from bytes that may be anything. A read past the end gives 0, and is remembered. */
#ifndef RS_UTIL_CURSOR_H
#define RS_UTIL_CURSOR_H

#include "util/base.h"

/* Bytes, and the address that the first of them has in the program or file they come from. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    uint64_t address;
} rs_region_t;

typedef struct {
    rs_region_t rest;
    bool failed;
} rs_cursor_t;

static inline bool
rs_region_holds(rs_region_t region, uint64_t address, uint64_t size)
{
    return address - region.address <= region.size && size <= region.size - (address - region.address);
}

static inline void
rs_cursor_skip(rs_cursor_t *cursor, uint64_t size)
{
    cursor->failed |= size > cursor->rest.size;
    if (cursor->failed) size = cursor->rest.size;
    if (size) cursor->rest.bytes += size;
    cursor->rest.size -= size;
    cursor->rest.address += size;
}

static inline rs_cursor_t
rs_cursor_at(rs_region_t region, uint64_t address)
{
    rs_cursor_t cursor = {region, false};

    rs_cursor_skip(&cursor, address - region.address);
    return cursor;
}

/* A cursor over the next `size` bytes, which this one then skips. */
static inline rs_cursor_t
rs_cursor_split(rs_cursor_t *cursor, uint64_t size)
{
    rs_cursor_t part = *cursor;

    rs_cursor_skip(cursor, size);
    part.failed = cursor->failed;
    part.rest.size = part.failed ? 0 : size;
    return part;
}

/* Of at most 8 bytes. */
static inline uint64_t
rs_cursor_unsigned(rs_cursor_t *cursor, size_t size)
{
    rs_region_t number = rs_cursor_split(cursor, size).rest;
    uint64_t value = 0;

    for (size_t i = 0; i < number.size; i++) value |= (uint64_t)number.bytes[i] << (8 * i);
    return value;
}

static inline int64_t
rs_cursor_signed(rs_cursor_t *cursor, size_t size)
{
    uint64_t sign = (uint64_t)1 << (8 * size - 1);

    return (int64_t)((rs_cursor_unsigned(cursor, size) ^ sign) - sign);
}

static inline uint8_t
rs_cursor_byte(rs_cursor_t *cursor)
{
    return (uint8_t)rs_cursor_unsigned(cursor, 1);
}

static inline uint64_t
rs_cursor_leb128(rs_cursor_t *cursor, bool is_signed)
{
    uint64_t value = 0;

    for (int shift = 0; shift < 64; shift += 7) {
        uint8_t byte = rs_cursor_byte(cursor);

        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte & 0x80) continue;
        return is_signed && byte & 0x40 && shift + 7 < 64 ? value | UINT64_MAX << (shift + 7) : value;
    }
    cursor->failed = true;
    return 0;
}

/* NULL unless it ends before the bytes do. */
static inline const char *
rs_cursor_text(rs_cursor_t *cursor)
{
    const uint8_t *start = cursor->rest.bytes, *end = cursor->rest.size ? memchr(start, 0, cursor->rest.size) : NULL;

    rs_cursor_skip(cursor, end ? (uint64_t)(end - start) + 1 : UINT64_MAX);
    return cursor->failed ? NULL : (const char *)start;
}

#endif
