#include "record/contexts.h"

typedef struct {
    uint32_t thread;
    uint32_t labels; /* a label set plus one, or 0 */
    uint32_t state;
    uint32_t class_name; /* a string */
} context_t;

static const char *const STATE_NAMES[RS_STATE_COUNT] = {NULL, "running", "gvl_wait", "blocked", "gc_mark", "gc_sweep"};

static const char *
after(const char *text)
{
    return text + strlen(text) + 1;
}

#define EACH_LABEL(key, labels, size)                                                                                  \
    for (const char *(key) = (labels); (key) < (labels) + (size); (key) = after(after(key)))

static bool
has_key(const char *labels, size_t size, const char *wanted)
{
    EACH_LABEL (key, labels, size) {
        if (!strcmp(key, wanted)) return true;
    }
    return false;
}

/* The inner value of a key wins. */
static uint32_t
nest_labels(rs_contexts_t *contexts, uint32_t outer, uint32_t inner_string)
{
    const rs_pool_t *strings = &contexts->recording->names.strings;
    const char *inner = rs_pool_at(strings, inner_string);
    size_t inner_size = rs_pool_size_of(strings, inner_string);
    rs_buffer_t merged = {0};

    if (outer) {
        const char *labels = rs_pool_at(&contexts->label_sets, outer - 1);

        EACH_LABEL (key, labels, rs_pool_size_of(&contexts->label_sets, outer - 1)) {
            if (!has_key(inner, inner_size, key)) rs_buffer_add(&merged, key, (size_t)(after(after(key)) - key));
        }
    }
    rs_buffer_add(&merged, inner, inner_size);

    uint32_t id = merged.failed ? RS_NONE : rs_pool_intern(&contexts->label_sets, merged.bytes, merged.size);
    rs_buffer_free(&merged);
    return id + 1;
}

uint32_t
rs_contexts_narrow(rs_contexts_t *contexts, uint32_t outer, rs_frame_t frame)
{
    context_t context = outer ? *(const context_t *)rs_pool_at(&contexts->keys, outer - 1) : (context_t){0};

    if (frame.kind == RS_FRAME_THREAD) context.thread = frame.subject;
    if (frame.kind == RS_FRAME_STATE) context.state = frame.subject;
    if (frame.kind == RS_FRAME_CLASS)
        context.class_name = contexts->recording->names.functions.items[frame.subject].final_name;
    if (frame.kind == RS_FRAME_LABELS) context.labels = nest_labels(contexts, context.labels, frame.subject);

    uint32_t id = rs_pool_intern(&contexts->keys, &context, sizeof(context));
    return id == RS_NONE ? id : id + 1;
}

static void
write_threads(const rs_recording_t *recording, rs_buffer_t *doc)
{
    rs_doc_open(doc, "threads", RS_DOC_LIST);
    for (size_t i = 0; i < recording->threads.groups.count; i++) {
        const rs_thread_group_t *group = &recording->threads.groups.items[i];

        rs_doc_tag(doc, RS_DOC_MAP);
        rs_doc_put_integer(doc, "process", 0);
        rs_doc_put_integer(doc, "number", group->number);
        rs_names_put(&recording->names, doc, "name", group->name);
        rs_doc_put_integer(doc, "thread_count", (int64_t)group->threads);
        rs_doc_tag(doc, RS_DOC_END);
    }
    rs_doc_tag(doc, RS_DOC_END);
}

void
rs_contexts_write(const rs_contexts_t *contexts, rs_buffer_t *doc)
{
    write_threads(contexts->recording, doc);
    rs_doc_open(doc, "contexts", RS_DOC_LIST);
    for (uint32_t i = 0; i < rs_pool_count(&contexts->keys); i++) {
        const context_t *context = rs_pool_at(&contexts->keys, i);

        rs_doc_tag(doc, RS_DOC_MAP);
        rs_doc_put_integer(doc, "thread", context->thread);
        if (context->state) rs_doc_put_text(doc, "state", STATE_NAMES[context->state]);
        if (context->class_name) rs_names_put(&contexts->recording->names, doc, "class_name", context->class_name);
        rs_doc_open(doc, "labels", RS_DOC_MAP);
        if (context->labels) {
            const char *labels = rs_pool_at(&contexts->label_sets, context->labels - 1);

            EACH_LABEL (key, labels, rs_pool_size_of(&contexts->label_sets, context->labels - 1)) {
                rs_doc_put_text(doc, key, after(key));
            }
        }
        rs_doc_tag(doc, RS_DOC_END);
        rs_doc_tag(doc, RS_DOC_END);
    }
    rs_doc_tag(doc, RS_DOC_END);
}

void
rs_contexts_free(rs_contexts_t *contexts)
{
    rs_pool_free(&contexts->keys);
    rs_pool_free(&contexts->label_sets);
}
