#include "core/gzip.h"

#include "core/crc32.h"

enum {
    MIN_MATCH = 4,
    MAX_MATCH = 258,
    MAX_DISTANCE = 32768,
    END_OF_BLOCK = 256,
    FIRST_LENGTH = 257,
    LONGEST_LENGTH = 285,
    SYMBOLS = 288,
    TABLE_SIZE = 1 << 15
};

typedef struct {
    uint8_t *next;
    uint64_t bits;
    unsigned bit_count;
    uint16_t codes[SYMBOLS];
    uint8_t widths[SYMBOLS];
} writer_t;

static void
put_bits(writer_t *writer, uint32_t bits, unsigned count)
{
    writer->bits |= (uint64_t)bits << writer->bit_count;
    for (writer->bit_count += count; writer->bit_count >= 8; writer->bit_count -= 8) {
        *writer->next++ = (uint8_t)writer->bits;
        writer->bits >>= 8;
    }
}

/* Huffman codes go high bit first, unlike all else. */
static uint16_t
reversed(unsigned code, unsigned width)
{
    unsigned result = 0;

    for (; width; width--, code >>= 1) result = result << 1 | (code & 1);
    return (uint16_t)result;
}

static void
make_fixed_codes(writer_t *writer)
{
    static const struct {
        unsigned end, width, first_code;
    } RANGES[] = {{144, 8, 0x30}, {256, 9, 0x190}, {280, 7, 0}, {SYMBOLS, 8, 0xC0}};
    unsigned symbol = 0;

    for (size_t i = 0; i < RS_LENGTH(RANGES); i++) {
        for (unsigned code = RANGES[i].first_code; symbol < RANGES[i].end; symbol++) {
            writer->codes[symbol] = reversed(code++, RANGES[i].width);
            writer->widths[symbol] = (uint8_t)RANGES[i].width;
        }
    }
}

static void
put_symbol(writer_t *writer, unsigned symbol)
{
    put_bits(writer, writer->codes[symbol], writer->widths[symbol]);
}

/* A length or distance is coded by its `kept` highest bits, and the others follow as they are. */
static unsigned
extra_bits(unsigned value, unsigned kept)
{
    return value >> kept ? 32 - (unsigned)__builtin_clz(value) - kept : 0;
}

static void
put_match(writer_t *writer, size_t match_length, size_t match_distance)
{
    unsigned length = (unsigned)match_length - 3, distance = (unsigned)match_distance - 1;
    unsigned extra = extra_bits(length, 3);

    if (match_length == MAX_MATCH) {
        put_symbol(writer, LONGEST_LENGTH);
    } else {
        put_symbol(writer, FIRST_LENGTH + 4 * extra + (length >> extra));
        put_bits(writer, length & ((1U << extra) - 1), extra);
    }
    extra = extra_bits(distance, 2);
    put_bits(writer, reversed(2 * extra + (distance >> extra), 5), 5);
    put_bits(writer, distance & ((1U << extra) - 1), extra);
}

static void
deflate(writer_t *writer, const uint8_t *bytes, size_t size, size_t *last_seen)
{
    put_bits(writer, 1, 1); /* the last block */
    put_bits(writer, 1, 2); /* fixed codes */
    for (size_t at = 0; at < size;) {
        size_t length = 0, earlier = at, most = size - at < MAX_MATCH ? size - at : MAX_MATCH;

        if (most >= MIN_MATCH) {
            uint32_t word;
            memcpy(&word, bytes + at, MIN_MATCH);
            size_t *slot = &last_seen[rs_hash(word) % TABLE_SIZE];

            earlier = *slot;
            *slot = at;
        }
        if (earlier < at && at - earlier <= MAX_DISTANCE) {
            while (length < most && bytes[earlier + length] == bytes[at + length]) length++;
        }
        if (length < MIN_MATCH) {
            put_symbol(writer, bytes[at++]);
        } else {
            put_match(writer, length, at - earlier);
            at += length;
        }
    }
    put_symbol(writer, END_OF_BLOCK);
    put_bits(writer, 0, (8 - writer->bit_count) % 8);
}

void
rs_gzip(rs_buffer_t *out, const uint8_t *bytes, size_t size)
{
    /* Deflated, with no name or time, on an unknown system. */
    static const uint8_t HEADER[] = {0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 255};

    rs_buffer_add(out, HEADER, sizeof(HEADER));

    /* No byte takes more than nine bits. */
    uint8_t *start = rs_buffer_room(out, size + size / 8 + 16);
    size_t *last_seen = calloc(TABLE_SIZE, sizeof(*last_seen));
    writer_t writer = {.next = start};

    if (start && last_seen) {
        make_fixed_codes(&writer);
        deflate(&writer, bytes, size, last_seen);
        put_bits(&writer, rs_crc32(bytes, size), 32);
        put_bits(&writer, (uint32_t)size, 32);
        out->size += (size_t)(writer.next - start);
    } else {
        out->failed = true;
    }
    free(last_seen);
}
