#include "recording/sources.h"

#include <ctype.h>

#include "os/file.h"
#include "util/text.h"
#include "vm/modules.h"

enum {
    MAX_FILE_SIZE = 16 << 20,
    MAX_ALL_TEXT_SIZE = 64 << 20,
    MAX_EVAL_BYTES = 4 << 20,
    MAX_WHOLE_LINES = 120,
    EXCERPT_LINES = 4,
    MAX_EVALS_COMPARED = 2000,
    MAX_LINE_SIZE = 2000,
    LINES_BETWEEN_MARKS = 32
};

typedef struct {
    const char *start, *end;
} slice_t;

static const char *
next_line(const char *at, const char *end)
{
    const char *line_end = memchr(at, '\n', (size_t)(end - at));

    return line_end ? line_end + 1 : end;
}

/* Drops the byte order mark and the carriage returns that end lines, and returns the script plus one, or 0. */
static uint32_t
add_text(rs_sources_t *sources, rs_buffer_t *text, int first_line, uint32_t earlier)
{
    size_t size = 0, start = text->size >= 3 && !memcmp(text->bytes, "\xEF\xBB\xBF", 3) ? 3 : 0;

    for (size_t i = start; i < text->size; i++) {
        if (text->bytes[i] != '\r' || (i + 1 < text->size && text->bytes[i + 1] != '\n'))
            text->bytes[size++] = text->bytes[i];
    }

    bool fits = !text->failed && sources->texts.storage.size + size <= MAX_ALL_TEXT_SIZE;
    uint32_t id = fits ? rs_pool_intern(&sources->texts, text->bytes, size) : RS_NONE;
    rs_buffer_free(text);
    if (id == RS_NONE) return 0;

    rs_script_t script = {.text = id, .first_line = first_line, .first_mark = sources->marks.count, .earlier = earlier};
    const char *first = rs_pool_at(&sources->texts, id), *end = first + size;
    for (const char *at = first; at < end; at = next_line(at, end), script.line_count++) {
        if (script.line_count % LINES_BETWEEN_MARKS == 0 && !RS_APPEND(sources->marks, (uint32_t)(at - first)))
            return 0;
    }
    return RS_APPEND(sources->scripts, script) ? (uint32_t)sources->scripts.count : 0;
}

void
rs_sources_add_script(rs_sources_t *sources, uint32_t file, int first_line, VALUE text)
{
    size_t size = (size_t)RSTRING_LEN(text), cost = size + 128;
    rs_buffer_t converted = {0};

    if (sources->eval_bytes + cost > MAX_EVAL_BYTES) {
        sources->evals_lost = true;
        return;
    }

    const uint32_t key[] = {file, (uint32_t)first_line, (uint32_t)size, rs_hash_bytes(RSTRING_PTR(text), size)};
    size_t count = rs_pool_count(&sources->known);
    uint64_t *latest = rs_map_slot(&sources->evals, file + 1, 0);
    if (!latest || rs_pool_intern(&sources->known, key, sizeof(key)) != count) return;
    sources->eval_bytes += cost;
    rs_vm_add_string(&converted, text);

    uint32_t script = add_text(sources, &converted, first_line, (uint32_t)*latest);
    if (script) *latest = script;
}

void
rs_sources_note_compiled(rs_sources_t *sources, rs_names_t *names, VALUE data)
{
    rs_code_t code;
    VALUE text;

    if (sources->evals_lost || !rs_vm_describe_eval(data, &text, &code)) return;

    /* The text of -e comes here too, but has been added already. */
    uint32_t file = rs_names_ruby_string(names, code.path);
    if (code.kind == RS_CODE_EVAL) rs_sources_add_script(sources, file, code.line, text);
}

/* A magic comment stands on the first line, or on the second after a shebang. */
static const char *
declared_encoding(const rs_buffer_t *file, char *name, size_t room)
{
    const char *line = (const char *)file->bytes, *end = line + file->size, *line_end = memchr(line, '\n', file->size);

    if (line_end && !strncmp(line, "#!", 2)) {
        line = line_end + 1;
        line_end = memchr(line, '\n', (size_t)(end - line));
    }

    const char *at = line_end && *line == '#' ? memmem(line, (size_t)(line_end - line), "coding", 6) : NULL;
    size_t size = 0;
    if (!at) return NULL;
    for (at += 6; at < line_end && strchr(":= \t", *at); at++) continue;
    while (at < line_end && size + 1 < room && (isalnum((unsigned char)*at) || *at == '-' || *at == '_'))
        name[size++] = *at++;
    name[size] = '\0';
    return size ? name : NULL;
}

static uint32_t
read_file(rs_sources_t *sources, const char *path, uint64_t unchanged_since_ns)
{
    rs_buffer_t raw = {0}, text = {0};
    char encoding[40];
    bool read = rs_file_is_absolute(path) && !rs_file_read(path, MAX_FILE_SIZE, unchanged_since_ns, &raw);

    /* The frame that loads an extension has its binary for a file. */
    read = read && !(raw.size && memchr(raw.bytes, 0, raw.size < 16 ? raw.size : 16));
    if (read) rs_text_add(&text, raw.bytes, raw.size, declared_encoding(&raw, encoding, sizeof(encoding)));
    rs_buffer_free(&raw);
    return read ? add_text(sources, &text, 1, 0) : 0;
}

