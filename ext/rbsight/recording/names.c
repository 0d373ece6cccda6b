#include "recording/names.h"

#include "os/clock.h"
#include "util/text.h"
#include "vm/modules.h"

/* A `def` inside Class.new may run a million times. This many of its classes can still be named later. */
#define MAX_CLASSES_PER_DEFINITION 64

static const struct {
    const char *name;
    rs_visibility_t visibility;
} VISIBILITIES[] = {
    {"Rbsight::Native.profile", RS_HIDDEN_WITH_CALLERS},
    {"Rbsight.label", RS_HIDDEN_ALONE},
    {"Ractor.new", RS_SHOWN_RACTOR_NEW},
};

static bool
starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static rs_visibility_t
visibility_of(const rs_names_t *names, const rs_function_key_t *key)
{
    const char *name = rs_names_text(names, key->name);

    for (size_t i = 0; i < RS_LENGTH(VISIBILITIES); i++) {
        if (!strcmp(name, VISIBILITIES[i].name)) return VISIBILITIES[i].visibility;
    }
    if (key->kind != RS_FUNCTION_RUBY) {
        return starts_with(name, "Rbsight.") || starts_with(name, "Rbsight::") ? RS_HIDDEN_WITH_CALLEES : RS_SHOWN;
    }

    const char *file = rs_names_text(names, key->file);
    if (!starts_with(file, names->own_folder)) return RS_SHOWN;
    file += strlen(names->own_folder);
    return *file == '/' || !strcmp(file, ".rb") ? RS_HIDDEN_WITH_CALLEES : RS_SHOWN;
}

static uint32_t
intern_function(rs_names_t *names, const rs_function_key_t *key, int last_line)
{
    uint32_t id = rs_pool_find(&names->function_keys, key, sizeof(*key));

    if (id != RS_NONE) return id;
    if (names->functions.count >= RS_MAX_FUNCTIONS || !RS_RESERVE(names->functions, names->functions.count + 1) ||
        (id = rs_pool_intern(&names->function_keys, key, sizeof(*key))) == RS_NONE) {
        names->lost_functions++;
        return RS_TRUNCATED;
    }
    names->functions.items[names->functions.count++] = (rs_function_t){.key = *key,
                                                                       .final_name = key->name,
                                                                       .last_line = last_line,
                                                                       .visibility = visibility_of(names, key),
                                                                       .named_at_ns = rs_clock_epoch_ns()};
    return id;
}

uint32_t
rs_names_take_scratch(rs_names_t *names)
{
    rs_buffer_t *scratch = &names->scratch;
    bool full = names->functions.count >= RS_MAX_FUNCTIONS;
    uint32_t id = full ? rs_pool_find(&names->strings, scratch->bytes, scratch->size)
                       : rs_pool_intern(&names->strings, scratch->bytes, scratch->size);

    scratch->size = 0;
    scratch->failed = false;
    return id == RS_NONE ? 0 : id;
}

uint32_t
rs_names_string(rs_names_t *names, const char *text)
{
    uint32_t id = rs_pool_intern(&names->strings, text, strlen(text));

    return id == RS_NONE ? 0 : id;
}

uint32_t
rs_names_ruby_string(rs_names_t *names, VALUE string)
{
    rs_vm_add_string(&names->scratch, string);
    return rs_names_take_scratch(names);
}

uint32_t
rs_names_pseudo_function(rs_names_t *names, const char *name)
{
    return intern_function(names, &(rs_function_key_t){.name = rs_names_string(names, name), .kind = RS_FUNCTION_VM},
                           0);
}

uint32_t
rs_names_foreign_function(rs_names_t *names, const rs_function_key_t *key, uint64_t built_at_ns)
{
    uint32_t id = intern_function(names, key, 0);

    names->functions.items[id].named_at_ns = built_at_ns;
    return id;
}

uint32_t
rs_names_frame(rs_names_t *names, rs_frame_t frame)
{
    uint32_t id = rs_pool_intern(&names->frames, &frame, sizeof(frame));

    return id == RS_NONE ? RS_TRUNCATED : id;
}

uint32_t
rs_names_labels_frame(rs_names_t *names, VALUE labels)
{
    return rs_names_labels_frame_of(names, RSTRING_PTR(labels), (size_t)RSTRING_LEN(labels));
}

