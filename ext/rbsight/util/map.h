/* A hash map from two words to one, for keys that are addresses. The first word is never 0. Zeroed is empty. */
#ifndef RS_UTIL_MAP_H
#define RS_UTIL_MAP_H

#include "util/base.h"

typedef struct {
    uintptr_t first, second;
    uint64_t value;
} rs_map_entry_t;

typedef struct {
    rs_map_entry_t *entries;
    size_t count, slot_count;
} rs_map_t;

static inline size_t
rs_map_home(const rs_map_t *map, uintptr_t first, uintptr_t second)
{
    return rs_hash(first + ((uint64_t)second << 12)) & (map->slot_count - 1);
}

/* NULL when absent. The pointer is valid until the map changes. */
RS_INLINE uint64_t *
rs_map_find(const rs_map_t *map, uintptr_t first, uintptr_t second)
{
    if (RS_UNLIKELY(!map->count)) return NULL;
    for (size_t at = rs_map_home(map, first, second);; at = (at + 1) & (map->slot_count - 1)) {
        rs_map_entry_t *entry = &map->entries[at];
        if (RS_LIKELY(entry->first == first && entry->second == second)) return &entry->value;
        if (!entry->first) return NULL;
    }
}

/* The key's value, 0 if it is new; NULL when memory runs out. */
uint64_t *rs_map_slot(rs_map_t *map, uintptr_t first, uintptr_t second);
void rs_map_delete(rs_map_t *map, uintptr_t first, uintptr_t second);
/* Deletes the entries for which `doomed` is true. It may see a surviving entry twice. */
void rs_map_delete_if(rs_map_t *map, bool (*doomed)(const rs_map_entry_t *, void *), void *context);
void rs_map_clear(rs_map_t *map);
void rs_map_free(rs_map_t *map);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations */
#define RS_MAP_EACH(map, entry)                                                                                        \
    for (size_t at_ = 0; at_ < (map)->slot_count; at_++)                                                               \
        for (rs_map_entry_t *entry = &(map)->entries[at_]; (entry) && (entry)->first; (entry) = NULL)
/* For a map whose values are pointers; skips the null ones. */
#define RS_MAP_EACH_POINTER(map, type, pointer)                                                                        \
    RS_MAP_EACH (map, entry_)                                                                                          \
        for (type *pointer = (type *)(uintptr_t)entry_->value; (pointer); (pointer) = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
