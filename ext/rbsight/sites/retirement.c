/* Lets the program's code and classes die, as they would unprofiled. A major GC does not mark what the site recorder
 * refers to. When its marking ends, the counts of dead sites join those of earlier sites at the same place, so code
 * that is compiled again and again takes bounded memory. */
#include "sites/state.h"
#include "vm/private/heap.h"
#include "vm/ractors.h"

/* Stands for a cache that the GC has freed, and so differs from any that a site has. */
static const rs_call_cache_t FREED_CACHE;

static bool
has_own_cache(const rs_site_record_t *record)
{
    return record->last_cache && record->last_cache != &FREED_CACHE;
}

static bool
is_dead(VALUE object)
{
    return !RB_SPECIAL_CONST_P(object) && !rs_heap_is_marked(object);
}

/* The first record to die at a place stays, and takes in the later ones. */
static bool
retire_record(const rs_map_entry_t *entry, void *state)
{
    rs_sites_t *sites = state;
    rs_site_record_t *record = (rs_site_record_t *)(uintptr_t)entry->value;

    if (!is_dead(record->iseq)) {
        if (has_own_cache(record) && is_dead((VALUE)record->last_cache)) record->last_cache = &FREED_CACHE;
        if (is_dead(record->last_class)) record->last_class = Qundef;
        return false;
    }

    uint64_t *first = rs_map_slot(&sites->retired, (uintptr_t)(record->function + 1) << 32 | record->name,
                                  (uintptr_t)record->info.line << 32 | (uint32_t)record->info.node_id);
    if (first && !*first) *first = (uintptr_t)record;
    record->successor = first ? (rs_site_record_t *)(uintptr_t)*first : NULL;
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    if (record->successor != record) (void)RS_APPEND(sites->dead, record);
    rs_map_delete(&sites->warm, entry->first, 0);
    record->site = NULL;
    return true;
}

static void
add_tally(rs_sites_t *sites, rs_tally_t *sum, const rs_tally_t *tally)
{
    sum->calls += tally->calls;
    if (tally->classes > sum->classes) sum->classes = tally->classes;
    for (int i = 0; i < RS_WAYS; i++) sum->hits_at[i] += tally->hits_at[i];
    for (int i = 0; i < RS_MISS_CAUSE_COUNT; i++) sum->misses[i] += tally->misses[i];
    for (size_t i = 0; i < tally->receivers.count; i++) {
        uint32_t row = rs_sites_receiver_row(sites, sum, tally->receivers.items[i]);

        if (row != RS_NONE) sum->receivers.items[row].calls += tally->receivers.items[i].calls;
    }
}

static bool
take_tally(const rs_map_entry_t *entry, void *state)
{
    rs_sites_t *sites = state;
    const rs_site_record_t *record = (const rs_site_record_t *)entry->first;
    rs_tally_t *tally = (rs_tally_t *)(uintptr_t)entry->value;

    for (uint32_t i = 0; i < tally->way_count; i++) {
        if (!record->site || is_dead(tally->ways[i].klass)) tally->ways[i].klass = 0;
    }
    if (record->site || record->successor == record) return false;
    if (!record->successor || !RS_APPEND(sites->dead_tallies, *entry)) {
        sites->recording->losses[RS_LOSS_CALLS_PAST_SITE_LIMIT] += tally->calls;
        rs_sites_free_tally(tally);
    }
    return true;
}

static void
hand_tally_on(rs_sites_t *sites, const rs_map_entry_t *entry)
{
    rs_tally_t *tally = (rs_tally_t *)(uintptr_t)entry->value;
    uint64_t *sum =
        rs_map_slot(&sites->tallies, (uintptr_t)((rs_site_record_t *)entry->first)->successor, entry->second);

    if (sum && !*sum) {
        *sum = entry->value;
        return;
    }
    if (sum) add_tally(sites, (rs_tally_t *)(uintptr_t)*sum, tally);
    rs_sites_free_tally(tally);
}

