#include "recording/paths.h"

#include "util/labels.h"
#include "vm/modules.h"

uint32_t
rs_paths_pseudo_frame(rs_recording_t *recording, const char *name)
{
    rs_names_t *names = &recording->names;

    return rs_names_code_frame(names, rs_names_pseudo_function(names, name), 0);
}

uint32_t
rs_paths_lookup_frame(rs_recording_t *recording, ID name)
{
    rs_names_t *names = &recording->names;

    rs_buffer_add_text(&names->scratch, name ? "(lookup of " : "(lookup");
    if (name) rs_vm_add_id(&names->scratch, name);
    rs_buffer_add_text(&names->scratch, ")");

    rs_function_key_t key = {
        .name = rs_names_take_scratch(names), .kind = RS_FUNCTION_VM, .category = RS_CATEGORY_LOOKUP};
    return rs_names_code_frame(names, rs_names_foreign_function(names, &key, 0), 0);
}

static uint32_t
name_frame(rs_recording_t *recording, const rs_vm_frame_t *raw)
{
    rs_names_t *names = &recording->names;
    rs_code_t code;

    if (!rs_vm_describe(raw, &code)) return rs_paths_pseudo_frame(recording, "(unknown)");

    int line = raw->iseq ? rs_vm_line_of(raw) : 0;
    if (code.kind == RS_CODE_RESCUE) return rs_names_frame(names, (rs_frame_t){.kind = RS_FRAME_CLAUSE, .line = line});
    return rs_names_code_frame(names, rs_names_function(names, &code), line);
}

uint32_t
rs_paths_frame(rs_recording_t *recording, const rs_vm_frame_t *raw)
{
    enum { POSITION_BITS = 16 }; /* what an address leaves free of a word */
    uintptr_t place = raw->iseq << POSITION_BITS | raw->position;
    uintptr_t first = place ? place : raw->method, second = place ? raw->method : 1;

    if (raw->position >> POSITION_BITS) return name_frame(recording, raw);

    const uint64_t *cached = rs_map_find(&recording->frame_cache, first, second);
    if (cached) return (uint32_t)*cached;
    if (rs_vm_is_label_frame(raw)) return rs_names_labels_frame(&recording->names, raw->method);

    uint32_t frame = name_frame(recording, raw);
    rs_recording_cache(recording, first, second, frame, raw->iseq, raw->method);
    return frame;
}

/* A rescue or ensure clause is no call: it takes its method's place, with its own line. */
uint32_t
rs_paths_enter(rs_recording_t *recording, uint32_t node, uint32_t frame)
{
    uint32_t child = rs_tree_find(&recording->tree, node, frame);

    if (child) return child;

    rs_frame_t inner = rs_names_frame_at(&recording->names, frame);
    if (inner.kind != RS_FRAME_CLAUSE) return rs_recording_child(recording, node, frame);

    const rs_node_t above = recording->tree.nodes.items[node];
    rs_frame_t outer = rs_names_frame_at(&recording->names, above.frame);
    if (outer.kind != RS_FRAME_CODE || above.frame == RS_TRUNCATED) return node;
    return rs_recording_child(recording, above.parent,
                              rs_names_code_frame(&recording->names, outer.subject, inner.line));
}

uint32_t
rs_paths_descend(rs_recording_t *recording, uint32_t node, const rs_vm_frame_t *raw)
{
    return rs_paths_enter(recording, node, rs_paths_frame(recording, raw));
}

bool
rs_paths_is_route(const char *labels)
{
    return !strcmp(labels, "route");
}

bool
rs_paths_is_unrouted(const char *labels)
{
    return rs_paths_is_route(labels) && !strcmp(rs_labels_after(labels), "(middleware)");
}

uint32_t
rs_paths_unrouted_above(const rs_recording_t *recording, uint32_t node)
{
    for (; node != RS_TREE_TOP; node = recording->tree.nodes.items[node].parent) {
        rs_frame_t frame = rs_names_frame_at(&recording->names, recording->tree.nodes.items[node].frame);
        const char *key = frame.kind == RS_FRAME_LABELS ? rs_names_text(&recording->names, frame.subject) : "";

        if (rs_paths_is_route(key)) return rs_paths_is_unrouted(key) ? node : 0;
    }
    return 0;
}

uint32_t
rs_paths_entry_frame(rs_recording_t *recording, uint32_t labels)
{
    rs_entry_table_t *table = &recording->entries;

    pthread_mutex_lock(&table->lock);
    rs_buffer_add(&recording->names.scratch, rs_pool_at(&table->label_sets, labels),
                  rs_pool_size_of(&table->label_sets, labels));
    pthread_mutex_unlock(&table->lock);
    return rs_names_frame(&recording->names,
                          (rs_frame_t){.kind = RS_FRAME_LABELS, .subject = rs_names_take_scratch(&recording->names)});
}
