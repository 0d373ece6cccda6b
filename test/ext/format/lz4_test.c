#include "format/lz4.h"

#include "../check.h"

static uint8_t sample[200000];

/* Expands between buffers of exact size, and compares with `expected` unless that is NULL. */
static bool
expands(const void *packed, size_t packed_size, const void *expected, size_t size)
{
    uint8_t *input = exact_copy(packed, packed_size), *output = malloc(size ? size : 1);

    CHECK(output);
    bool expanded = rs_lz4_expand(output, size, input, packed_size);
    if (expanded && expected) CHECK(memcmp(output, expected, size) == 0);
    free(input);
    free(output);
    return expanded;
}

static size_t
round_trip(size_t size)
{
    rs_buffer_t packed = {0};
    uint8_t *input = exact_copy(sample, size);

    rs_lz4_compress(&packed, input, size);
    free(input);
    CHECK(!packed.failed && size <= packed.size * RS_LZ4_MAX_RATIO);
    CHECK(expands(packed.bytes, packed.size, sample, size));
    CHECK(!expands(packed.bytes, packed.size, NULL, size + 1));
    if (size) CHECK(!expands(packed.bytes, packed.size, NULL, size - 1));
    if (size) CHECK(!expands(packed.bytes, random_below(packed.size), NULL, size));
    for (int i = 0; i < 8 && packed.size; i++) {
        packed.bytes[random_below(packed.size)] = (uint8_t)random_bits();
        expands(packed.bytes, packed.size, NULL, size);
    }

    size_t packed_size = packed.size;
    rs_buffer_free(&packed);
    return packed_size;
}

/* Two literals, six bytes copied from two back, then five literals. */
static void
test_a_block_written_from_the_format_description(void)
{
    uint8_t block[] = {0x22, 'a', 'b', 2, 0, 0x50, 'v', 'w', 'x', 'y', 'z'};

    CHECK(expands(block, sizeof(block), "ababababvwxyz", 13));
    block[3] = 3; /* before the start */
    CHECK(!expands(block, sizeof(block), NULL, 13));
    block[3] = 0;
    CHECK(!expands(block, sizeof(block), NULL, 13));
}

int
main(void)
{
    static const size_t ALPHABETS[] = {1, 2, 16, 256};

    test_a_block_written_from_the_format_description();
    for (size_t i = 0; i < RS_LENGTH(ALPHABETS); i++) {
        random_fill(sample, sizeof(sample), ALPHABETS[i]);
        for (size_t size = 0; size < 600; size++) round_trip(size);
        CHECK(round_trip(sizeof(sample)) < (ALPHABETS[i] == 1 ? 1000 : sizeof(sample) + 1000));
    }
    /* Repeats on either side of the farthest distance that a match can have. */
    for (size_t distance = 65534; distance <= 65537; distance++) {
        memset(sample, 0, sizeof(sample));
        random_fill(sample, 100, 256);
        memcpy(sample + distance, sample, 100);
        round_trip(distance + 200);
    }
    return 0;
}
