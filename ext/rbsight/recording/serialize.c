#include "recording/serialize.h"

#include "format/document.h"
#include "recording/contexts.h"

static const char *const KIND_NAMES[] = {"ruby", "c", "vm", "native"};
static const char *const CATEGORY_NAMES[] = {NULL, "jit", "lookup", "unnamed"};
static const char *const LOSS_NAMES[RS_LOSS_COUNT] = {
    [RS_LOSS_TRUNCATED_CALLS] = "truncated_calls",
    [RS_LOSS_RACTORS] = "ractors",
    [RS_LOSS_UNRECORDED_US] = "unrecorded_us",
    [RS_LOSS_OWN_RECORDINGS] = "own_recordings",
    [RS_LOSS_ALLOCATIONS_AFTER_RACTOR] = "allocations_after_ractor",
    [RS_LOSS_OUT_OF_MEMORY] = "out_of_memory",
    [RS_LOSS_TRUNCATED_SAMPLES] = "truncated_samples",
    [RS_LOSS_DROPPED_SAMPLES] = "dropped_samples",
    [RS_LOSS_CUT_STACKS] = "cut_stacks",
    [RS_LOSS_TRUNCATED_OBJECTS] = "truncated_objects",
    [RS_LOSS_CUT_OBJECTS] = "cut_objects",
    [RS_LOSS_OBJECTS_AFTER_OVERFLOW] = "objects_after_overflow",
    [RS_LOSS_UNMEASURED_OBJECTS] = "unmeasured_objects",
    [RS_LOSS_UNKNOWN_RETENTION] = "unknown_retention",
    [RS_LOSS_HOLDERS_CUT] = "holders_cut",
    [RS_LOSS_CUT_NATIVE_STACKS] = "cut_native_stacks",
    [RS_LOSS_UNTIMED_COLLECTIONS] = "untimed_collections",
    [RS_LOSS_CALLS_PAST_SITE_LIMIT] = "calls_past_site_limit",
    [RS_LOSS_CALLS_ON_CUT_PATHS] = "calls_on_cut_paths",
    [RS_LOSS_UNCOUNTED_CALLS] = "uncounted_calls",
};

/* Where a node of the recorder's tree lands in the profile. */
typedef struct {
    int32_t stack; /* -1 above the first frame of code */
    uint32_t context;
    bool hidden, wanted, has_row, has_source;
} node_slot_t;

/* What the export needs of a frame, gathered once. */
typedef struct {
    rs_frame_t frame;
    rs_visibility_t visibility;
    uint32_t exported; /* its id in the profile, plus one */
} frame_info_t;

typedef struct {
    uint32_t function;
    int32_t line;
    uint64_t address;
} exported_frame_t;

typedef struct {
    uint32_t function;
    rs_lines_t lines;
} excerpt_t;

typedef struct rs_export {
    rs_recording_t *recording;
    rs_buffer_t *doc;
    rs_metrics_t metrics;
    rs_contexts_t contexts;
    rs_pool_t functions, frames;   /* of the profile: only those in use, and merged by their final names */
    RS_VECTOR(uint32_t) originals; /* for each of those functions, one of the recording's */
    rs_pool_t excerpts;
    frame_info_t *frame_infos;
    node_slot_t *slots;
    int64_t *column; /* scratch, a value for each node */
    uint32_t block_frame;
    bool complete;
} export_t;

static uint32_t
checked(export_t *export, uint32_t id)
{
    export->doc->failed |= id == RS_NONE;
    return id == RS_NONE ? 0 : id;
}

uint32_t
rs_export_function(export_t *export, uint32_t id)
{
    const rs_function_t *function = &export->recording->names.functions.items[id];
    rs_function_key_t key = function->key;

    key.name = function->final_name;
    key.unnamed_class = 0;

    uint32_t exported = checked(export, rs_pool_intern(&export->functions, &key, sizeof(key)));

    export->doc->failed |= exported == export->originals.count && !RS_APPEND(export->originals, id);
    return exported;
}

