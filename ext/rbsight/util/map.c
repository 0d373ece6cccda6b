#include "util/map.h"

static rs_map_entry_t *
probe(const rs_map_t *map, uintptr_t first, uintptr_t second)
{
    for (size_t at = rs_map_home(map, first, second);; at = (at + 1) & (map->slot_count - 1)) {
        rs_map_entry_t *entry = &map->entries[at];
        if (!entry->first || (entry->first == first && entry->second == second)) return entry;
    }
}

static bool
grow(rs_map_t *map)
{
    rs_map_t grown = {.count = map->count, .slot_count = map->slot_count ? map->slot_count * 2 : 64};

    grown.entries = calloc(grown.slot_count, sizeof(*grown.entries));
    if (!grown.entries) return false;
    RS_MAP_EACH (map, entry) *probe(&grown, entry->first, entry->second) = *entry;
    free(map->entries);
    *map = grown;
    return true;
}

uint64_t *
rs_map_slot(rs_map_t *map, uintptr_t first, uintptr_t second)
{
    /* Kept sparse: a second probe is a mispredicted branch in the tracer's hook. */
    if (map->count * 4 >= map->slot_count && !grow(map)) return NULL;

    rs_map_entry_t *entry = probe(map, first, second);
    if (!entry->first) {
        *entry = (rs_map_entry_t){first, second, 0};
        map->count++;
    }
    return &entry->value;
}

/* Moves later entries of the same run back, so that no tombstone is needed. */
static void
delete_at(rs_map_t *map, size_t hole)
{
    size_t mask = map->slot_count - 1;

    for (size_t at = (hole + 1) & mask; map->entries[at].first; at = (at + 1) & mask) {
        size_t home = rs_map_home(map, map->entries[at].first, map->entries[at].second);
        if (((at - home) & mask) < ((at - hole) & mask)) continue;
        map->entries[hole] = map->entries[at];
        hole = at;
    }
    map->entries[hole] = (rs_map_entry_t){0};
    map->count--;
}

void
rs_map_delete(rs_map_t *map, uintptr_t first, uintptr_t second)
{
    if (!map->count) return;

    const rs_map_entry_t *entry = probe(map, first, second);
    if (entry->first) delete_at(map, (size_t)(entry - map->entries));
}

void
rs_map_delete_if(rs_map_t *map, bool (*doomed)(const rs_map_entry_t *, void *), void *context)
{
    for (size_t at = 0; at < map->slot_count; at++) {
        while (map->entries[at].first && doomed(&map->entries[at], context)) delete_at(map, at);
    }
}

void
rs_map_clear(rs_map_t *map)
{
    if (map->count) memset(map->entries, 0, map->slot_count * sizeof(*map->entries));
    map->count = 0;
}

void
rs_map_free(rs_map_t *map)
{
    free(map->entries);
    *map = (rs_map_t){0};
}
