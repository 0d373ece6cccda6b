/* Writes the site recorder's tables, with the project's sites that were never called. */
#include "recording/serialize.h"
#include "sites/state.h"
#include "tables/origin.h"

/* A library's site is worth its source line from this many misses. */
#define NOTABLE_MISSES 100

static const char *const CAUSE_NAMES[RS_MISS_CAUSE_COUNT] = {"method_missing", "singleton", "invalidation",
                                                             "polymorphism", "cold"};

/* Names that the compiler turns into instructions which may do without any call: "a".freeze, "#{a}", a literal `when`.
 */
static const char *const INLINED_NAMES[] = {
    "freeze", "-@",        "to_s", "===", "==", "!=", "!", "nil?", "[]", "[]=", "=~", "lambda",
#if RS_RUBY_SERIES >= 400
    "new",    "initialize"
#endif
};

static rs_map_t silent_names;

static bool
is_of_project(const char *path)
{
    return *path == '/' && rs_origin_of(path, NULL) == RS_ORIGIN_APP;
}

static void
note_silent(ID name)
{
    if (name) rs_map_slot(&silent_names, name, 0);
}

static bool
was_entered(rs_sites_t *sites, VALUE iseq)
{
    VALUE method = rs_vm_method_iseq_of(iseq);

    return !method || !sites->saw_whole_run || sites->methods_lost || rs_map_find(&sites->shapes, method, 0);
}

/* A site without calls never ran only if any call from it would have been seen. */
static bool
is_observable(rs_sites_t *sites, const rs_site_record_t *record)
{
    const uint64_t *warm = rs_map_find(&sites->warm, (uintptr_t)record->site, 0);
    bool filled_since =
        rs_vm_cache_is_filled(record->site->cache) && !(warm && *warm == (uintptr_t)record->site->cache);
    const rs_recording_t *recording = sites->recording;

    if (record->ran_unseen || filled_since) return false;
    if (recording->losses[RS_LOSS_RACTORS] || recording->losses[RS_LOSS_CALLS_PAST_SITE_LIMIT]) return false;
    if (!was_entered(sites, record->iseq)) return true;
    if (!record->info.name) return recording->options.c_calls;
    return !rs_map_find(&silent_names, record->info.name, 0) &&
           (recording->options.c_calls || record->info.kind != RS_SITE_OPERATOR);
}

static void
add_site(VALUE iseq, size_t position, rs_site_t site, void *state)
{
    rs_sites_t *sites = state;
    rs_site_record_t *record = rs_sites_record(sites, site, &(rs_vm_frame_t){.iseq = iseq}, position);

    if (!record || record->tally) return;
    record->listed = true;
    record->observable = is_observable(sites, record);
}

static void
add_sites_of(VALUE iseq, void *state)
{
    rs_sites_t *sites = state;
    rs_names_t *names = &sites->recording->names;
    rs_code_t code;

    if (!rs_vm_describe(&(rs_vm_frame_t){.iseq = iseq}, &code)) return;

    const char *path = rs_names_text(names, rs_names_ruby_string(names, code.path));
    if (is_of_project(path) || !strcmp(path, "-e")) rs_vm_each_site(iseq, add_site, sites);
}

void
rs_sites_add_uncalled(rs_sites_t *sites)
{
    for (size_t i = 0; i < RS_LENGTH(INLINED_NAMES); i++) note_silent(rb_intern(INLINED_NAMES[i]));
    rs_vm_each_silent_method(sites->recording->options.c_calls, note_silent);
    rs_vm_each_iseq(add_sites_of, sites);
    rs_map_free(&silent_names);
}

static void
put_class(rs_sites_t *sites, rs_buffer_t *doc, uint32_t klass)
{
    const rs_names_t *names = &sites->recording->names;

    rs_names_put(names, doc, "class", names->functions.items[klass].final_name);
}

static uint64_t
write_counts(rs_sites_t *sites, rs_export_t *export, rs_buffer_t *doc, const rs_tally_t *tally)
{
    uint64_t misses = 0;

    rs_doc_put_integer(doc, "calls", (int64_t)tally->calls);
    rs_doc_put_integer(doc, "classes", tally->classes);
    rs_doc_open(doc, "misses", RS_DOC_MAP);
    for (int i = 0; i < RS_MISS_CAUSE_COUNT; i++) {
        if (tally->misses[i]) rs_doc_put_integer(doc, CAUSE_NAMES[i], (int64_t)tally->misses[i]);
        misses += tally->misses[i];
    }
    rs_doc_tag(doc, RS_DOC_END);
    rs_doc_open(doc, "hits", RS_DOC_LIST);
    for (uint32_t i = 0; i < RS_WAYS && (i < 2 || i < tally->classes); i++)
        rs_doc_integer(doc, (int64_t)tally->hits_at[i]);
    rs_doc_tag(doc, RS_DOC_END);
    rs_doc_open(doc, "receivers", RS_DOC_LIST);
    for (size_t i = 0; i < tally->receivers.count; i++) {
        const rs_receiver_t *receiver = &tally->receivers.items[i];
        const rs_names_t *names = &sites->recording->names;

        rs_doc_tag(doc, RS_DOC_MAP);
        put_class(sites, doc, receiver->klass);
        rs_doc_put_flag(doc, "singleton", receiver->singleton);
        rs_names_put(names, doc, "target", names->functions.items[receiver->target].final_name);
        rs_doc_put_integer(doc, "calls", (int64_t)receiver->calls);
        rs_doc_tag(doc, RS_DOC_END);
    }
    rs_doc_tag(doc, RS_DOC_END);
    return misses;
}

