#include "os/memory_reader.h"

#include <errno.h>
#include <sys/uio.h>

static const uint8_t *
find_saved(const rs_memory_reader_t *reader, const rs_range_t *range)
{
    const rs_region_t *regions = reader->saved.items;
    size_t after = 0;

    for (size_t end = reader->saved.count; after < end;) {
        size_t middle = after + (end - after) / 2;

        if (regions[middle].address <= range->address) {
            after = middle + 1;
        } else {
            end = middle;
        }
    }
    /* Regions may overlap. */
    while (after--) {
        rs_region_t region = regions[after];

        if (rs_region_holds(region, range->address, range->size))
            return region.bytes + (range->address - region.address);
    }
    return NULL;
}

static bool
read_saved(rs_memory_reader_t *reader, const rs_range_t *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!ranges[i].size) continue;

        const uint8_t *bytes = find_saved(reader, &ranges[i]);
        if (!bytes) {
            reader->error = EFAULT;
            return false;
        }
        memcpy(ranges[i].copy, bytes, ranges[i].size);
    }
    return true;
}

static rs_region_t
next_region(rs_cursor_t *saved)
{
    uint64_t address = rs_cursor_unsigned(saved, 8), size = rs_cursor_unsigned(saved, 4);
    rs_region_t region = rs_cursor_split(saved, size).rest;

    region.address = address;
    return region;
}

static bool
is_in_log(const rs_buffer_t *log, const rs_range_t *range)
{
    for (rs_cursor_t cursor = {{log->bytes, log->size, 0}, false}; cursor.rest.size;) {
        if (rs_region_holds(next_region(&cursor), range->address, range->size)) return true;
    }
    return !range->size;
}

static void
save(rs_buffer_t *log, const rs_range_t *range)
{
    uint32_t size = (uint32_t)range->size;

    if (is_in_log(log, range)) return;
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

static int
by_address(const void *one, const void *other)
{
    const rs_region_t *left = one, *right = other;

    if (left->address != right->address) return left->address < right->address ? -1 : 1;
    return (left->bytes > right->bytes) - (left->bytes < right->bytes);
}

rs_memory_reader_t
rs_memory_saved(const void *bytes, size_t size)
{
    rs_memory_reader_t reader = {.read = read_saved};

    for (rs_cursor_t cursor = {{bytes, size, 0}, false}; cursor.rest.size;) {
        rs_region_t region = next_region(&cursor);

        if (region.size && !RS_APPEND(reader.saved, region)) break;
    }
    if (reader.saved.count) qsort(reader.saved.items, reader.saved.count, sizeof(rs_region_t), by_address);
    return reader;
}

void
rs_memory_free(rs_memory_reader_t *reader)
{
    RS_RELEASE(reader->saved);
}
