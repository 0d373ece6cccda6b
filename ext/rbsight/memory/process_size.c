#include "memory/process_size.h"

#include <stdio.h>

#include "format/document.h"
#include "os/pages.h"
#include "vm/private/heap.h"
#include "vm/private/jit_counters.h"

rs_process_size_t
rs_process_size_begin(void)
{
    rs_process_size_t size = {.resident = rs_pages_resident_bytes()};
    rs_jit_counters_t counters = {0};

    if (rs_vm_can_read(RS_VM_EXECUTION)) rs_vm_read_jit_counters(&counters);
    for (size_t i = 0; i < counters.count; i++) {
        if (strstr(counters.items[i].name, "code_bytes")) size.jit += (uint64_t)counters.items[i].value;
    }
    RS_RELEASE(counters);
    return size;
}

typedef struct {
    rs_process_size_t *size;
    bool (*is_live)(VALUE object, void *data);
    void *data;
} count_t;

static void
count_slot(VALUE object, size_t slot_size, void *data)
{
    const count_t *count = data;

    if (object && count->is_live(object, count->data)) {
        count->size->live += rs_heap_size_of(object);
    } else {
        count->size->free += object && rs_is_container(object) ? rs_heap_size_of(object) : slot_size;
    }
}

void
rs_process_size_add_heap(rs_process_size_t *size, bool (*is_live)(VALUE object, void *data), void *data)
{
    rs_heap_each_slot(count_slot, &(count_t){size, is_live, data});
    size->is_known = true;
}

void
rs_process_size_write(const rs_process_size_t *size, const char *suffix, rs_buffer_t *details)
{
    static const char *const NAMES[] = {"resident", "live", "free", "jit"};
    const uint64_t values[] = {size->resident, size->live, size->free, size->jit};
    char key[64];

    for (size_t i = 0; size->is_known && i < RS_LENGTH(NAMES); i++) {
        (void)snprintf(key, sizeof(key), "%s_bytes_%s", NAMES[i], suffix);
        rs_doc_put_integer(details, key, (int64_t)values[i]);
    }
}