uint32_t
rs_names_labels_frame_of(rs_names_t *names, const char *labels, size_t size)
{
    static const char TOO_MANY[] = "rbsight\0too many labels";
    uint32_t id = rs_pool_find(&names->strings, labels, size);

    if (id == RS_NONE && names->label_sets == RS_MAX_LABEL_SETS) {
        names->lost_label_sets++;
        id = rs_pool_intern(&names->strings, TOO_MANY, sizeof(TOO_MANY));
    } else if (id == RS_NONE) {
        names->label_sets++;
        id = rs_pool_intern(&names->strings, labels, size);
    }
    return rs_names_frame(names, (rs_frame_t){.kind = RS_FRAME_LABELS, .subject = id == RS_NONE ? 0 : id});
}

static rs_weak_t *
refer_to(rs_names_t *names, VALUE module)
{
    uint64_t *held = rs_map_slot(&names->holders, module, 0);
    rs_weak_t *weak = held ? (rs_weak_t *)(uintptr_t)*held : NULL;

    if (weak) {
        weak->holders++;
    } else if (held) {
        weak = rs_weak_new(module);
        *held = (uintptr_t)weak;
    }
    return weak;
}

/* Functions with `unnamed_class` set are numbered from 1 for each definition, and each has its entry in
 * `unnamed_classes`. */
static uint32_t
function_of_unnamed_class(rs_names_t *names, rs_function_key_t key, int last_line, const rs_unnamed_t *unnamed)
{
    for (key.unnamed_class = 1;
         key.unnamed_class <= MAX_CLASSES_PER_DEFINITION && names->functions.count < RS_MAX_FUNCTIONS;
         key.unnamed_class++) {
        uint32_t id = rs_pool_find(&names->function_keys, &key, sizeof(key));

        if (id != RS_NONE && names->functions.items[id].owner->module == unnamed->module) return id;
        if (id != RS_NONE) continue;

        rs_weak_t *owner = RS_RESERVE(names->unnamed_classes, names->unnamed_classes.count + 1)
                               ? refer_to(names, unnamed->module)
                               : NULL;
        if (!owner) break;
        id = intern_function(names, &key, last_line);
        names->unnamed_classes.items[names->unnamed_classes.count++] =
            (rs_unnamed_class_t){owner, id, unnamed->start, unnamed->size};
        names->functions.items[id].owner = owner;
        return id;
    }
    key.unnamed_class = 0;
    return intern_function(names, &key, last_line);
}

/* Outside methods Ruby's label serves, but for "block (2 levels) in": blocks are told apart by their line. */
static void
add_label(rs_buffer_t *name, const rs_code_t *code)
{
    size_t start = name->size;

    rs_vm_add_string(name, code->label);
    if (code->kind != RS_CODE_BLOCK || name->failed) return;

    const uint8_t *place = memmem(name->bytes + start, name->size - start, " in ", 4);
    if (!place) return;
    place += 4;
    size_t size = (size_t)(name->bytes + name->size - place);
    memmove(name->bytes + start, place, size);
    name->size = start + size;
}

uint32_t
rs_names_function(rs_names_t *names, const rs_code_t *code)
{
    rs_function_key_t key = {.line = code->line, .kind = code->kind == RS_CODE_C ? RS_FUNCTION_C : RS_FUNCTION_RUBY};
    rs_unnamed_t unnamed = {0};

    if (code->kind == RS_CODE_BLOCK) rs_buffer_add_text(&names->scratch, "block in ");
    if (code->kind == RS_CODE_EVAL) rs_buffer_add_text(&names->scratch, "eval in ");
    if (code->owner && code->kind != RS_CODE_BODY) {
        rs_vm_add_owner(&names->scratch, code->owner, &unnamed);
        rs_vm_add_id(&names->scratch, code->name);
    } else {
        add_label(&names->scratch, code);
    }
    key.name = rs_names_take_scratch(names);
    key.file = rs_names_ruby_string(names, code->path);

    size_t known = names->functions.count;
    uint32_t id = unnamed.module && !names->keeps_first_names
                      ? function_of_unnamed_class(names, key, code->last_line, &unnamed)
                      : intern_function(names, &key, code->last_line);
    names->functions.items[id].lacks_probe |= code->lacks_probe;
    if (id < known) return id;
    names->functions.items[id].is_core = rs_vm_is_core_path(code->path);
    if (RB_TYPE_P(code->path, T_STRING))
        rs_buffer_add(&names->scratch, RSTRING_PTR(code->path), (size_t)RSTRING_LEN(code->path));
    names->functions.items[id].path = rs_names_take_scratch(names);
    names->functions.items[id].is_in_method =
        code->kind == RS_CODE_METHOD || (code->kind == RS_CODE_BLOCK && code->owner);
    return id;
}

