#include "recording/entry_table.h"

#include "format/rows.h"
#include "recording/contexts.h"
#include "recording/serialize.h"

enum { MAX_LABELS_SIZE = 8 << 20 };

void
rs_entry_table_clear(rs_entry_table_t *table)
{
    rs_pool_free(&table->label_sets);
    rs_durations_free(&table->durations);
    *table = (rs_entry_table_t){.lock = PTHREAD_MUTEX_INITIALIZER};
}

rs_ended_entry_t
rs_entry_table_add(rs_entry_table_t *table, rs_event_context_t scene, rs_text_t entered, uint64_t start_ns,
                   uint64_t duration_ns)
{
    rs_ended_entry_t ended = {.start_ns = start_ns};
    rs_pool_t *sets = &table->label_sets;
    uint32_t keys = 0;

    RS_EACH_LABEL (key, entered.bytes, entered.size) keys++;
    pthread_mutex_lock(&table->lock);
    ended.labels = rs_pool_count(sets) >= RS_MAX_LABEL_SETS || sets->storage.size > MAX_LABELS_SIZE
                       ? rs_pool_find(sets, scene.labels.bytes, scene.labels.size)
                       : rs_pool_intern(sets, scene.labels.bytes, scene.labels.size);
    /* What is lost here is also missing from the counts of entries, and is reported with those. */
    if (ended.labels != RS_NONE && scene.thread != RS_NONE) {
        ended.serial =
            rs_durations_add(&table->durations, (rs_series_t){scene.thread, ended.labels, keys}, start_ns, duration_ns);
    }
    pthread_mutex_unlock(&table->lock);
    return ended;
}

void
rs_entry_table_write_losses(rs_entry_table_t *table, rs_buffer_t *doc)
{
    pthread_mutex_lock(&table->lock);
    if (table->durations.lost) rs_doc_put_integer(doc, "durations_past_limit", (int64_t)table->durations.lost);
    pthread_mutex_unlock(&table->lock);
}

static int64_t
context_of(const rs_entry_table_t *table, rs_contexts_t *contexts, uint32_t thread, uint32_t labels, rs_buffer_t *doc)
{
    uint32_t context = rs_contexts_add(contexts, thread, rs_pool_at(&table->label_sets, labels),
                                       rs_pool_size_of(&table->label_sets, labels));

    doc->failed |= context == RS_NONE;
    return (int64_t)context - 1;
}

static void
write_kept(const rs_entry_table_t *table, rs_contexts_t *contexts, rs_buffer_t *doc)
{
    const rs_durations_t *durations = &table->durations;
    rs_buffer_t rows = {0};

    for (size_t i = 0; i < durations->kept.count; i++) {
        const rs_kept_entry_t *entry = &durations->kept.items[i];
        rs_series_t series = durations->cells.items[entry->cell].series;
        int64_t context = context_of(table, contexts, entry->thread, series.labels, doc);

        RS_ADD_ROW(&rows, context, series.keys, entry->start_ns, entry->duration_ns,
                   rs_durations_weight(durations, entry));
    }
    rs_doc_put_rows(doc, "single_entries",
                    (const char *[]){"context", "keys", "start_ns", "duration_ns", "weight", NULL}, &rows);
}

static void
take_out_kept(rs_durations_t *durations, int64_t sign)
{
    for (size_t i = 0; i < durations->kept.count; i++) {
        rs_duration_cell_t *cell = &durations->cells.items[durations->kept.items[i].cell];

        cell->times -= (uint64_t)sign;
        cell->duration_ns -= (uint64_t)sign * durations->kept.items[i].duration_ns;
    }
}

/* Only the entries that are not kept singly, so that a profile that has them all gives exact percentiles. */
static void
write_histogram(rs_entry_table_t *table, rs_contexts_t *contexts, rs_buffer_t *doc)
{
    rs_durations_t *durations = &table->durations;
    rs_buffer_t rows = {0};

    take_out_kept(durations, 1);
    for (size_t i = 0; i < durations->cells.count; i++) {
        const rs_duration_cell_t *cell = &durations->cells.items[i];

        if (!cell->times) continue;

        int64_t context = context_of(table, contexts, cell->series.thread, cell->series.labels, doc);
        RS_ADD_ROW(&rows, context, cell->series.keys, cell->times, cell->duration_ns);
    }
    take_out_kept(durations, -1);
    rs_doc_put_rows(doc, "other_entries", (const char *[]){"context", "keys", "times", "duration_ns", NULL}, &rows);
}

static void
write_samples(const rs_durations_t *durations, const rs_export_t *export, rs_buffer_t *doc)
{
    rs_buffer_t rows = {0};

    for (size_t i = 0; i < durations->samples.count; i++) {
        const rs_entry_sample_t *sample = &durations->samples.items[i];
        int64_t stack = rs_export_stack(export, sample->node);

        if (stack < 0) continue;
        RS_ADD_ROW(&rows, rs_durations_find(durations, sample->serial), stack, rs_export_context(export, sample->node),
                   sample->time_ns, sample->is_exact);
    }
    rs_doc_put_rows(doc, "entry_samples", (const char *[]){"entry", "stack", "context", "time_ns", "exact", NULL},
                    &rows);
}

void
rs_entry_table_write(rs_entry_table_t *table, const rs_export_t *export, rs_contexts_t *contexts, rs_buffer_t *doc)
{
    pthread_mutex_lock(&table->lock);
    rs_durations_prune(&table->durations);
    write_kept(table, contexts, doc);
    write_histogram(table, contexts, doc);
    write_samples(&table->durations, export, doc);
    pthread_mutex_unlock(&table->lock);
}
