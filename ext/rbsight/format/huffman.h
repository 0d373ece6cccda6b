/* Canonical Huffman codes of limited width, as RFC 1951 wants them. */
#ifndef RS_FORMAT_HUFFMAN_H
#define RS_FORMAT_HUFFMAN_H

#include "util/base.h"

enum { RS_HUFFMAN_SYMBOLS = 286, RS_HUFFMAN_WIDEST = 15 };

typedef struct {
    uint32_t uses[RS_HUFFMAN_SYMBOLS];
    /* Reversed, so that they can be written low bit first. An unused symbol has a width of 0. */
    uint16_t codes[RS_HUFFMAN_SYMBOLS];
    uint8_t widths[RS_HUFFMAN_SYMBOLS];
} rs_huffman_t;

/* Gives the first `count` symbols, at least two, their codes by their `uses`, which it may change. */
void rs_huffman_assign(rs_huffman_t *code, unsigned count, unsigned widest);

#endif