int64_t
rs_export_context(const export_t *export, uint32_t node)
{
    return (int64_t) export->slots[node].context - 1;
}

void
rs_export_source_of_stack(export_t *export, uint32_t node)
{
    const rs_recording_t *recording = export->recording;

    for (; node != RS_TREE_TOP && !export->slots[node].has_source; node = recording->tree.nodes.items[node].parent) {
        const frame_info_t *info = &export->frame_infos[recording->tree.nodes.items[node].frame];

        export->slots[node].has_source = true;
        if (info->exported && info->frame.kind == RS_FRAME_CODE && !export->doc->failed)
            rs_export_source_line(export, rs_export_function(export, info->frame.subject), info->frame.line);
    }
}

int64_t
rs_export_stack(const export_t *export, uint32_t node)
{
    return export->slots[node].has_row ? export->slots[node].stack : -1;
}

int64_t
rs_export_nearest_stack(const export_t *export, uint32_t node)
{
    return export->slots[node].stack;
}

static void
want_source(export_t *export, uint32_t function, rs_lines_t lines)
{
    checked(export, rs_pool_intern(&export->excerpts, &(excerpt_t){function, lines}, sizeof(excerpt_t)));
}

void
rs_export_source_line(export_t *export, uint32_t function, int line)
{
    want_source(export, function, (rs_lines_t){line, line});
}

static void
want_source_around(export_t *export, uint32_t function, int line)
{
    const rs_function_t *original = &export->recording->names.functions.items[export->originals.items[function]];

    want_source(export, function, rs_sources_lines_to_show(original, line));
}

bool
rs_export_is_complete(const export_t *export)
{
    return export->complete;
}

static uint32_t
export_frame(export_t *export, uint32_t id)
{
    frame_info_t *info = &export->frame_infos[id];

    if (!info->exported) {
        exported_frame_t frame = {0};
        rs_frame_t code = info->frame;

        RS_EACH_RECORDER (export->recording, slot) {
            if (info->frame.kind == RS_FRAME_NATIVE && slot->type->name_address)
                code = slot->type->name_address(slot->state, info->frame.subject, export->complete, &frame.address);
        }

        const rs_function_t *function = &export->recording->names.functions.items[code.subject];
        frame.function = rs_export_function(export, code.subject);
        if (function->key.kind != RS_FUNCTION_VM) frame.line = code.line;
        if (function->key.file && function->key.kind != RS_FUNCTION_NATIVE && !export->doc->failed &&
            !export->recording->recorders.items[0].type->chooses_source)
            want_source_around(export, frame.function, frame.line);
        info->exported = checked(export, rs_pool_intern(&export->frames, &frame, sizeof(frame))) + 1;
    }
    return info->exported - 1;
}

/* Hides rbsight's own frames, and finds the nodes that lead to something measured. */
static void
choose_nodes(export_t *export)
{
    const rs_node_t *nodes = export->recording->tree.nodes.items;
    size_t count = export->recording->tree.nodes.count;
    node_slot_t *slots = export->slots;

    for (size_t i = 1; i < count; i++) {
        rs_visibility_t visibility = export->frame_infos[nodes[i].frame].visibility;
        /* The integrations call back into the program under a label, which the node limit may have cut off. */
        bool resumes = visibility == RS_HIDDEN_WITH_CALLERS ||
                       export->frame_infos[nodes[i].frame].frame.kind == RS_FRAME_LABELS ||
                       nodes[i].frame == RS_TRUNCATED;

        slots[i].hidden = visibility == RS_HIDDEN_WITH_CALLEES || (slots[nodes[i].parent].hidden && !resumes);
    }
    for (size_t m = 0; m < export->metrics.count; m++) {
        const int64_t *values = export->metrics.items[m].values;
        for (size_t i = 1; i < count; i++) slots[i].has_row |= values[i] != 0;
    }
    for (size_t i = count - 1; i; i--) {
        slots[i].has_row &= !slots[i].hidden;
        slots[i].wanted |= slots[i].has_row;
        if (export->frame_infos[nodes[i].frame].visibility != RS_HIDDEN_WITH_CALLERS)
            slots[nodes[i].parent].wanted |= slots[i].wanted;
    }
}