uint32_t
rs_names_class(rs_names_t *names, VALUE klass)
{
    bool final = rs_vm_add_module_name(&names->scratch, klass);
    rs_unnamed_t unnamed = {klass, 0, names->scratch.size};
    rs_function_key_t key = {.name = rs_names_take_scratch(names), .kind = RS_FUNCTION_VM};

    return final ? intern_function(names, &key, 0) : function_of_unnamed_class(names, key, 0, &unnamed);
}

uint32_t
rs_names_id(rs_names_t *names, ID id)
{
    rs_vm_add_id(&names->scratch, id);
    return rs_names_take_scratch(names);
}

void
rs_names_mark(const rs_names_t *names)
{
    for (size_t i = names->weak_count; i < names->unnamed_classes.count; i++)
        rb_gc_mark(names->unnamed_classes.items[i].owner->module);
}

void
rs_names_make_weak(rs_names_t *names)
{
    for (; names->weak_count < names->unnamed_classes.count; names->weak_count++) {
        rs_weak_make_weak(names->unnamed_classes.items[names->weak_count].owner);
    }
    rs_map_clear(&names->holders);
}

void
rs_names_update(rs_names_t *names)
{
    for (size_t i = 0; i < names->unnamed_classes.count; i++) {
        const rs_unnamed_class_t *entry = &names->unnamed_classes.items[i];
        rs_function_t *function = &names->functions.items[entry->function];

        if (!entry->owner->module || entry->function == RS_TRUNCATED) continue;
        rs_buffer_add(&names->scratch, rs_names_text(names, function->key.name), entry->name_start);
        rs_vm_add_module_name(&names->scratch, entry->owner->module);
        rs_buffer_add_text(&names->scratch,
                           rs_names_text(names, function->key.name) + entry->name_start + entry->name_size);

        uint32_t name = rs_names_take_scratch(names);
        if (name) function->final_name = name;
    }
}

void
rs_names_put_deferred(rs_buffer_t *doc, const char *key, const char *text, size_t size)
{
    rs_buffer_t converted = {0};

    rs_text_add_deferred(&converted, text, size);
    rs_doc_text(doc, key);
    rs_doc_bytes(doc, converted.size ? (const char *)converted.bytes : "", converted.size);
    doc->failed |= converted.failed;
    rs_buffer_free(&converted);
}

void
rs_names_put(const rs_names_t *names, rs_buffer_t *doc, const char *key, uint32_t string)
{
    rs_names_put_deferred(doc, key, rs_names_text(names, string), rs_pool_size_of(&names->strings, string));
}

bool
rs_names_init(rs_names_t *names, const char *own_folder)
{
    *names = (rs_names_t){.own_folder = own_folder, .scratch = {.defers_conversion = true}};
    rs_names_string(names, "");
    if (!rs_pool_count(&names->strings)) return false;
    rs_names_code_frame(names, rs_names_pseudo_function(names, "(truncated)"), 0);
    return names->functions.count && rs_pool_count(&names->frames);
}

void
rs_names_free(rs_names_t *names)
{
    for (size_t i = 0; i < names->unnamed_classes.count; i++) rs_weak_release(names->unnamed_classes.items[i].owner);
    rs_pool_free(&names->strings);
    rs_pool_free(&names->function_keys);
    rs_pool_free(&names->frames);
    RS_RELEASE(names->functions);
    RS_RELEASE(names->unnamed_classes);
    rs_map_free(&names->holders);
    rs_buffer_free(&names->scratch);
}
