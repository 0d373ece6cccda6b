/* Reads a process's memory, this one's or another's, or memory that was saved from one. A bad address is never a
 * crash. Linux only. */
#ifndef RS_OS_MEMORY_READER_H
#define RS_OS_MEMORY_READER_H

#include "util/cursor.h"

#define RS_MOST_RANGES 10

typedef struct {
    uint64_t address;
    size_t size;
    void *copy;
} rs_range_t;

typedef struct rs_memory_reader {
    /* Copies the ranges in their order, as close together in time as it can. False unless it has copied them all. */
    bool (*read)(struct rs_memory_reader *reader, const rs_range_t *ranges, size_t count);
    int error; /* the errno of the last failure */
    int pid;
    RS_VECTOR(rs_region_t) saved; /* by address */
    rs_buffer_t *log;             /* if set, gets all that is read from a process, in the form of saved memory */
} rs_memory_reader_t;

rs_memory_reader_t rs_memory_of_process(int pid);
/* Any bytes will do, and they must outlast the reader. They are read as: an address (8 bytes), a size (4), that many
 * bytes, and so on. */
rs_memory_reader_t rs_memory_saved(const void *bytes, size_t size);
void rs_memory_free(rs_memory_reader_t *reader);

static inline bool
rs_memory_read(rs_memory_reader_t *reader, uint64_t address, void *copy, size_t size)
{
    return reader->read(reader, &(rs_range_t){address, size, copy}, 1);
}

#endif