/* Equal stacks under different threads or labels stay apart here: that keeps this pass free of hashing. */
static void
write_stacks(export_t *export)
{
    const rs_node_t *nodes = export->recording->tree.nodes.items;
    size_t count = export->recording->tree.nodes.count, stacks = 0;
    int64_t *parents = export->column, *frames = malloc(count * sizeof(*frames));

    export->doc->failed |= !frames;
    export->slots[RS_TREE_TOP].stack = -1;
    for (size_t i = 1; frames && i < count; i++) {
        const frame_info_t *info = &export->frame_infos[nodes[i].frame];
        const node_slot_t *above = &export->slots[nodes[i].parent];
        node_slot_t *slot = &export->slots[i];

        slot->stack = info->visibility == RS_HIDDEN_WITH_CALLERS ? -1 : above->stack;
        slot->context = above->context;
        if (info->frame.kind != RS_FRAME_CODE && info->frame.kind != RS_FRAME_NATIVE) {
            slot->context = checked(export, rs_contexts_narrow(&export->contexts, above->context, info->frame));
        } else if (slot->wanted && !slot->hidden && info->visibility != RS_HIDDEN_ALONE) {
            parents[stacks] = slot->stack;
            frames[stacks] =
                export_frame(export, info->visibility == RS_HIDDEN_WITH_CALLERS ? export->block_frame : nodes[i].frame);
            slot->stack = (int32_t)stacks++;
        }
        slot->has_row &= slot->stack >= 0;
    }
    rs_doc_open(export->doc, "stacks", RS_DOC_MAP);
    rs_doc_put_column(export->doc, "parent", parents, stacks);
    rs_doc_put_column(export->doc, "frame", frames, stacks);
    rs_doc_tag(export->doc, RS_DOC_END);
    free(frames);
}

/* Writes `value` for each `i` of `count` that meets `condition`. */
#define WRITE_COLUMN(export, name, count, condition, value)                                                            \
    do {                                                                                                               \
        size_t rows = 0;                                                                                               \
        for (size_t i = 0; i < (count); i++) {                                                                         \
            if (condition) (export)->column[rows++] = (int64_t)(value);                                                \
        }                                                                                                              \
        rs_doc_put_column((export)->doc, name, (export)->column, rows);                                                \
    } while (0)

static void
write_measurements(export_t *export)
{
    const node_slot_t *slots = export->slots;
    size_t count = export->recording->tree.nodes.count;

    rs_doc_open(export->doc, "measurements", RS_DOC_MAP);
    WRITE_COLUMN(export, "stack", count, slots[i].has_row, slots[i].stack);
    WRITE_COLUMN(export, "context", count, slots[i].has_row, slots[i].context - 1);
    for (size_t m = 0; m < export->metrics.count; m++) {
        const rs_metric_t *metric = &export->metrics.items[m];
        WRITE_COLUMN(export, metric->name, count, slots[i].has_row, metric->values[i]);
    }
    rs_doc_tag(export->doc, RS_DOC_END);
}

static void
write_timeline(export_t *export)
{
    const rs_span_t *spans = export->recording->timeline.spans.items;
    size_t count = export->recording->timeline.spans.count;
    const node_slot_t *slots = export->slots;

    rs_doc_open(export->doc, "timeline", RS_DOC_MAP);
    WRITE_COLUMN(export, "stack", count, slots[spans[i].node].has_row, slots[spans[i].node].stack);
    WRITE_COLUMN(export, "context", count, slots[spans[i].node].has_row, slots[spans[i].node].context - 1);
    WRITE_COLUMN(export, "start_ns", count, slots[spans[i].node].has_row, spans[i].start_ns);
    WRITE_COLUMN(export, "duration_ns", count, slots[spans[i].node].has_row, spans[i].end_ns - spans[i].start_ns);
    rs_doc_tag(export->doc, RS_DOC_END);
}