/* Moves `lines->first` up to the script's own first line. Empty if the script has none of them. */
static slice_t
slice_of(const rs_sources_t *sources, uint32_t script_id, rs_lines_t *lines)
{
    const rs_script_t *script = &sources->scripts.items[script_id - 1];
    const char *at = rs_pool_at(&sources->texts, script->text),
               *end = at + rs_pool_size_of(&sources->texts, script->text);

    if (lines->first < script->first_line) lines->first = script->first_line;

    size_t index = (size_t)((int64_t)lines->first - script->first_line);
    if (index >= script->line_count || lines->last < lines->first) return (slice_t){end, end};
    at += sources->marks.items[script->first_mark + index / LINES_BETWEEN_MARKS];
    for (size_t i = 0; i < index % LINES_BETWEEN_MARKS; i++) at = next_line(at, end);

    slice_t slice = {at, at};
    for (int64_t line = lines->first; line <= lines->last && slice.end < end; line++)
        slice.end = next_line(slice.end, end);
    return slice;
}

static bool
same_text(slice_t left, slice_t right)
{
    return left.end - left.start == right.end - right.start &&
           !memcmp(left.start, right.start, (size_t)(left.end - left.start));
}

/* The first line of a method holds its name; that of a block or a define_method body may not. */
static bool
could_hold(const rs_sources_t *sources, uint32_t script, const rs_function_t *function, const char *name)
{
    rs_lines_t first = {function->key.line, function->key.line}, last = {function->last_line, function->last_line};
    slice_t head = slice_of(sources, script, &first), tail = slice_of(sources, script, &last);
    const char *method = strchr(name, ' ') && *name != '(' ? NULL : name + strcspn(name, "#.");

    if (tail.start == tail.end || (head.start == head.end && method)) return false;
    if (!method || !*method || !memmem(head.start, (size_t)(head.end - head.start), "def ", 4)) return true;
    return memmem(head.start, (size_t)(head.end - head.start), method + 1, strlen(method + 1)) != NULL;
}

/* Many evals may share a file name, such as "(eval)". If those that could hold the function disagree, none is shown. */
static slice_t
slice_of_evals(const rs_sources_t *sources, const char *name, const rs_function_t *function, rs_lines_t *lines)
{
    const uint64_t *latest = rs_map_find(&sources->evals, function->key.file + 1, 0);
    const rs_lines_t wanted = *lines;
    slice_t found = {0};
    int compared = 0;

    for (uint32_t id = latest ? (uint32_t)*latest : 0; id; id = sources->scripts.items[id - 1].earlier) {
        if (++compared > MAX_EVALS_COMPARED) return (slice_t){0};
        if (!could_hold(sources, id, function, name)) continue;
        *lines = wanted;

        slice_t slice = slice_of(sources, id, lines);
        if (found.start && !same_text(found, slice)) return (slice_t){0};
        found = slice;
    }
    return sources->evals_lost && compared > 1 ? (slice_t){0} : found;
}

rs_lines_t
rs_sources_lines_to_show(const rs_function_t *function, int line)
{
    bool short_enough = (int64_t)function->last_line - function->key.line < MAX_WHOLE_LINES;

    if (!function->is_in_method || line > function->last_line || line < function->key.line)
        return (rs_lines_t){line, line};
    if (short_enough) return (rs_lines_t){function->key.line, function->last_line};

    /* On a fixed grid, so that the excerpts of nearby lines do not overlap. */
    int32_t first = line - (int32_t)(((int64_t)line - function->key.line) % EXCERPT_LINES);
    return (rs_lines_t){first,
                        function->last_line - first < EXCERPT_LINES ? function->last_line : first + EXCERPT_LINES - 1};
}

/* No report can show a line of generated data, so only its start is kept. */
static void
put_lines(rs_buffer_t *doc, slice_t slice)
{
    rs_buffer_t text = {0};

    for (const char *at = slice.start, *end; at < slice.end; at = end) {
        size_t size = (size_t)((end = next_line(at, slice.end)) - at),
               kept = size > MAX_LINE_SIZE ? MAX_LINE_SIZE : size;

        while (kept < size && (at[kept] & 0xC0) == 0x80) kept--;
        rs_buffer_add(&text, at, kept);
        if (kept < size) rs_buffer_add_text(&text, "\xE2\x80\xA6\n");
    }
    rs_doc_bytes(doc, text.bytes, text.size);
    doc->failed |= text.failed;
    rs_buffer_free(&text);
}

void
rs_sources_write(rs_sources_t *sources, const rs_names_t *names, const rs_function_t *function, rs_lines_t lines,
                 uint32_t exported_function, rs_buffer_t *doc)
{
    uint32_t file = function->key.file;
    bool tried = rs_map_find(&sources->files, file + 1, 0);
    uint64_t *script = file ? rs_map_slot(&sources->files, file + 1, 0) : NULL;

    if (!script) return;
    if (!tried)
        *script =
            read_file(sources, rs_names_text(names, function->path ? function->path : file), function->named_at_ns);

    rs_buffer_t name = {0};
    slice_t slice = {0};
    if (*script) {
        slice = slice_of(sources, (uint32_t)*script, &lines);
    } else {
        rs_text_add_deferred(&name, rs_names_text(names, function->key.name),
                             rs_pool_size_of(&names->strings, function->key.name));
        rs_buffer_add(&name, "", 1);
        if (!name.failed) slice = slice_of_evals(sources, (const char *)name.bytes, function, &lines);
    }
    rs_buffer_free(&name);
    if (slice.start == slice.end) return;
    rs_doc_tag(doc, RS_DOC_MAP);
    rs_doc_put_integer(doc, "function", exported_function);
    rs_doc_put_integer(doc, "line", lines.first);
    rs_doc_text(doc, "text");
    put_lines(doc, slice);
    rs_doc_tag(doc, RS_DOC_END);
}

void
rs_sources_free(rs_sources_t *sources)
{
    rs_pool_free(&sources->texts);
    rs_pool_free(&sources->known);
    RS_RELEASE(sources->scripts);
    RS_RELEASE(sources->marks);
    rs_map_free(&sources->files);
    rs_map_free(&sources->evals);
}
