#include "recording/event_capture.h"

#include "os/clock.h"
#include "tables/origin.h"
#include "util/labels.h"
#include "vm/label_entries.h"
#include "vm/modules.h"
#include "vm/own_stack.h"
#include "vm/private/heap.h"

enum { MAX_CACHE_ENTRIES_SIZE = 256 << 10 };

/* Scratch, kept so that an event costs no malloc(). Only the main Ractor has a recording. */
static rs_buffer_t labels, file, within, cache_entry;
static const char *own_folder;
static bool addresses_are_stale;

static rs_buffer_t *
emptied(rs_buffer_t *buffer)
{
    buffer->size = 0;
    buffer->failed = false;
    return buffer;
}

static rs_text_t
text_of(const rs_buffer_t *buffer)
{
    return (rs_text_t){(const char *)buffer->bytes, buffer->size};
}

bool
rs_events_are_wanted(const rs_recording_t *recording)
{
    return recording && !recording->paused &&
           (!recording->options.after_ns || rs_clock_monotonic_ns() >= recording->warm_at_ns);
}

/* The sampler alone may add to its threads, under its lock; and sites are not kept by thread. */
static uint32_t
thread_group(rs_recording_t *recording)
{
    const char *mode = rs_recording_mode(recording);
    VALUE handle = strcmp(mode, "sites") ? rb_thread_current() : recording->threads.main;
    const uint64_t *found = recording->hears_ractors ? NULL : rs_map_find(&recording->threads.by_handle, handle, 0);
    const rs_thread_t *thread = found ? (const rs_thread_t *)(uintptr_t)*found : NULL;

    if (!thread && strcmp(mode, "sample") != 0) thread = rs_recording_register_thread(recording, handle);
    return thread ? thread->group : RS_NONE;
}

static rs_event_context_t
current_context(rs_recording_t *recording, rs_text_t inner)
{
    emptied(&labels);
    rs_vm_nest_current_labels(&labels);
    if (inner.size) rs_labels_nest(&labels, inner.bytes, inner.size);
    return (rs_event_context_t){labels.failed ? RS_NONE : thread_group(recording), text_of(&labels)};
}

void
rs_events_count_entry(rs_recording_t *recording, VALUE entered)
{
    rs_text_t text = {RSTRING_PTR(entered), (size_t)RSTRING_LEN(entered)};

    rs_event_table_add_entry(&recording->events, current_context(recording, text), text);
}

rs_ended_entry_t
rs_events_time_entry(rs_recording_t *recording, VALUE entered, uint64_t start_ns, uint64_t end_ns)
{
    rs_text_t text = {RSTRING_PTR(entered), (size_t)RSTRING_LEN(entered)};

    return rs_entry_table_add(&recording->entries, current_context(recording, text), text,
                              start_ns > recording->started_ns ? start_ns - recording->started_ns : 0,
                              end_ns > start_ns ? end_ns - start_ns : 0);
}

static bool
is_of_project(VALUE string)
{
    rs_buffer_add(emptied(&file), RSTRING_PTR(string), (size_t)RSTRING_LEN(string));
    rs_buffer_add(&file, "", 1);

    const char *path = (const char *)file.bytes;
    if (file.failed || *path == '<' || *path == '(') return false;
    if (!strncmp(path, own_folder, strlen(own_folder)) && path[strlen(own_folder)] == '/') return false;
    return rs_origin_of(path, NULL) == RS_ORIGIN_APP;
}

static void
name_calling_line(const rs_vm_frame_t *frame, rs_event_t *event)
{
    rs_code_t code;

    if (!frame->iseq || !rs_vm_describe(frame, &code)) return;
    rs_vm_add_string(emptied(&file), code.path);
    emptied(&within);
    if (code.owner && code.kind != RS_CODE_BODY) {
        rs_vm_add_owner(&within, code.owner, &(rs_unnamed_t){0});
        rs_vm_add_id(&within, code.name);
    } else {
        rs_vm_add_string(&within, code.label);
    }
    event->file = text_of(&file);
    event->within = text_of(&within);
    event->line = rs_vm_line_of(frame);
}

static void
note_gc(void *unused)
{
    addresses_are_stale = true;
}

/* All that decides an event's row, with the calling frame as its addresses. RS_NONE without memory. */
static uint32_t
intern_cache_entry(rs_event_table_t *table, rs_event_context_t context, const rs_vm_frame_t *frame,
                   const rs_event_t *event)
{
    const uintptr_t head[] = {frame->position, frame->iseq,         frame->method,
                              context.thread,  context.labels.size, event->kind.size};

    if (addresses_are_stale || table->cache_keys.storage.size > MAX_CACHE_ENTRIES_SIZE) {
        rs_pool_free(&table->cache_keys);
        table->cached_rows.count = 0;
        addresses_are_stale = false;
    }
    rs_buffer_add(emptied(&cache_entry), head, sizeof(head));
    rs_buffer_add(&cache_entry, context.labels.bytes, context.labels.size);
    rs_buffer_add(&cache_entry, event->kind.bytes, event->kind.size);
    rs_buffer_add(&cache_entry, event->name.bytes, event->name.size);
    if (cache_entry.failed || !RS_RESERVE(table->cached_rows, table->cached_rows.count + 1)) return RS_NONE;
    return rs_pool_intern(&table->cache_keys, cache_entry.bytes, cache_entry.size);
}

/* Most events are like an earlier one, and then the calling line need not be named again. */
static uint32_t
row_of(rs_recording_t *recording, rs_event_t event)
{
    rs_event_table_t *table = &recording->events;
    rs_vm_frame_t frame;

    RS_HEAP_FOLLOW_GC("rbsight/cache_keys", note_gc, note_gc);
    own_folder = recording->options.own_folder;
    if (!rs_vm_find_frame(is_of_project, &frame)) frame = (rs_vm_frame_t){0};

    rs_event_context_t context = current_context(recording, (rs_text_t){0});
    uint32_t cached = intern_cache_entry(table, context, &frame, &event);
    if (cached < table->cached_rows.count) return table->cached_rows.items[cached];
    name_calling_line(&frame, &event);

    uint32_t row = rs_event_table_event_row(table, context, &event);
    if (cached != RS_NONE) table->cached_rows.items[table->cached_rows.count++] = row;
    return row;
}

void
rs_events_count_event(rs_recording_t *recording, rs_text_t kind, rs_text_t name, uint64_t start_ns, uint64_t end_ns)
{
    /* Only the part since recording began or was resumed counts. */
    uint64_t from_ns = start_ns > recording->resumed_ns ? start_ns : recording->resumed_ns;

    rs_event_table_add_event(&recording->events, row_of(recording, (rs_event_t){.kind = kind, .name = name}),
                             from_ns - recording->started_ns, end_ns > from_ns ? end_ns - from_ns : 0);
}