static const exported_frame_t *
exported_frame(const export_t *export, size_t id)
{
    return rs_pool_at(&export->frames, id);
}

static void
write_frames(export_t *export)
{
    size_t count = rs_pool_count(&export->frames);

    rs_doc_open(export->doc, "frames", RS_DOC_MAP);
    WRITE_COLUMN(export, "function", count, true, exported_frame(export, i)->function);
    WRITE_COLUMN(export, "line", count, true, exported_frame(export, i)->line);
    if (export->recording->options.native)
        WRITE_COLUMN(export, "address", count, true, exported_frame(export, i)->address);
    rs_doc_tag(export->doc, RS_DOC_END);
}

static void
write_sources(export_t *export)
{
    rs_recording_t *recording = export->recording;

    rs_doc_open(export->doc, "sources", RS_DOC_LIST);
    for (uint32_t i = 0; i < rs_pool_count(&export->excerpts) && !export->doc->failed; i++) {
        const excerpt_t *excerpt = rs_pool_at(&export->excerpts, i);
        const rs_function_t *function = &recording->names.functions.items[export->originals.items[excerpt->function]];

        rs_sources_write(&recording->sources, &recording->names, function, excerpt->lines, excerpt->function,
                         export->doc);
    }
    rs_doc_tag(export->doc, RS_DOC_END);
}

static void
write_functions(export_t *export)
{
    const rs_names_t *names = &export->recording->names;
    rs_buffer_t *doc = export->doc;

    rs_doc_open(doc, "functions", RS_DOC_LIST);
    for (uint32_t i = 0; i < rs_pool_count(&export->functions) && !doc->failed; i++) {
        const rs_function_key_t *key = rs_pool_at(&export->functions, i);
        const rs_function_t *original = &names->functions.items[export->originals.items[i]];

        rs_doc_tag(doc, RS_DOC_MAP);
        rs_names_put(names, doc, "name", key->name);
        rs_doc_put_text(doc, "kind", KIND_NAMES[key->kind]);
        if (key->library) rs_names_put(names, doc, "library", key->library);
        if (key->category) rs_doc_put_text(doc, "role", CATEGORY_NAMES[key->category]);
        if (key->file && key->kind == RS_FUNCTION_NATIVE) {
            rs_names_put(names, doc, "build", key->file);
        } else if (key->file) {
            rs_names_put(names, doc, "file", key->file);
            rs_doc_put_integer(doc, "line", key->line);
            rs_doc_put_integer(doc, "last_line", original->last_line);
            if (export->recording->options.call_probes && original->lacks_probe)
                rs_doc_put_flag(doc, "uncounted", true);
        }
        rs_doc_tag(doc, RS_DOC_END);
    }
    rs_doc_tag(doc, RS_DOC_END);
}

static void
put_loss(rs_buffer_t *doc, const char *reason, uint64_t count)
{
    if (count) rs_doc_put_integer(doc, reason, (int64_t)count);
}

static void
write_meta(const rs_recording_t *recording, rs_buffer_t *doc)
{
    rs_doc_open(doc, "meta", RS_DOC_MAP);
    rs_doc_put_text(doc, "mode", rs_recording_mode(recording));
    rs_doc_put_text(doc, "measure", RS_MEASURE_NAMES[recording->options.measure]);
    if (recording->program_failed) rs_doc_put_text(doc, "outcome", "failed");
    rs_doc_tag(doc, RS_DOC_END);
}

