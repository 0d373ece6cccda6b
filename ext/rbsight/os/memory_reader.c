#include "os/memory_reader.h"

#include <errno.h>
#include <sys/uio.h>

static const uint8_t *
find_saved(rs_region_t saved, const rs_range_t *range)
{
    for (rs_cursor_t cursor = {saved, false}; cursor.rest.size;) {
        uint64_t address = rs_cursor_unsigned(&cursor, 8), size = rs_cursor_unsigned(&cursor, 4);
        rs_region_t region = rs_cursor_split(&cursor, size).rest;

        region.address = address;
        if (rs_region_holds(region, range->address, range->size)) return region.bytes + (range->address - address);
    }
    return NULL;
}

static bool
read_saved(rs_memory_reader_t *reader, const rs_range_t *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!ranges[i].size) continue;

        const uint8_t *bytes = find_saved(reader->saved, &ranges[i]);
        if (!bytes) {
            reader->error = EFAULT;
            return false;
        }
        memcpy(ranges[i].copy, bytes, ranges[i].size);
    }
    return true;
}

static void
save(rs_buffer_t *log, const rs_range_t *range)
{
    uint32_t size = (uint32_t)range->size;

    if (!size || find_saved((rs_region_t){log->bytes, log->size, 0}, range)) return;
    rs_buffer_add(log, &range->address, sizeof(range->address));
    rs_buffer_add(log, &size, sizeof(size));
    rs_buffer_add(log, range->copy, size);
}

/* The process runs on, and cannot tell. */
static bool
read_process(rs_memory_reader_t *reader, const rs_range_t *ranges, size_t count)
{
    struct iovec here[RS_MOST_RANGES] = {0}, there[RS_MOST_RANGES] = {0};
    size_t total = 0;

    for (size_t i = 0; i < count; i++) {
        here[i] = (struct iovec){ranges[i].copy, ranges[i].size};
        there[i] = (struct iovec){(void *)(uintptr_t)ranges[i].address, ranges[i].size};
        total += ranges[i].size;
    }

    ssize_t copied = process_vm_readv(reader->pid, here, count, there, count, 0);
    if (copied < 0 || (size_t)copied != total) {
        reader->error = copied < 0 ? errno : EFAULT;
        return false;
    }
    for (size_t i = 0; reader->log && i < count; i++) save(reader->log, &ranges[i]);
    return true;
}

rs_memory_reader_t
rs_memory_of_process(int pid)
{
    return (rs_memory_reader_t){.read = read_process, .pid = pid};
}

rs_memory_reader_t
rs_memory_saved(const void *bytes, size_t size)
{
    return (rs_memory_reader_t){.read = read_saved, .saved = {bytes, size, 0}};
}
