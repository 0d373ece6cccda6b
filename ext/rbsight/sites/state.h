/* What the files of the site recorder share. Everything runs with the GVL. */
#ifndef RS_SITES_STATE_H
#define RS_SITES_STATE_H

#include "recording/recording.h"
#include "vm/hooks.h"
#include "vm/private/call_data.h"

/* How many classes a site remembers: the largest polymorphic cache that is simulated. */
#define RS_WAYS 8
#define RS_MAX_SHAPES 8

/* In the order in which they win a tie. */
typedef enum {
    RS_MISS_METHOD_MISSING,
    RS_MISS_SINGLETON,
    RS_MISS_INVALIDATION,
    RS_MISS_POLYMORPHISM,
    RS_MISS_COLD,
    RS_MISS_CAUSE_COUNT
} rs_miss_cause_t;

/* The shapes of `self` in a method that uses instance variables. */
typedef struct {
    uint32_t function, klass; /* the class is that of the last change */
    int line;
    uint32_t last, seen[RS_MAX_SHAPES], distinct;
    bool too_complex;
    uint64_t changes;
} rs_shapes_t;

typedef struct {
    uint32_t klass, target; /* both are functions of the recording's names */
    bool singleton;
    uint64_t calls;
} rs_receiver_t;

/* A class that the site has seen lately, with what it resolved to. */
typedef struct {
    VALUE klass;
    uintptr_t target; /* its method entry or id; 0 after a GC */
    rs_shapes_t *shapes;
    uint32_t receiver;
} rs_way_t;

typedef struct rs_site_record rs_site_record_t;

/* A site's counts under one set of labels. Calls that C code makes on a site's behalf have a tally of their own. */
typedef struct {
    uint64_t calls, hits_at[RS_WAYS]; /* by how many other classes came since this one last did */
    rs_way_t *ways;                   /* the most recent first */
    RS_VECTOR(rs_receiver_t) receivers;
    uint32_t context, name, way_count, classes; /* `classes` stops at RS_WAYS + 1 */
    ID called_from_c;
    uint64_t misses[RS_MISS_CAUSE_COUNT];
    rs_way_t only_way;
} rs_tally_t;

struct rs_site_record {
    const rs_call_cache_t *last_cache; /* followed through each GC, so that no other cache can take its address */
    VALUE last_class;
    rs_tally_t *tally; /* of its own calls, the one used last */
    rs_site_t site;    /* NULL once its code has been freed */
    VALUE iseq;
    rs_site_info_t info;
    uint32_t function, name; /* the enclosing function, and the string that the site calls */
    rs_site_record_t *inlined_new;
    rs_site_record_t *successor;         /* the record that then holds its counts */
    bool hidden;                         /* rbsight's own, or no call of the program */
    bool listed, ran_unseen, observable; /* for a site without calls */
};

typedef struct {
    rs_recording_t *recording;
    rs_execution_context_t fiber; /* NULL sends the next event down the slow path */
    uint32_t root, context;       /* the tree's nodes for no labels, and for that fiber's */
    rs_map_t records;             /* rs_site_t => rs_site_record_t */
    rs_map_t tallies;             /* (record, context and name called from C) => rs_tally_t */
    rs_map_t shapes;              /* iseq of a method that has been called => its rs_shapes_t, or 0 */
    rs_map_t warm;                /* rs_site_t => the cache that it had when recording began */
    rs_map_t bodies; /* function + 1 => the first iseq of a file or class body, kept for its uncalled sites */
    rs_map_t retired, retired_shapes;   /* as `records` and `shapes`, of freed code, by its place in the source */
    RS_VECTOR(rs_site_record_t *) dead; /* during a GC */
    RS_VECTOR(rs_map_entry_t) dead_tallies;
    rs_map_t changes; /* the name of a method or module + 1 => its latest change's number and node */
    uint32_t change_count;
    rs_map_t invalidations; /* (node + 1, cause and name) => count */
    uint64_t events, counted_events, counts_from_ns;
    uint64_t unusual_events, unusual_ns; /* beyond the fast path's cost; the time includes that of invalidations */
    ID id_initialize, id_method_missing;
    bool counting;
    bool saw_whole_run, methods_lost; /* whether `shapes` has every method that ran */

    VALUE costs; /* name => nanoseconds, from Rbsight::MissCosts */
    uint64_t event_ps;
    bool hooked, collected, hears_of_gc;
} rs_sites_t;

#define RS_EACH_SITE_RECORD(sites, record) RS_MAP_EACH_POINTER (&(sites)->records, rs_site_record_t, record)

/* recorder.c */

/* Whether calls and invalidations count just now. Brings `fiber` and `context` up to date. */
bool rs_sites_are_counting(rs_sites_t *sites);

/* hook.c */

void rs_sites_hook(VALUE data, rb_trace_arg_t *event);

/* table.c */

/* Finds or adds. NULL past the limit on sites. `caller` may hold the iseq alone. */
rs_site_record_t *rs_sites_record(rs_sites_t *sites, rs_site_t site, const rs_vm_frame_t *caller, size_t position);
rs_tally_t *rs_sites_tally(rs_sites_t *sites, rs_site_record_t *record, ID called_from_c);
/* The row of the tally's receivers for this class and target. */
uint32_t rs_sites_receiver(rs_sites_t *sites, rs_tally_t *tally, VALUE klass, uint32_t target);
uint32_t rs_sites_receiver_row(rs_sites_t *sites, rs_tally_t *tally, rs_receiver_t receiver);
/* NULL if the method has no instance variables. */
rs_shapes_t *rs_sites_shapes(rs_sites_t *sites, VALUE iseq, uint32_t function);
void rs_sites_note_shape(rs_sites_t *sites, rs_shapes_t *shapes, VALUE object);
bool rs_sites_is_object_singleton(VALUE klass);
void rs_sites_free_tally(rs_tally_t *tally);
void rs_sites_free_table(rs_sites_t *sites);

/* retirement.c */

void rs_sites_start_retiring(rs_sites_t *sites);
/* Also before a Ractor starts, which could crash in the hook or switch it off. */
void rs_sites_stop_retiring(rs_sites_t *sites);
void rs_sites_mark(rs_sites_t *sites);
void rs_sites_update_addresses(void *state);

/* invalidations.c */

void rs_invalidations_watch(void);
/* For a Ruby method that C has called: it may be the program's override of a hook such as method_added. */
void rs_invalidations_note_call(rs_sites_t *sites, ID name, VALUE self, rs_frame_address_t depth);
/* A site has found its cache stale, and now calls the method of this name and owner. */
void rs_invalidations_blame(rs_sites_t *sites, ID name, VALUE owner, VALUE receiver_class);
void rs_invalidations_write(rs_sites_t *sites, rs_export_t *export, rs_buffer_t *doc);

/* serialize.c */

/* Adds the sites of the project's own files that have no calls. */
void rs_sites_add_uncalled(rs_sites_t *sites);
void rs_sites_write(void *state, rs_export_t *export, rs_buffer_t *doc);

#endif
