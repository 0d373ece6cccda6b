#include "util/address_set.h"

enum { BIT_SPAN = 32, WORD_SPAN = 64 * BIT_SPAN, REGION_WORDS = 32, REGION_SPAN = REGION_WORDS * WORD_SPAN };

static uint64_t
bit_of(uintptr_t address)
{
    return (uint64_t)1 << (address % WORD_SPAN / BIT_SPAN);
}

static uint64_t *
word_of(const rs_address_set_t *set, uintptr_t address)
{
    const uint64_t *end = rs_map_find(&set->regions, address / REGION_SPAN + 1, 0);

    return end ? &set->words.items[*end - REGION_WORDS + address % REGION_SPAN / WORD_SPAN] : NULL;
}

static uint64_t *
add_region(rs_address_set_t *set, uintptr_t address)
{
    size_t count = set->words.count + REGION_WORDS;
    uint64_t *end = RS_RESERVE(set->words, count) ? rs_map_slot(&set->regions, address / REGION_SPAN + 1, 0) : NULL;

    set->failed |= !end;
    if (!end) return NULL;
    memset(set->words.items + set->words.count, 0, REGION_WORDS * sizeof(uint64_t));
    *end = set->words.count = count;
    return word_of(set, address);
}

bool
rs_address_set_add(rs_address_set_t *set, uintptr_t address)
{
    uint64_t *word = word_of(set, address);

    if (!word) word = add_region(set, address);
    if (!word || *word & bit_of(address)) return false;
    *word |= bit_of(address);
    return true;
}

bool
rs_address_set_has(const rs_address_set_t *set, uintptr_t address)
{
    const uint64_t *word = word_of(set, address);

    return word && *word & bit_of(address);
}

void
rs_address_set_free(rs_address_set_t *set)
{
    rs_map_free(&set->regions);
    RS_RELEASE(set->words);
    set->failed = false;
}
