#include "remote/totals.h"

#include "remote/writing.h"

enum { MOST_SPANS = 200000, FIRST_NODES = 1024 };

typedef struct {
    uint32_t function;
    int32_t line;
} frame_t;

typedef struct {
    uint32_t row, state;
} context_t;

bool
rs_remote_totals_init(rs_remote_totals_t *totals, rs_remote_codes_t *codes, size_t most_nodes)
{
    *totals = (rs_remote_totals_t){.codes = codes, .most_nodes = most_nodes, .timeline.limit = MOST_SPANS};
    return rs_tree_init(&totals->tree, FIRST_NODES);
}

/* RS_NONE when memory runs out, or if `may_add` is false and the node is new. */
static uint32_t
child_of(rs_remote_totals_t *totals, uint32_t parent, frame_t key, bool may_add)
{
    uint32_t frame = (may_add ? rs_pool_intern(&totals->frames, &key, sizeof(key))
                              : rs_pool_find(&totals->frames, &key, sizeof(key)));

    if (parent == RS_NONE || key.function == RS_NONE || frame == RS_NONE) return RS_NONE;

    uint32_t child = may_add ? rs_tree_child(&totals->tree, parent, frame) : rs_tree_find(&totals->tree, parent, frame);
    return child ? child : RS_NONE;
}

static uint32_t
pseudo_child(rs_remote_totals_t *totals, uint32_t parent, const char *name)
{
    uint32_t function = rs_remote_pseudo_function(totals->codes, name);

    return function == RS_NONE ? RS_NONE : child_of(totals, parent, (frame_t){function, 0}, true);
}

uint32_t
rs_remote_totals_node(rs_remote_totals_t *totals, const rs_remote_stack_t *stack, rs_remote_state_t state)
{
    uint32_t node = RS_TREE_TOP;
    int32_t line;

    if (!stack) {
        totals->dropped_samples++;
        return pseudo_child(totals, node, "(dropped samples)");
    }
    for (size_t i = 0; i < stack->count; i++) {
        if (!rs_remote_shown_frame(stack, i, &line)) continue;

        frame_t frame = {stack->items[i].function, line};
        uint32_t child = child_of(totals, node, frame, totals->tree.nodes.count < totals->most_nodes);
        if (child == RS_NONE) {
            totals->truncated_samples++;
            return pseudo_child(totals, node, "(truncated)");
        }
        node = child;
    }
    if (state == RS_REMOTE_GC_MARK) return pseudo_child(totals, node, "(GC marking)");
    return state == RS_REMOTE_GC_SWEEP ? pseudo_child(totals, node, "(GC sweeping)") : node;
}

void
rs_remote_totals_add(rs_remote_totals_t *totals, const rs_remote_sample_t *sample)
{
    uint32_t node = sample->node;

    if (node == RS_TREE_TOP) return; /* the thread has not begun, or has ended */
    if (totals->only_on_cpu && sample->state == RS_REMOTE_CPU_WAIT) return;

    uint32_t context = rs_pool_intern(&totals->contexts, &(context_t){sample->row, sample->state}, sizeof(context_t));
    bool fits =
        node != RS_NONE && context != RS_NONE && RS_RESERVE(totals->measurements, totals->measurements.count + 1);
    uint64_t *number = fits ? rs_map_slot(&totals->by_node, node, context) : NULL;
    if (!number) {
        totals->lost_samples++;
        return;
    }
    if (!*number) {
        totals->measurements.items[totals->measurements.count++] = (rs_remote_measurement_t){node, context, 0, 0};
        *number = totals->measurements.count;
    }
    totals->measurements.items[*number - 1].samples++;
    totals->measurements.items[*number - 1].time_ns += sample->end_ns - sample->start_ns;
    rs_timeline_add(&totals->timeline,
                    (rs_span_t){sample->start_ns, sample->end_ns, sample->row, (uint32_t)*number - 1});
}

static void
put_threads(const rs_remote_totals_t *totals, rs_buffer_t *doc)
{
    const rs_pool_t *strings = &totals->codes->strings;

    rs_doc_open(doc, "threads", RS_DOC_LIST);
    for (size_t i = 0; i < totals->rows.count; i++) {
        const rs_remote_row_t *row = &totals->rows.items[i];

        rs_doc_tag(doc, RS_DOC_MAP);
        rs_doc_put_integer(doc, "process", 0);
        rs_doc_put_integer(doc, "number", row->number);
        rs_remote_put_text(doc, "name", rs_pool_at(strings, row->name), rs_pool_size_of(strings, row->name));
        rs_doc_put_integer(doc, "thread_count", row->thread_count);
        rs_doc_tag(doc, RS_DOC_END);
    }
    rs_doc_tag(doc, RS_DOC_END);
}

