#include "util/pool.h"

static uint32_t *
slot_for(const rs_pool_t *pool, const void *bytes, size_t size, uint32_t hash)
{
    size_t mask = pool->slot_count - 1;

    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint32_t *slot = &pool->slots[at];
        if (!*slot) return slot;

        const rs_pool_entry_t *entry = &pool->entries.items[*slot - 1];
        if (entry->hash != hash || entry->size != size) continue;
        if (!size || !memcmp(pool->storage.bytes + entry->offset, bytes, size)) return slot;
    }
}

static bool
grow_slots(rs_pool_t *pool)
{
    size_t slot_count = pool->slot_count ? pool->slot_count * 2 : 64;
    uint32_t *slots = calloc(slot_count, sizeof(*slots));

    if (!slots) return false;
    for (uint32_t id = 0; id < pool->entries.count; id++) {
        size_t at = pool->entries.items[id].hash & (slot_count - 1);
        while (slots[at]) at = (at + 1) & (slot_count - 1);
        slots[at] = id + 1;
    }
    free(pool->slots);
    pool->slots = slots;
    pool->slot_count = slot_count;
    return true;
}

uint32_t
rs_pool_find(const rs_pool_t *pool, const void *bytes, size_t size)
{
    return pool->slot_count ? *slot_for(pool, bytes, size, rs_hash_bytes(bytes, size)) - 1 : RS_NONE;
}

uint32_t
rs_pool_intern(rs_pool_t *pool, const void *bytes, size_t size)
{
    if (size >= RS_NONE || (pool->entries.count * 2 >= pool->slot_count && !grow_slots(pool))) return RS_NONE;

    uint32_t hash = rs_hash_bytes(bytes, size);
    uint32_t *slot = slot_for(pool, bytes, size, hash);
    if (*slot) return *slot - 1;

    size_t padded = (size + 8) & ~(size_t)7;
    uint8_t *room = rs_buffer_room(&pool->storage, padded);
    if (!room || !RS_APPEND(pool->entries, (rs_pool_entry_t){pool->storage.size, (uint32_t)size, hash})) return RS_NONE;
    memset(room + padded - 8, 0, 8);
    if (size) memcpy(room, bytes, size);
    pool->storage.size += padded;
    *slot = (uint32_t)pool->entries.count;
    return *slot - 1;
}

void
rs_pool_free(rs_pool_t *pool)
{
    rs_buffer_free(&pool->storage);
    free(pool->entries.items);
    free(pool->slots);
    *pool = (rs_pool_t){0};
}
