#include "format/lz4.h"

enum {
    MIN_MATCH = 4,
    MAX_DISTANCE = 65535,
    LAST_LITERALS = 5,     /* the format ends every block with this many literals */
    LAST_MATCH_START = 12, /* and starts no match this near to the end */
    NIBBLE_MAX = 15,
    TABLE_SIZE = 1 << 15
};

static uint8_t *
put_length(uint8_t *out, size_t length)
{
    if (length < NIBBLE_MAX) return out;
    for (length -= NIBBLE_MAX; length >= 255; length -= 255) *out++ = 255;
    *out++ = (uint8_t)length;
    return out;
}

static size_t
nibble(size_t length)
{
    return length < NIBBLE_MAX ? length : NIBBLE_MAX;
}

/* A `distance` of 0 makes the last sequence, which has no match. */
static uint8_t *
put_sequence(uint8_t *out, const uint8_t *literals, size_t literal_count, size_t distance, size_t extra_match)
{
    *out++ = (uint8_t)(nibble(literal_count) << 4 | nibble(extra_match));
    out = put_length(out, literal_count);
    if (literal_count) memcpy(out, literals, literal_count);
    out += literal_count;
    if (!distance) return out;
    *out++ = (uint8_t)distance;
    *out++ = (uint8_t)(distance >> 8);
    return put_length(out, extra_match);
}

void
rs_lz4_compress(rs_buffer_t *out, const uint8_t *bytes, size_t size)
{
    uint8_t *start = rs_buffer_room(out, size + size / 255 + 16), *next = start;
    size_t *last_seen = calloc(TABLE_SIZE, sizeof(*last_seen));
    size_t anchor = 0;

    if (!start || !last_seen) {
        out->failed = true;
        free(last_seen);
        return;
    }
    for (size_t at = 1; at + LAST_MATCH_START < size;) {
        uint32_t word;
        memcpy(&word, bytes + at, MIN_MATCH);
        size_t *slot = &last_seen[rs_hash(word) % TABLE_SIZE], earlier = *slot, length = MIN_MATCH;

        *slot = at;
        if (at - earlier > MAX_DISTANCE || memcmp(bytes + earlier, &word, MIN_MATCH) != 0) {
            at++;
            continue;
        }
        while (at + length < size - LAST_LITERALS && bytes[earlier + length] == bytes[at + length]) length++;
        next = put_sequence(next, bytes + anchor, at - anchor, at - earlier, length - MIN_MATCH);
        anchor = at += length;
    }
    next = put_sequence(next, bytes + anchor, size - anchor, 0, 0);
    out->size += (size_t)(next - start);
    free(last_seen);
}

static bool
take_length(const uint8_t **next, const uint8_t *end, size_t *length)
{
    for (bool more = *length == NIBBLE_MAX; more; (*next)++) {
        if (*next == end) return false;
        *length += **next;
        more = **next == 255;
    }
    return true;
}

bool
rs_lz4_expand(uint8_t *out, size_t out_size, const uint8_t *bytes, size_t size)
{
    const uint8_t *end = bytes + size;
    size_t filled = 0;

    while (bytes < end) {
        size_t literals = *bytes >> 4, length = *bytes & NIBBLE_MAX;

        bytes++;
        if (!take_length(&bytes, end, &literals)) return false;
        if (literals > (size_t)(end - bytes) || literals > out_size - filled) return false;
        if (literals) memcpy(out + filled, bytes, literals);
        bytes += literals;
        filled += literals;
        if (bytes == end) return filled == out_size;
        if (end - bytes < 2) return false;

        size_t distance = bytes[0] | (size_t)bytes[1] << 8;
        bytes += 2;
        if (!take_length(&bytes, end, &length)) return false;
        length += MIN_MATCH;
        if (!distance || distance > filled || length > out_size - filled) return false;
        for (; length; length--, filled++) out[filled] = out[filled - distance];
    }
    return false;
}
