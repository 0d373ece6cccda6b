/* A set of addresses that are at least 32 bytes apart, at one bit each where they lie densely. Zeroed is empty. */
#ifndef RS_UTIL_ADDRESS_SET_H
#define RS_UTIL_ADDRESS_SET_H

#include "util/map.h"

typedef struct {
    rs_map_t regions; /* the number of a region + 1 => the end of its bits in `words` */
    RS_VECTOR(uint64_t) words;
    bool failed; /* memory ran out, and an address is missing */
} rs_address_set_t;

/* True if the address is new, and was added. */
bool rs_address_set_add(rs_address_set_t *set, uintptr_t address);
bool rs_address_set_has(const rs_address_set_t *set, uintptr_t address);
void rs_address_set_free(rs_address_set_t *set);

#endif
