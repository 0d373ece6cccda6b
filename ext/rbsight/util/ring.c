#include "util/ring.h"

static uint64_t
aligned(size_t size)
{
    return (size + 7) & ~(uint64_t)7;
}

void *
rs_ring_claim(rs_ring_t *ring, size_t least, size_t *room)
{
    /* Acquire: the reader must be done with the bytes before they are written again. */
    uint64_t ends = atomic_load_explicit(&ring->ends, memory_order_acquire);
    uint32_t written = (uint32_t)ends;

    /* A reader that has caught up changes nothing, so no update of its can be lost here. */
    if (written && written == ends >> 32) {
        atomic_store_explicit(&ring->ends, 0, memory_order_relaxed);
        written = 0;
    }
    *room = ring->size - written;
    return ring->bytes && *room >= aligned(least) ? ring->bytes + written : NULL;
}

void
rs_ring_publish(rs_ring_t *ring, size_t size)
{
    atomic_fetch_add_explicit(&ring->ends, aligned(size), memory_order_release);
}

void *
rs_ring_peek(rs_ring_t *ring)
{
    uint64_t ends = atomic_load_explicit(&ring->ends, memory_order_acquire);

    return (uint32_t)ends == ends >> 32 ? NULL : ring->bytes + (ends >> 32);
}

void
rs_ring_release(rs_ring_t *ring, size_t size)
{
    atomic_fetch_add_explicit(&ring->ends, aligned(size) << 32, memory_order_release);
}
