#include "recording/contexts.h"

typedef struct {
    uint32_t thread;
    uint32_t labels; /* a label set plus one, or 0 */
    uint32_t state, tier, cause, jit_reason;
    uint32_t class_name; /* a string */
} context_t;

static const char *const STATE_NAMES[RS_STATE_COUNT] = {NULL,       "running", "gvl_wait", "blocked",
                                                        "cpu_wait", "gc_mark", "gc_sweep"};

static const char *const TIER_NAMES[RS_TIER_COUNT] = {NULL, "jit",    "interpreter", "side_exit",
                                                      "vm", "lookup", "extension",   "compiler"};

static const char *const JIT_REASON_NAMES[RS_JIT_REASON_COUNT] = {
    [RS_JIT_REASON_CALLED_ONCE] = "called_once",
    [RS_JIT_REASON_FEW_CALLS] = "few_calls",
    [RS_JIT_REASON_WARMING_UP] = "warming_up",
    [RS_JIT_REASON_REFUSED] = "refused",
    [RS_JIT_REASON_NOT_COMPILED] = "not_compiled",
    [RS_JIT_REASON_JIT_OFF] = "jit_off",
    [RS_JIT_REASON_TRACED] = "traced",
    [RS_JIT_REASON_RESCUE] = "rescue",
    [RS_JIT_REASON_SIDE_EXIT] = "side_exit",
    [RS_JIT_REASON_OVERFLOW] = "overflow",
    [RS_JIT_REASON_BIG_INTEGER] = "big_integer",
    [RS_JIT_REASON_KEYWORD_SPLAT] = "keyword_splat",
    [RS_JIT_REASON_MEGAMORPHIC] = "megamorphic",
    [RS_JIT_REASON_METHOD_MISSING] = "method_missing",
    [RS_JIT_REASON_DYNAMIC_CALL] = "dynamic_call",
    [RS_JIT_REASON_YIELD] = "yield",
    [RS_JIT_REASON_INSTANCE_VARIABLE] = "instance_variable",
    [RS_JIT_REASON_ESCAPE] = "escape",
    [RS_JIT_REASON_COMPILING] = "compiling",
    [RS_JIT_REASON_STALE_CONSTANT] = "stale_constant",
    [RS_JIT_REASON_CHANGES_CONSTANT] = "changes_constant",
    [RS_JIT_REASON_CHANGES_METHOD] = "changes_method",
    [RS_JIT_REASON_INVALIDATES] = "invalidates",
};

static const char *const CAUSE_NAMES[RS_CAUSE_COUNT] = {NULL, "lock", "join", "io"};

static uint32_t
nest_labels(rs_contexts_t *contexts, uint32_t outer, const char *inner, size_t inner_size)
{
    rs_pool_t *sets = &contexts->label_sets;
    rs_buffer_t merged = {0};

    if (!inner_size) return outer;
    if (outer) rs_buffer_add(&merged, rs_pool_at(sets, outer - 1), rs_pool_size_of(sets, outer - 1));
    rs_labels_nest(&merged, inner, inner_size);

    uint32_t id = merged.failed ? RS_NONE : rs_pool_intern(sets, merged.bytes, merged.size);
    rs_buffer_free(&merged);
    return id + 1;
}

static uint32_t
intern(rs_contexts_t *contexts, const context_t *context)
{
    uint32_t id = rs_pool_intern(&contexts->keys, context, sizeof(*context));

    return id == RS_NONE ? id : id + 1;
}

uint32_t
rs_contexts_add(rs_contexts_t *contexts, uint32_t thread, const char *labels, size_t size)
{
    return intern(contexts, &(context_t){.thread = thread, .labels = nest_labels(contexts, 0, labels, size)});
}

uint32_t
rs_contexts_narrow(rs_contexts_t *contexts, uint32_t outer, rs_frame_t frame)
{
    context_t context = outer ? *(const context_t *)rs_pool_at(&contexts->keys, outer - 1) : (context_t){0};

    if (frame.kind == RS_FRAME_THREAD) context.thread = frame.subject;
    if (frame.kind == RS_FRAME_STATE) context.state = frame.subject;
    if (frame.kind == RS_FRAME_STATE && frame.subject == RS_STATE_BLOCKED) {
        context.cause = (uint32_t)frame.line;
    } else if (frame.kind == RS_FRAME_STATE) {
        context.tier = (uint32_t)frame.line % RS_TIER_COUNT;
        context.jit_reason = (uint32_t)frame.line / RS_TIER_COUNT;
    }
    if (frame.kind == RS_FRAME_CLASS)
        context.class_name = contexts->recording->names.functions.items[frame.subject].final_name;
    if (frame.kind == RS_FRAME_LABELS) {
        const rs_pool_t *strings = &contexts->recording->names.strings;

        context.labels = nest_labels(contexts, context.labels, rs_pool_at(strings, frame.subject),
                                     rs_pool_size_of(strings, frame.subject));
    }
    return intern(contexts, &context);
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
        if (context->tier) rs_doc_put_text(doc, "tier", TIER_NAMES[context->tier]);
        if (context->jit_reason) rs_doc_put_text(doc, "jit_reason", JIT_REASON_NAMES[context->jit_reason]);
        if (context->cause) rs_doc_put_text(doc, "cause", CAUSE_NAMES[context->cause]);
        if (context->class_name) rs_names_put(&contexts->recording->names, doc, "class_name", context->class_name);
        rs_doc_open(doc, "labels", RS_DOC_MAP);
        if (context->labels) {
            const char *labels = rs_pool_at(&contexts->label_sets, context->labels - 1);

            RS_EACH_LABEL (key, labels, rs_pool_size_of(&contexts->label_sets, context->labels - 1)) {
                rs_doc_put_text(doc, key, rs_labels_after(key));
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
