#include "util/address_set.h"

#include "../check.h"

enum { SLOTS = 50000, SLOT_SIZE = 40 };

/* Two heaps far apart, one of them at the very start of memory. */
static uintptr_t
address_of(size_t slot)
{
    return (slot % 2 ? UINTPTR_MAX / 4 : 0) + slot / 2 * SLOT_SIZE;
}

int
main(void)
{
    static bool naive[SLOTS];
    rs_address_set_t set = {0};

    CHECK(!rs_address_set_has(&set, 0));
    for (int round = 0; round < SLOTS; round++) {
        size_t slot = random_below(SLOTS);

        CHECK(rs_address_set_add(&set, address_of(slot)) == !naive[slot]);
        naive[slot] = true;
    }
    for (size_t slot = 0; slot < SLOTS; slot++) CHECK(rs_address_set_has(&set, address_of(slot)) == naive[slot]);
    CHECK(!set.failed);
    rs_address_set_free(&set);
    CHECK(!rs_address_set_has(&set, address_of(1)));
    return 0;
}
