#include "format/huffman.h"

enum { NODES = 2 * RS_HUFFMAN_SYMBOLS };

/* Of the nodes that are in use and have no parent yet; RS_NONE if there is none. */
static uint32_t
lightest(const uint32_t *weights, const uint32_t *parents, uint32_t count)
{
    uint32_t best = RS_NONE;

    for (uint32_t node = 0; node < count; node++) {
        if (weights[node] && !parents[node] && (best == RS_NONE || weights[node] < weights[best])) best = node;
    }
    return best;
}

/* Returns the greatest width. */
static unsigned
find_widths(rs_huffman_t *code, unsigned count)
{
    uint32_t weights[NODES] = {0}, parents[NODES] = {0};
    unsigned widest = 0;

    memcpy(weights, code->uses, count * sizeof(*weights));
    for (uint32_t joined = count;; joined++) {
        uint32_t first = lightest(weights, parents, joined);

        parents[first] = joined;

        uint32_t second = lightest(weights, parents, joined);
        if (second == RS_NONE) {
            parents[first] = 0;
            break;
        }
        parents[second] = joined;
        weights[joined] = weights[first] + weights[second];
    }
    for (unsigned symbol = 0; symbol < count; symbol++) {
        unsigned width = 0;

        for (uint32_t node = parents[symbol]; node; node = parents[node]) width++;
        code->widths[symbol] = (uint8_t)width;
        if (width > widest) widest = width;
    }
    return widest;
}

static uint16_t
reversed(unsigned bits, unsigned width)
{
    unsigned result = 0;

    for (; width; width--, bits >>= 1) result = result << 1 | (bits & 1);
    return (uint16_t)result;
}

void
rs_huffman_assign(rs_huffman_t *code, unsigned count, unsigned widest)
{
    /* Readers refuse a code with fewer than two symbols. */
    code->uses[0] |= 1;
    code->uses[1] |= 1;
    /* Halving evens out the uses, and so the widths. */
    while (find_widths(code, count) > widest) {
        for (unsigned symbol = 0; symbol < count; symbol++) code->uses[symbol] = (code->uses[symbol] + 1) / 2;
    }
    for (unsigned width = 1, next = 0; width <= widest; width++, next <<= 1) {
        for (unsigned symbol = 0; symbol < count; symbol++) {
            if (code->widths[symbol] == width) code->codes[symbol] = reversed(next++, width);
        }
    }
}
