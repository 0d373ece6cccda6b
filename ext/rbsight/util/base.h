/* What every table shares: the missing id, hashing and growth. */
#ifndef RS_UTIL_BASE_H
#define RS_UTIL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define RS_NONE UINT32_MAX
#define RS_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define RS_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define RS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define RS_INLINE static inline __attribute__((always_inline))
#define RS_COLD __attribute__((noinline, cold))

/* The high bits of the product depend on every bit of the key, so those are the ones returned. */
static inline uint32_t
rs_hash(uint64_t key)
{
    return (uint32_t)((key * 0x9E3779B97F4A7C15ULL) >> 32);
}

uint32_t rs_hash_bytes(const void *bytes, size_t size);

/* Makes room for `wanted` items, doubling. On failure the array is left as it was. */
bool rs_reserve_items(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size);

#define RS_VECTOR(type)                                                                                                \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }
#define RS_RESERVE(vector, wanted)                                                                                     \
    ((wanted) <= (vector).capacity ||                                                                                  \
     rs_reserve_items(&(vector).items, &(vector).capacity, (wanted), sizeof(__typeof__(*(vector).items)[1])))
#define RS_APPEND(vector, ...)                                                                                         \
    (RS_RESERVE(vector, (vector).count + 1) && ((vector).items[(vector).count++] = (__VA_ARGS__), true))
#define RS_RELEASE(vector) (free((vector).items), (vector).items = NULL, (vector).count = (vector).capacity = 0)

/* Growing bytes. A failed allocation is remembered, so that writers check once, at the end. */
typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
    bool failed;
    bool defers_conversion; /* see util/text.h */
} rs_buffer_t;

/* Room for `size` more bytes, which the caller fills and adds to `size` itself; NULL on failure. */
uint8_t *rs_buffer_room(rs_buffer_t *buffer, size_t size);
void rs_buffer_add(rs_buffer_t *buffer, const void *bytes, size_t size);
void rs_buffer_add_text(rs_buffer_t *buffer, const char *text);
void rs_buffer_free(rs_buffer_t *buffer);

#endif
