#include "util/utf8.h"

bool
rs_utf8_is_ascii(const void *bytes, size_t size)
{
    const uint8_t *next = bytes;
    uint64_t all = 0;

    for (uint64_t word; size >= sizeof(word); size -= sizeof(word), next += sizeof(word)) {
        memcpy(&word, next, sizeof(word));
        all |= word;
    }
    while (size--) all |= *next++;
    return !(all & 0x8080808080808080ULL);
}

/* 0 if no valid character starts here. */
static size_t
character_size(const uint8_t *at, size_t left)
{
    static const uint32_t SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};

    if (*at < 0x80) return 1;
    if (*at < 0xC0 || *at > 0xF4) return 0;

    size_t size = *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : 4;
    uint32_t code = *at & (0x7FU >> size);
    if (size > left) return 0;
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xC0) != 0x80) return 0;
        code = code << 6 | (at[i] & 0x3F);
    }
    return code < SMALLEST[size] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) ? 0 : size;
}

void
rs_utf8_add_scrubbed(rs_buffer_t *out, const void *bytes, size_t size)
{
    if (rs_utf8_is_ascii(bytes, size)) {
        rs_buffer_add(out, bytes, size);
        return;
    }

    static const char HEX[] = "0123456789ABCDEF";
    const uint8_t *text = bytes;
    size_t copied = 0;

    for (size_t at = 0; at < size;) {
        size_t step = character_size(text + at, size - at);

        if (!step) {
            rs_buffer_add(out, text + copied, at - copied);
            rs_buffer_add(out, (char[]){'\\', 'x', HEX[text[at] >> 4], HEX[text[at] & 15]}, 4);
            copied = ++at;
        }
        at += step;
    }
    if (size) rs_buffer_add(out, text + copied, size - copied);
}