static void
put_contexts(const rs_remote_totals_t *totals, rs_buffer_t *doc)
{
    rs_doc_open(doc, "contexts", RS_DOC_LIST);
    for (uint32_t i = 0; i < rs_pool_count(&totals->contexts); i++) {
        const context_t *context = rs_pool_at(&totals->contexts, i);

        rs_doc_tag(doc, RS_DOC_MAP);
        rs_doc_put_integer(doc, "thread", context->row);
        rs_doc_put_text(doc, "state", RS_REMOTE_STATE_NAMES[context->state]);
        rs_doc_open(doc, "labels", RS_DOC_MAP);
        rs_doc_tag(doc, RS_DOC_END);
        rs_doc_tag(doc, RS_DOC_END);
    }
    rs_doc_tag(doc, RS_DOC_END);
}

/* `value` is an expression of the row, `i`. */
#define PUT_COLUMN(key, count, value)                                                                                  \
    do {                                                                                                               \
        for (uint32_t i = 0; i < (count); i++) values[i] = (int64_t)(value);                                           \
        rs_doc_put_column(doc, key, values, count);                                                                    \
    } while (0)

/* The tree's top is no stack, so a node's row is one less than its number. */
static void
put_columns(const rs_remote_totals_t *totals, int64_t *values, rs_buffer_t *doc)
{
    const rs_remote_measurement_t *measurements = totals->measurements.items;
    const rs_node_t *nodes = totals->tree.nodes.items + 1;
    const rs_span_t *spans = totals->timeline.spans.items;
    size_t count = rs_pool_count(&totals->frames);

    rs_doc_open(doc, "frames", RS_DOC_MAP);
    PUT_COLUMN("function", count, ((const frame_t *)rs_pool_at(&totals->frames, i))->function);
    PUT_COLUMN("line", count, ((const frame_t *)rs_pool_at(&totals->frames, i))->line);
    rs_doc_tag(doc, RS_DOC_END);

    count = totals->tree.nodes.count - 1;
    rs_doc_open(doc, "stacks", RS_DOC_MAP);
    PUT_COLUMN("parent", count, nodes[i].parent - 1LL);
    PUT_COLUMN("frame", count, nodes[i].frame);
    rs_doc_tag(doc, RS_DOC_END);

    count = totals->measurements.count;
    rs_doc_open(doc, "measurements", RS_DOC_MAP);
    PUT_COLUMN("stack", count, measurements[i].node - 1);
    PUT_COLUMN("context", count, measurements[i].context);
    PUT_COLUMN("samples", count, measurements[i].samples);
    PUT_COLUMN("time", count, measurements[i].time_ns);
    rs_doc_tag(doc, RS_DOC_END);

    count = totals->timeline.spans.count;
    rs_doc_open(doc, "timeline", RS_DOC_MAP);
    PUT_COLUMN("stack", count, measurements[spans[i].node].node - 1);
    PUT_COLUMN("context", count, measurements[spans[i].node].context);
    PUT_COLUMN("start_ns", count, spans[i].start_ns);
    PUT_COLUMN("duration_ns", count, spans[i].end_ns - spans[i].start_ns);
    rs_doc_tag(doc, RS_DOC_END);
}

void
rs_remote_totals_put(const rs_remote_totals_t *totals, rs_buffer_t *doc)
{
    int64_t *values = calloc(rs_pool_count(&totals->frames) + totals->tree.nodes.count + totals->measurements.count +
                                 totals->timeline.spans.count,
                             sizeof(*values));

    put_threads(totals, doc);
    put_contexts(totals, doc);
    rs_remote_put_functions(doc, totals->codes);
    if (values) put_columns(totals, values, doc);
    doc->failed |= !values;
    free(values);
}

void
rs_remote_totals_free(rs_remote_totals_t *totals)
{
    RS_RELEASE(totals->rows);
    rs_pool_free(&totals->frames);
    rs_pool_free(&totals->contexts);
    rs_tree_free(&totals->tree);
    RS_RELEASE(totals->measurements);
    rs_map_free(&totals->by_node);
    rs_timeline_clear(&totals->timeline);
}
