#include "util/base.h"

uint32_t
rs_hash_bytes(const void *bytes, size_t size)
{
    const uint8_t *next = bytes;
    uint64_t state = size;

    for (; size >= 8; size -= 8, next += 8) {
        uint64_t word;
        memcpy(&word, next, 8);
        state = (state ^ word) * 0xFF51AFD7ED558CCDULL;
        state ^= state >> 29;
    }
    while (size--) state = state * 257 + *next++;
    return rs_hash(state);
}

bool
rs_reserve_items(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = *capacity ? *capacity : 8;
    void *items;

    if (wanted > SIZE_MAX / 2 / item_size) return false;
    while (grown < wanted) grown *= 2;
    memcpy(&items, items_pointer, sizeof(items));
    items = realloc(items, grown * item_size);
    if (!items) return false;
    memcpy(items_pointer, &items, sizeof(items));
    *capacity = grown;
    return true;
}

uint8_t *
rs_buffer_room(rs_buffer_t *buffer, size_t size)
{
    size_t wanted = buffer->size + size;
    bool fits = buffer->bytes && wanted <= buffer->capacity;

    if (!buffer->failed && !fits) buffer->failed = !rs_reserve_items(&buffer->bytes, &buffer->capacity, wanted, 1);
    return buffer->failed ? NULL : buffer->bytes + buffer->size;
}

void
rs_buffer_add(rs_buffer_t *buffer, const void *bytes, size_t size)
{
    uint8_t *room = rs_buffer_room(buffer, size);

    if (!room || !size) return;
    memcpy(room, bytes, size);
    buffer->size += size;
}

void
rs_buffer_add_text(rs_buffer_t *buffer, const char *text)
{
    rs_buffer_add(buffer, text, strlen(text));
}

void
rs_buffer_free(rs_buffer_t *buffer)
{
    free(buffer->bytes);
    *buffer = (rs_buffer_t){0};
}
