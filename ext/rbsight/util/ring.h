/* Records of any size, from one writer to one reader, without locks or allocation. The writer goes round to the start
 * whenever the reader has caught up, so only the first few pages are ever touched. */
#ifndef RS_UTIL_RING_H
#define RS_UTIL_RING_H

#include <stdatomic.h>

#include "util/base.h"

typedef struct {
    uint8_t *bytes; /* the owner's, aligned to 8 */
    uint32_t size;
    _Atomic uint64_t ends; /* where the writer is, and in the upper half the reader */
} rs_ring_t;

/* For the writer, also in a signal handler. NULL if fewer than `least` bytes are free; else `*room` says how many. */
void *rs_ring_claim(rs_ring_t *ring, size_t least, size_t *room);
void rs_ring_publish(rs_ring_t *ring, size_t size);

/* For the reader: the oldest record or NULL. It stays valid until it is released, by its published size. */
void *rs_ring_peek(rs_ring_t *ring);
void rs_ring_release(rs_ring_t *ring, size_t size);

#endif
