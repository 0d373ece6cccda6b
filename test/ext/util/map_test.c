#include "util/map.h"

#include "../check.h"

enum { FIRSTS = 200, SECONDS = 4, ROUNDS = 100000 };

static uint64_t naive[FIRSTS][SECONDS]; /* 0 where absent */

/* Spaced so that different pairs of words have the same hash. */
static uintptr_t
address(size_t first)
{
    return (first + 1) << 12;
}

static bool
is_multiple(const rs_map_entry_t *entry, void *divisor)
{
    return entry->value % *(uint64_t *)divisor == 0;
}

static void
check_contents(const rs_map_t *map)
{
    size_t count = 0, visited = 0;

    for (size_t first = 0; first < FIRSTS; first++) {
        for (size_t second = 0; second < SECONDS; second++) {
            const uint64_t *found = rs_map_find(map, address(first), second);

            CHECK(naive[first][second] ? found && *found == naive[first][second] : !found);
            count += found != NULL;
        }
    }
    RS_MAP_EACH (map, entry) visited++;
    CHECK(map->count == count && visited == count);
}

static void
delete_multiples(rs_map_t *map, uint64_t divisor)
{
    rs_map_delete_if(map, is_multiple, &divisor);
    for (size_t first = 0; first < FIRSTS; first++) {
        for (size_t second = 0; second < SECONDS; second++) {
            if (naive[first][second] % divisor == 0) naive[first][second] = 0;
        }
    }
}

int
main(void)
{
    rs_map_t map = {0};

    rs_map_delete(&map, address(0), 0);
    delete_multiples(&map, 1);
    for (uint64_t round = 1; round <= ROUNDS; round++) {
        size_t first = random_below(FIRSTS), second = random_below(SECONDS);

        if (random_below(3)) {
            uint64_t *slot = rs_map_slot(&map, address(first), second);

            CHECK(slot && *slot == naive[first][second]);
            *slot = naive[first][second] = round;
        } else {
            rs_map_delete(&map, address(first), second);
            naive[first][second] = 0;
        }
        if (round % 500 == 0) delete_multiples(&map, 1 + random_below(5));
        if (round % 10007 == 0) {
            rs_map_clear(&map);
            memset(naive, 0, sizeof(naive));
        }
        if (round % 100 == 0) check_contents(&map);
    }
    rs_map_free(&map);
    return 0;
}
