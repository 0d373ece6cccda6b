#include "unwind/merge_stacks.h"

typedef struct {
    const rs_native_link_t *frames;
    size_t count;
    size_t placed;    /* so many lie outside the last Ruby frame */
    size_t unclaimed; /* the first that could be the next C method's function */
    size_t next_run;
} strand_t;

static size_t
run_from(const strand_t *native, size_t start)
{
    while (start < native->count && !native->frames[start].starts_run) start++;
    return start;
}

/* A frame is pushed a moment before its run starts. The innermost native frame stays the innermost. */
static void
enter_run(strand_t *native)
{
    if (native->next_run < native->count) {
        native->placed = native->next_run + 1;
        native->next_run = run_from(native, native->placed);
    } else if (native->placed + 1 < native->count) {
        native->placed = native->count - 1;
    }
    native->unclaimed = native->placed;
}

/* A function that ended in a tail call has no frame. Its method then goes just inside the code that called it. */
static void
enter_c_method(strand_t *native, uint64_t function)
{
    for (size_t i = native->unclaimed; i < native->next_run; i++) {
        if (native->frames[i].runs_ruby) native->placed = native->unclaimed = i + 1;
        if (native->frames[i].function != function) continue;
        native->placed = i;
        native->unclaimed = i + 1;
        return;
    }
}

void
rs_merge_native_stack(const uint64_t *ruby, size_t ruby_count, const rs_native_link_t *native, size_t native_count,
                      bool complete, uint32_t *outside)
{
    strand_t strand = {native, native_count, 0, 0, 0};
    int64_t spare_entries = 0;

    /* Runs and entries pair up from the root, or where that is missing from the other end. */
    for (size_t i = 0; !complete && i < ruby_count; i++) spare_entries += ruby[i] == RS_LINK_ENTRY;
    for (size_t i = 0; !complete && i < native_count; i++) spare_entries -= native[i].starts_run;
    strand.next_run = run_from(&strand, 0);
    for (; spare_entries < 0; spare_entries++) enter_run(&strand);

    for (size_t i = 0; i < ruby_count; i++) {
        if (spare_entries) {
            spare_entries -= ruby[i] == RS_LINK_ENTRY;
        } else if (ruby[i] == RS_LINK_ENTRY) {
            enter_run(&strand);
        } else if (ruby[i] != RS_LINK_NONE) {
            enter_c_method(&strand, ruby[i]);
        }
        outside[i] = (uint32_t)strand.placed;
    }
}
