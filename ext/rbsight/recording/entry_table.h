/* The durations of a recording's entries into labels, in every mode. It has a lock of its own: the program adds to it
 * while the sampler's threads may be using it. */
#ifndef RS_RECORDING_ENTRY_TABLE_H
#define RS_RECORDING_ENTRY_TABLE_H

#include "recording/event_table.h"
#include "tables/durations.h"

typedef struct {
    pthread_mutex_t lock;
    rs_pool_t label_sets;
    rs_durations_t durations;
} rs_entry_table_t;

/* An entry that has just ended. Times count from the start of the recording. */
typedef struct {
    uint64_t serial; /* 0 unless it is kept singly */
    uint64_t start_ns;
    uint32_t labels; /* in `label_sets`, or RS_NONE */
    bool is_request; /* then it has run under the labels of middleware, as its route was not known */
} rs_ended_entry_t;

struct rs_export;

/* Frees what it holds, and leaves it ready for use, also in a forked child. */
void rs_entry_table_clear(rs_entry_table_t *table);
/* `scene` includes the labels that were entered. */
rs_ended_entry_t rs_entry_table_add(rs_entry_table_t *table, rs_event_context_t scene, rs_text_t entered,
                                    uint64_t start_ns, uint64_t duration_ns);
void rs_entry_table_write_losses(rs_entry_table_t *table, rs_buffer_t *doc);
/* Writes its tables, as entries of the document. It adds to the contexts, so those are written afterwards. */
void rs_entry_table_write(rs_entry_table_t *table, const struct rs_export *export, struct rs_contexts *contexts,
                          rs_buffer_t *doc);

#endif
