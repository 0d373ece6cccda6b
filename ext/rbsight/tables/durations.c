#include "tables/durations.h"

enum {
    MAX_KEPT = 50000,
    MAX_SAMPLES = 400000,
    MAX_CELLS_BY_THREAD = 100000, /* from here on, new cells are shared by all threads */
    MAX_CELLS = 250000,
    STRATUM_BITS = 10, /* at first, up to 1,024 entries are kept from each stratum */
    BUCKET_BITS = 6,
    BUCKETS_IN_STRATUM = 16
};

static uint32_t
bucket_of(uint64_t duration_ns)
{
    if (duration_ns >> BUCKET_BITS == 0) return (uint32_t)duration_ns;

    unsigned shift = 63 - (unsigned)__builtin_clzll(duration_ns) - BUCKET_BITS;
    return (shift << BUCKET_BITS) + (uint32_t)(duration_ns >> shift);
}

static uint32_t
cell_of(rs_durations_t *table, rs_series_t series, uint32_t bucket)
{
    uintptr_t first = (uintptr_t)(series.labels + 1) << 12 | (series.keys & 0xFFF);
    const uint64_t *found = rs_map_find(&table->cell_ids, first, (uintptr_t)series.thread << 12 | bucket);

    if (!found && table->cells.count >= MAX_CELLS_BY_THREAD) {
        series.thread = table->labels.items[series.labels].first_thread;
        found = rs_map_find(&table->cell_ids, first, (uintptr_t)series.thread << 12 | bucket);
    }
    if (found) return (uint32_t)*found;
    if (table->cells.count == MAX_CELLS || !RS_RESERVE(table->cells, table->cells.count + 1)) return RS_NONE;

    uint64_t *slot = rs_map_slot(&table->cell_ids, first, (uintptr_t)series.thread << 12 | bucket);
    if (!slot) return RS_NONE;
    *slot = table->cells.count;
    table->cells.items[table->cells.count++] = (rs_duration_cell_t){.series = series, .bucket = bucket};
    return (uint32_t)*slot;
}

static void
rank(rs_label_durations_t *labels, const rs_kept_entry_t *entry)
{
    size_t at = RS_SLOWEST_KEPT;

    for (; at && (!labels->slowest[at - 1].serial || labels->slowest[at - 1].duration_ns < entry->duration_ns); at--) {
        if (at < RS_SLOWEST_KEPT) labels->slowest[at] = labels->slowest[at - 1];
    }
    if (at == RS_SLOWEST_KEPT) return;
    labels->slowest[at].serial = entry->serial;
    labels->slowest[at].duration_ns = entry->duration_ns;
}

/* An entry's chance only ever falls, and its random number stays. So whenever this is asked, those that remain are a
 * fair choice from the whole recording. */
uint64_t
rs_durations_weight(const rs_durations_t *table, const rs_kept_entry_t *entry)
{
    const rs_duration_cell_t *cell = &table->cells.items[entry->cell];
    const rs_label_durations_t *labels = &table->labels.items[cell->series.labels];
    const uint64_t *times = rs_map_find(&table->strata, cell->series.labels + 1, cell->bucket / BUCKETS_IN_STRATUM);
    uint64_t quota = (uint64_t)1 << (STRATUM_BITS - table->halvings), weight = 1;

    for (size_t i = 0; i < RS_SLOWEST_KEPT && i < quota; i++) {
        if (labels->slowest[i].serial == entry->serial) return 1;
    }
    while (times && weight * quota < *times) weight *= 2;
    return entry->random <= UINT32_MAX / weight ? weight : 0;
}

uint32_t
rs_durations_find(const rs_durations_t *table, uint64_t serial)
{
    size_t low = 0, high = table->kept.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (table->kept.items[middle].serial == serial) return (uint32_t)middle;
        if (table->kept.items[middle].serial < serial) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return RS_NONE;
}

void
rs_durations_prune(rs_durations_t *table)
{
    size_t kept = 0, samples = 0;
    uint64_t serial = 0;
    bool is_kept = false;

    for (size_t i = 0; i < table->kept.count; i++) {
        if (rs_durations_weight(table, &table->kept.items[i])) table->kept.items[kept++] = table->kept.items[i];
    }
    table->kept.count = kept;
    for (size_t i = 0; i < table->samples.count; i++) {
        if (table->samples.items[i].serial != serial) {
            serial = table->samples.items[i].serial;
            is_kept = rs_durations_find(table, serial) != RS_NONE;
        }
        if (is_kept) table->samples.items[samples++] = table->samples.items[i];
    }
    table->samples.count = samples;
}

static void
make_room(rs_durations_t *table)
{
    if (table->is_full || (table->kept.count < MAX_KEPT && table->samples.count < MAX_SAMPLES)) return;
    rs_durations_prune(table);
    while (table->kept.count > MAX_KEPT * 3 / 4 || table->samples.count > MAX_SAMPLES * 3 / 4) {
        table->is_full = table->halvings == STRATUM_BITS;
        if (table->is_full) return;
        table->halvings++;
        rs_durations_prune(table);
    }
}

uint64_t
rs_durations_add(rs_durations_t *table, rs_series_t series, uint64_t start_ns, uint64_t duration_ns)
{
    while (table->labels.count <= series.labels) {
        if (!RS_APPEND(table->labels, (rs_label_durations_t){.first_thread = series.thread})) break;
    }

    uint32_t bucket = bucket_of(duration_ns);
    uint32_t cell = series.labels < table->labels.count ? cell_of(table, series, bucket) : RS_NONE;
    uint64_t *stratum =
        cell == RS_NONE ? NULL : rs_map_slot(&table->strata, series.labels + 1, bucket / BUCKETS_IN_STRATUM);

    table->lost += !stratum;
    if (!stratum) return 0;
    ++*stratum;
    table->cells.items[cell].times++;
    table->cells.items[cell].duration_ns += duration_ns;
    table->random = table->random * 6364136223846793005ULL + 1442695040888963407ULL; /* Knuth's MMIX generator */

    rs_kept_entry_t entry = {++table->serial, start_ns, duration_ns, series.thread, cell, table->random >> 32};
    rank(&table->labels.items[series.labels], &entry);
    make_room(table);
    return !table->is_full && rs_durations_weight(table, &entry) && RS_APPEND(table->kept, entry) ? entry.serial : 0;
}

static int
compare_samples(const void *left, const void *right)
{
    const rs_entry_sample_t *a = left, *b = right;

    return a->node == b->node ? a->is_exact - b->is_exact : (a->node > b->node) - (a->node < b->node);
}

void
rs_durations_add_samples(rs_durations_t *table, rs_entry_sample_t *samples, size_t count)
{
    make_room(table);
    if (!count || table->samples.count > 2 * (size_t)MAX_SAMPLES) return;
    if (rs_durations_find(table, samples->serial) == RS_NONE) return;
    if (!RS_RESERVE(table->samples, table->samples.count + count)) return;
    qsort(samples, count, sizeof(*samples), compare_samples);
    for (size_t i = 0; i < count; i++) {
        if (i && !compare_samples(&samples[i - 1], &samples[i])) {
            table->samples.items[table->samples.count - 1].time_ns += samples[i].time_ns;
        } else {
            table->samples.items[table->samples.count++] = samples[i];
        }
    }
}

void
rs_durations_free(rs_durations_t *table)
{
    RS_RELEASE(table->labels);
    RS_RELEASE(table->cells);
    RS_RELEASE(table->kept);
    RS_RELEASE(table->samples);
    rs_map_free(&table->cell_ids);
    rs_map_free(&table->strata);
    *table = (rs_durations_t){0};
}
