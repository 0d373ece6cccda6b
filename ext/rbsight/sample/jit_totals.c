#include "sample/jit_totals.h"

#include "vm/private/jit_counters.h"

static rs_jit_counters_t first, last;

void
rs_jit_totals_begin(void)
{
    last.count = 0;
    if (rs_vm_can_read(RS_VM_EXECUTION)) rs_vm_read_jit_counters(&first);
}

void
rs_jit_totals_conclude(rs_recording_t *recording)
{
    const char *jit = rs_vm_can_read(RS_VM_EXECUTION) ? rs_vm_read_jit_counters(&last) : NULL;
    char *name = jit ? strdup(jit) : NULL;

    if (!name) return;
    free(recording->options.jit);
    recording->options.jit = name;
}

void
rs_jit_totals_write(rs_buffer_t *details)
{
    for (size_t i = 0; i < last.count; i++) {
        rs_jit_counter_t counter = last.items[i];

        for (size_t j = 0; j < first.count && !counter.is_level; j++) {
            /* The program may have reset them. */
            if (!strcmp(first.items[j].name, counter.name) && first.items[j].value <= counter.value)
                counter.value -= first.items[j].value;
        }
        rs_doc_put_integer(details, counter.name, counter.value);
    }
}

void
rs_jit_totals_free(void)
{
    RS_RELEASE(first);
    RS_RELEASE(last);
}
