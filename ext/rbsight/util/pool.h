/* Interning: gives each distinct run of bytes, be it a string or a struct, a dense id. Zeroed is empty. */
#ifndef RS_UTIL_POOL_H
#define RS_UTIL_POOL_H

#include "util/base.h"

typedef struct {
    size_t offset;
    uint32_t size, hash;
} rs_pool_entry_t;

typedef struct {
    rs_buffer_t storage;
    RS_VECTOR(rs_pool_entry_t) entries;
    uint32_t *slots; /* id + 1, or 0 where free */
    size_t slot_count;
} rs_pool_t;

/* RS_NONE when memory runs out. `bytes` must not point into the pool. */
uint32_t rs_pool_intern(rs_pool_t *pool, const void *bytes, size_t size);
/* RS_NONE when absent. */
uint32_t rs_pool_find(const rs_pool_t *pool, const void *bytes, size_t size);
void rs_pool_free(rs_pool_t *pool);

/* Aligned to 8 bytes, followed by a NUL, and valid until the next intern. */
static inline const void *
rs_pool_at(const rs_pool_t *pool, uint32_t id)
{
    return pool->storage.bytes + pool->entries.items[id].offset;
}

static inline size_t
rs_pool_size_of(const rs_pool_t *pool, uint32_t id)
{
    return pool->entries.items[id].size;
}

static inline size_t
rs_pool_count(const rs_pool_t *pool)
{
    return pool->entries.count;
}

#endif