static bool
calls_only_rbsight(rs_sites_t *sites, const rs_tally_t *tally)
{
    const rs_function_t *functions = sites->recording->names.functions.items;

    return tally->called_from_c && tally->receivers.count &&
           functions[tally->receivers.items[0].target].visibility == RS_HIDDEN_WITH_CALLEES;
}

static void
write_site(rs_sites_t *sites, rs_export_t *export, rs_buffer_t *doc, const rs_site_record_t *record,
           const rs_tally_t *tally)
{
    const rs_names_t *names = &sites->recording->names;
    const rs_site_info_t *info = &record->info;

    if (record->hidden || calls_only_rbsight(sites, tally)) return;

    uint32_t function = rs_export_function(export, record->function);
    rs_doc_tag(doc, RS_DOC_MAP);
    rs_doc_put_integer(doc, "context", rs_export_context(export, tally->context));
    rs_doc_put_integer(doc, "function", function);
    rs_doc_put_integer(doc, "line", info->line);
    rs_doc_put_integer(doc, "node_id", info->node_id);
    rs_names_put(names, doc, "name", tally->name);
    rs_doc_put_text(doc, "kind", RS_SITE_KIND_NAMES[tally->called_from_c ? RS_SITE_FIXED : info->kind]);
    if (tally->called_from_c) rs_names_put(names, doc, "via", record->name);
    if (!tally->calls) rs_doc_put_flag(doc, "observable", record->observable);
    rs_doc_put_integer(doc, "arguments", info->arguments);

    uint64_t misses = write_counts(sites, export, doc, tally);
    rs_doc_tag(doc, RS_DOC_END);
    if (misses >= NOTABLE_MISSES ||
        (tally->calls && is_of_project(rs_names_text(names, names->functions.items[record->function].key.file)))) {
        rs_export_source_line(export, function, info->line);
    }
}

static void
write_shapes(rs_sites_t *sites, rs_export_t *export, rs_buffer_t *doc, const rs_shapes_t *shapes)
{
    const rs_names_t *names = &sites->recording->names;

    if (!shapes->changes || names->functions.items[shapes->function].visibility == RS_HIDDEN_WITH_CALLEES) return;

    uint32_t function = rs_export_function(export, shapes->function);
    rs_doc_tag(doc, RS_DOC_MAP);
    rs_doc_put_integer(doc, "context", rs_export_context(export, sites->root));
    rs_doc_put_integer(doc, "function", function);
    rs_doc_put_integer(doc, "line", shapes->line);
    rs_names_put(names, doc, "class_name", names->functions.items[shapes->klass].final_name);
    rs_doc_put_integer(doc, "shapes", shapes->distinct);
    rs_doc_put_integer(doc, "changes", (int64_t)shapes->changes);
    rs_doc_put_flag(doc, "too_complex", shapes->too_complex);
    rs_doc_tag(doc, RS_DOC_END);
    rs_export_source_line(export, function, shapes->line);
}

void
rs_sites_write(void *state, rs_export_t *export, rs_buffer_t *doc)
{
    rs_sites_t *sites = state;

    rs_doc_open(doc, "sites", RS_DOC_LIST);
    RS_MAP_EACH (&sites->tallies, entry) {
        write_site(sites, export, doc, (const rs_site_record_t *)entry->first,
                   (const rs_tally_t *)(uintptr_t)entry->value);
    }
    RS_EACH_SITE_RECORD (sites, record) {
        if (!record->listed || record->tally) continue;
        write_site(sites, export, doc, record, &(rs_tally_t){.context = sites->root, .name = record->name});
    }
    rs_doc_tag(doc, RS_DOC_END);
    rs_doc_open(doc, "shapes", RS_DOC_LIST);
    RS_MAP_EACH_POINTER (&sites->shapes, rs_shapes_t, shapes) write_shapes(sites, export, doc, shapes);
    RS_MAP_EACH_POINTER (&sites->retired_shapes, rs_shapes_t, shapes) write_shapes(sites, export, doc, shapes);
    rs_doc_tag(doc, RS_DOC_END);
    rs_invalidations_write(sites, export, doc);
}
