/* What keeps the heap's objects alive, and how that has grown while recording. */
#ifndef RS_MEMORY_HOLDERS_H
#define RS_MEMORY_HOLDERS_H

#include "memory/heap_graph.h"
#include "memory/objects.h"
#include "memory/process_size.h"

/* The bytes of a row's objects that one node of the recording's tree made. */
typedef struct {
    uint32_t row, node;
    uint64_t bytes;
} rs_holder_origin_t;

typedef struct {
    rs_recording_t *recording;
    const rs_objects_t *objects;
    void *objects_state;
    rs_process_size_t at_start, at_end;
    rs_heap_graph_t heap; /* only its tree, once the holders have been found */
    RS_VECTOR(rs_holder_origin_t) origins;
} rs_holders_t;

/* Both walk the heap, at a safepoint with no other Ractor running. The second needs the GC disabled until
 * rs_holders_add_up(), and its answer lasts until then. */
void rs_holders_note_start(rs_holders_t *holders);
rs_reachable_t rs_holders_walk(rs_holders_t *holders);
/* After the objects have been measured. */
void rs_holders_add_up(rs_holders_t *holders);
void rs_holders_write(const rs_holders_t *holders, rs_export_t *export, rs_buffer_t *doc);
/* Drops what was found. */
void rs_holders_clear(rs_holders_t *holders);

#endif
