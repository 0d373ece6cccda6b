#include "recording/event_table.h"

#include "recording/contexts.h"

enum { MAX_ROWS = 50000, MAX_SPANS = 100000, MAX_POOL_SIZE = 8 << 20 };

/* An entry's row has only the first three, and its key as the name. */
typedef struct {
    uint32_t thread, labels, name, kind, file, within;
    int32_t line;
} row_key_t;

static void
free_counters(rs_counter_table_t *counters)
{
    rs_pool_free(&counters->keys);
    RS_RELEASE(counters->totals);
}

void
rs_event_table_clear(rs_event_table_t *table)
{
    rs_pool_free(&table->label_sets);
    rs_pool_free(&table->texts);
    free_counters(&table->entries);
    free_counters(&table->events);
    RS_RELEASE(table->spans);
    rs_pool_free(&table->cache_keys);
    RS_RELEASE(table->cached_rows);
    *table = (rs_event_table_t){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static uint32_t
intern_within(rs_pool_t *pool, size_t max_count, const void *bytes, size_t size)
{
    bool full = rs_pool_count(pool) >= max_count || pool->storage.size > MAX_POOL_SIZE;

    return full ? rs_pool_find(pool, size ? bytes : "", size) : rs_pool_intern(pool, size ? bytes : "", size);
}

static uint32_t
text_id(rs_event_table_t *table, rs_text_t text)
{
    return intern_within(&table->texts, SIZE_MAX, text.bytes, text.size);
}

static row_key_t
key_in(rs_event_table_t *table, rs_event_context_t context, rs_text_t name)
{
    uint32_t labels = intern_within(&table->label_sets, RS_MAX_LABEL_SETS, context.labels.bytes, context.labels.size);

    return (row_key_t){.thread = context.thread, .labels = labels, .name = text_id(table, name)};
}

/* RS_NONE past a limit. */
static uint32_t
row_in(rs_counter_table_t *counters, const row_key_t *key)
{
    bool whole = key->thread != RS_NONE && key->labels != RS_NONE && key->name != RS_NONE && key->kind != RS_NONE &&
                 key->file != RS_NONE && key->within != RS_NONE;
    uint32_t row = whole && RS_RESERVE(counters->totals, counters->totals.count + 1)
                       ? intern_within(&counters->keys, MAX_ROWS, key, sizeof(*key))
                       : RS_NONE;

    if (row == counters->totals.count) counters->totals.items[counters->totals.count++] = (rs_total_t){0};
    return row;
}

/* NULL, and a loss, without a row. */
static rs_total_t *
count_in(rs_counter_table_t *counters, uint32_t row)
{
    counters->lost += row == RS_NONE;
    if (row == RS_NONE) return NULL;
    counters->totals.items[row].times++;
    return &counters->totals.items[row];
}

void
rs_event_table_add_entry(rs_event_table_t *table, rs_event_context_t context, rs_text_t entered)
{
    pthread_mutex_lock(&table->lock);
    RS_EACH_LABEL (name, entered.bytes, entered.size) {
        row_key_t key = key_in(table, context, (rs_text_t){name, strlen(name)});

        count_in(&table->entries, row_in(&table->entries, &key));
    }
    pthread_mutex_unlock(&table->lock);
}

static void
add_span(rs_event_table_t *table, rs_total_t *total, rs_event_span_t span)
{
    if (table->spans.count == MAX_SPANS || !RS_APPEND(table->spans, span)) {
        table->lost_spans++;
        return;
    }

    uint32_t added = (uint32_t)table->spans.count;
    *(total->last_span ? &table->spans.items[total->last_span - 1].next : &total->first_span) = added;
    total->last_span = added;
}

uint32_t
rs_event_table_event_row(rs_event_table_t *table, rs_event_context_t context, const rs_event_t *event)
{
    pthread_mutex_lock(&table->lock);

    row_key_t key = key_in(table, context, event->name);
    key.kind = text_id(table, event->kind);
    key.file = text_id(table, event->file);
    key.within = text_id(table, event->within);
    key.line = event->line;

    uint32_t row = row_in(&table->events, &key);
    pthread_mutex_unlock(&table->lock);
    return row;
}

void
rs_event_table_add_event(rs_event_table_t *table, uint32_t row, uint64_t start_ns, uint64_t duration_ns)
{
    pthread_mutex_lock(&table->lock);

    rs_total_t *total = count_in(&table->events, row);
    if (total) {
        total->duration_ns += duration_ns;
        add_span(table, total, (rs_event_span_t){start_ns, duration_ns, 0});
    }
    pthread_mutex_unlock(&table->lock);
}

void
rs_event_table_write_losses(rs_event_table_t *table, rs_buffer_t *doc)
{
    pthread_mutex_lock(&table->lock);
    if (table->entries.lost) rs_doc_put_integer(doc, "entries_past_limit", (int64_t)table->entries.lost);
    if (table->events.lost) rs_doc_put_integer(doc, "events_past_limit", (int64_t)table->events.lost);
    if (table->lost_spans) rs_doc_put_integer(doc, "events_off_timeline", (int64_t)table->lost_spans);
    pthread_mutex_unlock(&table->lock);
}

static void
write_entry(const rs_event_table_t *table, const row_key_t *key, const rs_total_t *total, rs_buffer_t *doc)
{
    rs_doc_put_text(doc, "key", rs_pool_at(&table->texts, key->name));
}

static void
write_event(const rs_event_table_t *table, const row_key_t *key, const rs_total_t *total, rs_buffer_t *doc)
{
    rs_doc_put_text(doc, "kind", rs_pool_at(&table->texts, key->kind));
    rs_doc_put_text(doc, "name", rs_pool_at(&table->texts, key->name));
    if (rs_pool_size_of(&table->texts, key->file)) {
        rs_doc_put_text(doc, "file", rs_pool_at(&table->texts, key->file));
        rs_doc_put_integer(doc, "line", key->line);
        rs_doc_put_text(doc, "within", rs_pool_at(&table->texts, key->within));
    }
    rs_doc_put_integer(doc, "duration_ns", (int64_t)total->duration_ns);
    rs_doc_open(doc, "spans", RS_DOC_LIST);
    for (uint32_t span = total->first_span; span; span = table->spans.items[span - 1].next) {
        rs_doc_integer(doc, (int64_t)table->spans.items[span - 1].start_ns);
        rs_doc_integer(doc, (int64_t)table->spans.items[span - 1].duration_ns);
    }
    rs_doc_tag(doc, RS_DOC_END);
}

static void
write_counters(const rs_event_table_t *table, const rs_counter_table_t *counters, rs_contexts_t *contexts,
               rs_buffer_t *doc)
{
    bool events = counters == &table->events;

    if (!counters->totals.count) return;
    rs_doc_open(doc, events ? "events" : "entries", RS_DOC_LIST);
    for (uint32_t row = 0; row < counters->totals.count; row++) {
        if (!counters->totals.items[row].times) continue; /* a checkpoint has come before the row's first event */

        const row_key_t *key = rs_pool_at(&counters->keys, row);
        uint32_t context = rs_contexts_add(contexts, key->thread, rs_pool_at(&table->label_sets, key->labels),
                                           rs_pool_size_of(&table->label_sets, key->labels));

        doc->failed |= context == RS_NONE;
        rs_doc_tag(doc, RS_DOC_MAP);
        rs_doc_put_integer(doc, "context", (int64_t)context - 1);
        rs_doc_put_integer(doc, "times", (int64_t)counters->totals.items[row].times);
        (events ? write_event : write_entry)(table, key, &counters->totals.items[row], doc);
        rs_doc_tag(doc, RS_DOC_END);
    }
    rs_doc_tag(doc, RS_DOC_END);
}

void
rs_event_table_write(rs_event_table_t *table, rs_contexts_t *contexts, rs_buffer_t *doc)
{
    pthread_mutex_lock(&table->lock);
    write_counters(table, &table->entries, contexts, doc);
    write_counters(table, &table->events, contexts, doc);
    pthread_mutex_unlock(&table->lock);
}
