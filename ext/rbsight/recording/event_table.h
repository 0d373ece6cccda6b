/* What a recording counts exactly, in every mode: how often each label was entered, and the program's events, such as
 * queries. It shares no table with the recorder, whose own thread may be exporting a checkpoint at any time. */
#ifndef RS_RECORDING_EVENT_TABLE_H
#define RS_RECORDING_EVENT_TABLE_H

#include <pthread.h>

#include "util/pool.h"

typedef struct {
    const char *bytes; /* valid UTF-8 */
    size_t size;
} rs_text_t;

/* Where something happened. `labels` holds a NUL after each key and each value. */
typedef struct {
    uint32_t thread; /* a group; RS_NONE counts as a loss */
    rs_text_t labels;
} rs_event_context_t;

typedef struct {
    rs_text_t kind, name;
    rs_text_t file, within; /* the calling line's file and method; empty if there is none */
    int line;
} rs_event_t;

typedef struct {
    uint64_t times, duration_ns;
    uint32_t first_span, last_span; /* each plus one */
} rs_total_t;

typedef struct {
    rs_pool_t keys;
    RS_VECTOR(rs_total_t) totals;
    uint64_t lost;
} rs_counter_table_t;

typedef struct {
    uint64_t start_ns, duration_ns; /* from the start of the recording */
    uint32_t next;                  /* of the same row, plus one */
} rs_event_span_t;

typedef struct {
    pthread_mutex_t lock;
    rs_pool_t label_sets, texts;
    rs_counter_table_t entries, events;
    RS_VECTOR(rs_event_span_t) spans;
    uint64_t lost_spans;
    rs_pool_t cache_keys; /* for recording/event_capture.c, and not under the lock: what it has found the rows of */
    RS_VECTOR(uint32_t) cached_rows;
} rs_event_table_t;

struct rs_contexts;

/* Frees what it holds, and leaves it ready for use, also in a forked child. Zeroed counts as holding nothing. */
void rs_event_table_clear(rs_event_table_t *table);
/* Counts an entry for each key of `entered`, labels that the context includes. */
void rs_event_table_add_entry(rs_event_table_t *table, rs_event_context_t context, rs_text_t entered);
/* The row for events like this one, of which one must then be added; RS_NONE past a limit. */
uint32_t rs_event_table_event_row(rs_event_table_t *table, rs_event_context_t context, const rs_event_t *event);
/* Without a row, it is a loss. */
void rs_event_table_add_event(rs_event_table_t *table, uint32_t row, uint64_t start_ns, uint64_t duration_ns);

/* Writes entries of a process's losses. */
void rs_event_table_write_losses(rs_event_table_t *table, rs_buffer_t *doc);
/* Writes its tables, as entries of the document. It adds to the contexts, so those are written afterwards. */
void rs_event_table_write(rs_event_table_t *table, struct rs_contexts *contexts, rs_buffer_t *doc);

#endif
