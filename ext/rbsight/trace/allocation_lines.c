#include "trace/allocation_lines.h"

#include "format/document.h"
#include "recording/allocation_hooks.h"
#include "recording/session.h"
#include "trace/state.h"
#include "vm/modules.h"
#include "vm/ractors.h"

enum { MAX_ROWS = 1000000 };

/* The start of a row's key. The file and the class follow as texts, so that no object is held. */
typedef struct {
    int64_t fiber_id, line;
} place_t;

static struct {
    rs_pool_t keys;
    RS_VECTOR(uint64_t) counts;
    rs_buffer_t scratch;
    bool hooked, incomplete;
} lines;

static bool
count(place_t place, VALUE file, VALUE klass)
{
    rs_buffer_t *key = &lines.scratch;

    key->size = 0;
    key->defers_conversion = true;
    rs_buffer_add(key, &place, sizeof(place));
    rs_vm_add_string(key, file);
    rs_buffer_add(key, "", 1);
    rs_vm_add_module_name(key, klass);
    if (key->failed || !RS_RESERVE(lines.counts, lines.counts.count + 1)) return false;

    uint32_t id = lines.counts.count < MAX_ROWS ? rs_pool_intern(&lines.keys, key->bytes, key->size)
                                                : rs_pool_find(&lines.keys, key->bytes, key->size);
    if (id == RS_NONE) return false;
    if (id == lines.counts.count) lines.counts.items[lines.counts.count++] = 0;
    lines.counts.items[id]++;
    return true;
}

/* Inside the allocator. The tracer notes a call of Ractor.new before that allocates, which is in time to unhook. */
static void
on_allocation(VALUE unused, rb_trace_arg_t *event)
{
    rs_recording_t *recording = rs_session_recording();
    VALUE object = rb_tracearg_object(event);

    if (!recording || rs_allocation_hooks_must_leave()) return;
    if (RS_VM_RACTORS_CRASH_NEWOBJ_HOOKS && (recording->losses[RS_LOSS_RACTORS] || rs_ractors_were_seen())) {
        rs_allocation_lines_count(false);
        lines.incomplete = true;
        return;
    }
    /* The VM's own objects have no class. */
    if (recording->paused || RB_TYPE_P(object, T_IMEMO) || RB_TYPE_P(object, T_ICLASS) || !RBASIC_CLASS(object)) return;

    /* A thread that has made no call has no entry in the result. */
    const uint64_t *found = rs_map_find(&recording->threads.by_handle, rb_thread_current(), 0);
    const rs_shadow_t *shadow = found ? ((const rs_traced_thread_t *)(uintptr_t)*found)->shadow : NULL;
    lines.incomplete |= shadow && !count((place_t){(int64_t)shadow->serial, FIX2INT(rb_tracearg_lineno(event))},
                                         rb_tracearg_path(event), rb_class_real(RBASIC_CLASS(object)));
}

void
rs_allocation_lines_count(bool on)
{
    if (on == lines.hooked) return;
    lines.incomplete = on && RS_VM_RACTORS_CRASH_NEWOBJ_HOOKS && rs_ractors_were_seen();
    lines.hooked = on && !lines.incomplete;
    if (lines.hooked) rs_allocation_hook_add(on_allocation, NULL);
    if (!on) rs_allocation_hook_remove(on_allocation);
}

static void
write_row(uint32_t id, rs_buffer_t *doc)
{
    const place_t *place = rs_pool_at(&lines.keys, id);
    const char *file = (const char *)(place + 1), *class_name = file + strlen(file) + 1;

    rs_doc_tag(doc, RS_DOC_MAP);
    rs_doc_put_integer(doc, "fiber_id", place->fiber_id);
    rs_names_put_deferred(doc, "file", file, strlen(file));
    rs_doc_put_integer(doc, "line", place->line);
    rs_names_put_deferred(doc, "class_name", class_name, strlen(class_name));
    rs_doc_put_integer(doc, "count", (int64_t)lines.counts.items[id]);
    rs_doc_tag(doc, RS_DOC_END);
}

void
rs_allocation_lines_take(rs_buffer_t *doc)
{
    rs_doc_tag(doc, RS_DOC_MAP);
    rs_doc_put_flag(doc, "incomplete", lines.incomplete);
    rs_doc_open(doc, "rows", RS_DOC_LIST);
    for (uint32_t id = 0; id < lines.counts.count; id++) write_row(id, doc);
    rs_doc_tag(doc, RS_DOC_END);
    rs_doc_tag(doc, RS_DOC_END);
    rs_pool_free(&lines.keys);
    RS_RELEASE(lines.counts);
    rs_buffer_free(&lines.scratch);
}
