/* How long each entry into a label took, in bounded space.
 *
 * A histogram counts them all. Some are also kept singly, with their samples: the slowest of each set of labels, and a
 * random choice from each quarter of an octave. Rare durations are thus all kept, and common ones stand for others. */
#ifndef RS_TABLES_DURATIONS_H
#define RS_TABLES_DURATIONS_H

#include "util/map.h"

enum { RS_SLOWEST_KEPT = 10 };

/* `labels` is a dense id, and the last `keys` of them were entered. */
typedef struct {
    uint32_t thread, labels, keys;
} rs_series_t;

/* A bucket of the histogram, at most 1/64 wide. */
typedef struct {
    rs_series_t series;
    uint32_t bucket;
    uint64_t times, duration_ns;
} rs_duration_cell_t;

typedef struct {
    uint64_t serial, start_ns, duration_ns;
    uint32_t thread, cell, random;
} rs_kept_entry_t;

typedef struct {
    uint64_t serial, time_ns;
    uint32_t node;
    bool is_exact; /* a wait that was timed, as opposed to a sample that stands for its interval */
} rs_entry_sample_t;

typedef struct {
    uint32_t first_thread;
    struct {
        uint64_t serial, duration_ns;
    } slowest[RS_SLOWEST_KEPT]; /* the slowest first */
} rs_label_durations_t;

/* Zeroed is empty. */
typedef struct {
    RS_VECTOR(rs_label_durations_t) labels;
    RS_VECTOR(rs_duration_cell_t) cells;
    RS_VECTOR(rs_kept_entry_t) kept; /* by serial */
    RS_VECTOR(rs_entry_sample_t) samples;
    rs_map_t cell_ids, strata;
    uint64_t serial, random, lost;
    unsigned halvings; /* of how many are kept from each stratum */
    bool is_full;
} rs_durations_t;

/* Returns the entry's serial if it is kept, else 0. */
uint64_t rs_durations_add(rs_durations_t *table, rs_series_t series, uint64_t start_ns, uint64_t duration_ns);
/* Adds all the samples of one entry. It reorders `samples`. */
void rs_durations_add_samples(rs_durations_t *table, rs_entry_sample_t *samples, size_t count);
/* How many entries a kept one stands for; 0 if it is no longer wanted. */
uint64_t rs_durations_weight(const rs_durations_t *table, const rs_kept_entry_t *entry);
/* Forgets the entries that are no longer wanted. */
void rs_durations_prune(rs_durations_t *table);
/* Its index in `kept`, or RS_NONE. */
uint32_t rs_durations_find(const rs_durations_t *table, uint64_t serial);
void rs_durations_free(rs_durations_t *table);

#endif
