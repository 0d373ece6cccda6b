#include "util/pool.h"

#include "../check.h"

enum { ROUNDS = 6000, LONGEST = 18 };

static struct {
    uint8_t bytes[LONGEST];
    size_t size;
} known[ROUNDS];
static uint32_t known_count;

static uint32_t
naive_find(const uint8_t *bytes, size_t size)
{
    for (uint32_t id = 0; id < known_count; id++) {
        if (known[id].size == size && memcmp(known[id].bytes, bytes, size) == 0) return id;
    }
    return RS_NONE;
}

int
main(void)
{
    rs_pool_t pool = {0};

    for (int round = 0; round < ROUNDS; round++) {
        uint8_t bytes[LONGEST] = {0};
        size_t size = random_below(LONGEST + 1);

        random_fill(bytes, size, 2);
        uint32_t id = naive_find(bytes, size);
        CHECK(rs_pool_find(&pool, bytes, size) == id);
        if (id == RS_NONE) {
            id = known_count++;
            memcpy(known[id].bytes, bytes, size);
            known[id].size = size;
        }
        CHECK(rs_pool_intern(&pool, bytes, size) == id);
    }
    CHECK(rs_pool_count(&pool) == known_count);
    for (uint32_t id = 0; id < known_count; id++) {
        const uint8_t *stored = rs_pool_at(&pool, id);

        CHECK((uintptr_t)stored % 8 == 0 && rs_pool_size_of(&pool, id) == known[id].size);
        CHECK(memcmp(stored, known[id].bytes, known[id].size) == 0 && stored[known[id].size] == 0);
    }
    rs_pool_free(&pool);
    CHECK(rs_pool_find(&pool, "", 0) == RS_NONE);
    return 0;
}