static bool
retire_shapes(const rs_map_entry_t *entry, void *state)
{
    rs_sites_t *sites = state;
    rs_shapes_t *shapes = (rs_shapes_t *)(uintptr_t)entry->value;

    if (!is_dead(entry->first)) return false;

    uint64_t *first = shapes && shapes->changes ? rs_map_slot(&sites->retired_shapes, shapes->function + 1, 0) : NULL;
    rs_shapes_t *sum = first ? (rs_shapes_t *)(uintptr_t)*first : NULL;
    if (first && !sum) {
        *first = entry->value;
        return true;
    }
    if (sum) {
        sum->changes += shapes->changes;
        sum->too_complex |= shapes->too_complex;
        if (shapes->distinct > sum->distinct) sum->distinct = shapes->distinct;
    }
    free(shapes);
    return true;
}

/* Inside the GC. */
static void
on_end_of_marking(VALUE data, rb_trace_arg_t *event)
{
    rs_sites_t *sites = rs_hook_state(data);

    if (!rs_recording_gc_is_major()) return;
    rs_map_delete_if(&sites->records, retire_record, sites);
    rs_map_delete_if(&sites->tallies, take_tally, sites);
    rs_map_delete_if(&sites->shapes, retire_shapes, sites);
    for (size_t i = 0; i < sites->dead_tallies.count; i++) hand_tally_on(sites, &sites->dead_tallies.items[i]);
    for (size_t i = 0; i < sites->dead.count; i++) free(sites->dead.items[i]);
    RS_RELEASE(sites->dead_tallies);
    RS_RELEASE(sites->dead);
}

/* A site's state no longer depends on its older singleton classes once it has overflowed, so those are let go. */
static void
mark_ways(rs_tally_t *tally, bool strongly)
{
    for (uint32_t i = 0; i < tally->way_count; i++) {
        rs_way_t *way = &tally->ways[i];

        way->target = 0;
        if (i && tally->classes > RS_WAYS && way->klass && rs_sites_is_object_singleton(way->klass)) way->klass = 0;
        if (strongly) rb_gc_mark(way->klass);
    }
}

void
rs_sites_mark(rs_sites_t *sites)
{
    bool strongly = !sites->hears_of_gc || !rb_during_gc() || !rs_recording_gc_is_major() || !rs_heap_gc_is_heard();
    RS_MAP_EACH_POINTER (&sites->tallies, rs_tally_t, tally) mark_ways(tally, strongly);
    RS_MAP_EACH (&sites->bodies, entry) rb_gc_mark(entry->value);
    if (!strongly) return;
    RS_EACH_SITE_RECORD (sites, record) {
        rb_gc_mark(record->iseq);
        if (has_own_cache(record)) rb_gc_mark((VALUE)record->last_cache);
        rb_gc_mark(record->last_class);
    }
    RS_MAP_EACH (&sites->shapes, entry) rb_gc_mark(entry->first);
}

void
rs_sites_update_addresses(void *state)
{
    rs_sites_t *sites = state;
    rs_map_t shapes = {0};

    RS_EACH_SITE_RECORD (sites, record) {
        record->iseq = rb_gc_location(record->iseq);
        record->last_class = rb_gc_location(record->last_class);
        if (has_own_cache(record)) record->last_cache = (const void *)rb_gc_location((VALUE)record->last_cache);
    }
    RS_MAP_EACH_POINTER (&sites->tallies, rs_tally_t, tally) {
        for (uint32_t i = 0; i < tally->way_count; i++) {
            tally->ways[i].klass = rb_gc_location(tally->ways[i].klass);
            tally->ways[i].target = 0;
        }
    }
    RS_MAP_EACH (&sites->shapes, entry) {
        uint64_t *slot = rs_map_slot(&shapes, rb_gc_location(entry->first), 0);

        sites->methods_lost |= !slot;
        if (slot) *slot = entry->value;
    }
    rs_map_free(&sites->shapes);
    sites->shapes = shapes;
}

void
rs_sites_start_retiring(rs_sites_t *sites)
{
    if (rs_ractors_were_seen() || rs_heap_other_ractors_run()) return;
    rs_heap_init();
    rs_vm_add_hook_with(on_end_of_marking, RUBY_INTERNAL_EVENT_GC_END_MARK, sites);
    sites->hears_of_gc = true;
}

void
rs_sites_stop_retiring(rs_sites_t *sites)
{
    if (sites->hears_of_gc) rs_vm_remove_hook(on_end_of_marking);
    sites->hears_of_gc = false;
}