static void
write_process(export_t *export)
{
    rs_recording_t *recording = export->recording;
    rs_buffer_t *doc = export->doc;

    rs_doc_open(doc, "processes", RS_DOC_LIST);
    rs_doc_tag(doc, RS_DOC_MAP);
    rs_doc_put_integer(doc, "pid", recording->pid);
    rs_doc_put_flag(doc, "main", recording->pid == recording->main_pid);
    rs_doc_put_text(doc, "command", recording->command.failed ? "" : (const char *)recording->command.bytes);
    rs_doc_put_text(doc, "ruby", ruby_version);
    if (*recording->options.jit) rs_doc_put_text(doc, "jit", recording->options.jit);
    rs_doc_put_integer(doc, "started_at_ns", (int64_t)recording->started_epoch_ns);
    rs_doc_put_integer(doc, "duration_ns", (int64_t)rs_recording_duration_ns(recording));
    rs_doc_open(doc, "details", RS_DOC_MAP);
    if (recording->options.native) rs_doc_put_flag(doc, "source", recording->options.source);
    if (recording->options.after_ns) rs_doc_put_integer(doc, "after_ns", (int64_t)recording->options.after_ns);
    RS_CALL_RECORDERS(recording, measure, &export->metrics, doc);
    rs_doc_tag(doc, RS_DOC_END);
    rs_doc_open(doc, "losses", RS_DOC_MAP);
    for (int i = 0; i < RS_LOSS_COUNT; i++) put_loss(doc, LOSS_NAMES[i], recording->losses[i]);
    put_loss(doc, "functions_past_limit", recording->names.lost_functions);
    put_loss(doc, "labels_past_limit", recording->names.lost_label_sets);
    rs_event_table_write_losses(&recording->events, doc);
    rs_entry_table_write_losses(&recording->entries, doc);
    put_loss(doc, "killed_processes", !export->complete);
    rs_doc_tag(doc, RS_DOC_END);
    rs_doc_tag(doc, RS_DOC_END);
    rs_doc_tag(doc, RS_DOC_END);
}

static bool
prepare(export_t *export)
{
    rs_names_t *names = &export->recording->names;

    export->block_frame = rs_names_code_frame(names, rs_names_pseudo_function(names, "(profiled block)"), 0);

    size_t nodes = export->recording->tree.nodes.count, frames = rs_pool_count(&names->frames);
    export->frame_infos = calloc(frames, sizeof(*export->frame_infos));
    export->slots = calloc(nodes, sizeof(*export->slots));
    export->column = malloc((nodes + frames + export->recording->timeline.spans.count) * sizeof(*export->column));
    if (!export->frame_infos || !export->slots || !export->column) return false;
    for (uint32_t i = 0; i < frames; i++) {
        const rs_function_t *function = rs_names_function_of(names, i);
        export->frame_infos[i] =
            (frame_info_t){rs_names_frame_at(names, i), function ? function->visibility : RS_SHOWN, 0};
    }
    return true;
}

void
rs_serialize(rs_recording_t *recording, bool complete, rs_buffer_t *doc)
{
    export_t export = {.recording = recording, .doc = doc, .complete = complete, .contexts = {.recording = recording}};

    rs_doc_tag(doc, RS_DOC_MAP);
    write_meta(recording, doc);
    write_process(&export);
    doc->failed |= !prepare(&export);
    if (!doc->failed) {
        choose_nodes(&export);
        write_stacks(&export);
        write_measurements(&export);
        rs_event_table_write(&recording->events, &export.contexts, doc);
        rs_entry_table_write(&recording->entries, &export, &export.contexts, doc);
        rs_contexts_write(&export.contexts, doc);
        RS_CALL_RECORDERS(recording, write_tables, &export, doc);
        write_frames(&export);
        write_functions(&export);
        if (recording->timeline.spans.count) write_timeline(&export);
        if (recording->options.source) write_sources(&export);
    }
    rs_doc_tag(doc, RS_DOC_END);

    for (size_t i = 0; i < export.metrics.count; i++) free(export.metrics.items[i].values);
    RS_RELEASE(export.metrics);
    RS_RELEASE(export.originals);
    rs_contexts_free(&export.contexts);
    rs_pool_free(&export.functions);
    rs_pool_free(&export.frames);
    rs_pool_free(&export.excerpts);
    free(export.frame_infos);
    free(export.slots);
    free(export.column);
}
