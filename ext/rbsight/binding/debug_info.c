/* The source files and lines of a library's code, for Rbsight::DebugInfo. */
#include "binding/binding.h"
#include "os/file.h"
#include "unwind/debug_lines.h"
#include "unwind/registers.h"
#include "unwind/symbols.h"
#include "util/text.h"

enum { MAX_SOURCE_SIZE = 4 << 20 };

#if RS_CAN_UNWIND
typedef struct {
    rs_symbols_t symbols;
    rs_debug_lines_t *lines;
    rs_buffer_t text;
    VALUE stretches;
} search_t;

static VALUE
file_of(search_t *search, const rs_declaration_t *declaration)
{
    const char *file = declaration->file + (strncmp(declaration->file, "./", 2) ? 0 : 2);

    search->text.size = 0;
    if (*file != '/' && declaration->folder && *declaration->folder == '/') {
        rs_text_add(&search->text, declaration->folder, strlen(declaration->folder), NULL);
        rs_buffer_add_text(&search->text, "/");
    }
    rs_text_add(&search->text, file, strlen(file), NULL);
    if (search->text.failed) rb_memerror();
    return rb_utf8_str_new((const char *)search->text.bytes, (long)search->text.size);
}

static VALUE
look_up(search_t *search, uint64_t address, long size)
{
    rs_declaration_t declaration;
    int last = 0;

    if (!rs_debug_lines_enter(search->lines, address, &declaration)) return Qnil;

    VALUE changes = rb_ary_new();
    for (long offset = 0; offset < size; offset++) {
        int line = rs_debug_lines_at(search->lines, address + (uint64_t)offset);

        if (line != last) rb_ary_push(rb_ary_push(changes, LONG2NUM(offset)), INT2NUM(line));
        last = line;
    }
    return rb_ary_new_from_args(3, file_of(search, &declaration), INT2NUM(declaration.first_line), changes);
}

static VALUE
look_up_all(VALUE data)
{
    search_t *search = (search_t *)data;
    VALUE found = rb_ary_new();

    if (!search->lines) return Qnil;
    for (long i = 0; i < RARRAY_LEN(search->stretches); i++) {
        VALUE stretch = RARRAY_AREF(search->stretches, i);

        Check_Type(stretch, T_ARRAY);
        rb_ary_push(found, look_up(search, NUM2ULL(rb_ary_entry(stretch, 0)), NUM2LONG(rb_ary_entry(stretch, 1))));
        rb_thread_check_ints();
    }
    return rb_assoc_new(found, ULL2NUM(search->symbols.modified_ns));
}

static VALUE
end_search(VALUE data)
{
    search_t *search = (search_t *)data;

    rs_debug_lines_close(search->lines);
    rs_symbols_close(&search->symbols);
    rs_buffer_free(&search->text);
    return Qnil;
}
#endif

/* For each [address, size] of a build of a library, nil or [file, the function's first line, offsets and lines in
 * turn]; and when the library was written. Nil unless this machine has debug information of that very build. */
static VALUE
debug_lines(VALUE self, VALUE build, VALUE stretches)
{
#if RS_CAN_UNWIND
    search_t search = {.stretches = stretches};

    Check_Type(stretches, T_ARRAY);

    const char *path = rs_symbols_open_build(&search.symbols, StringValueCStr(build), getenv("RBSIGHT_DEBUG_DIR"));
    if (path) search.lines = rs_debug_lines_open(path);
    RB_GC_GUARD(build);
    return rb_ensure(look_up_all, (VALUE)&search, end_search, (VALUE)&search);
#else
    return Qnil;
#endif
}

/* Nil if it has changed since that moment of the epoch. */
static VALUE
read_source(VALUE self, VALUE path, VALUE unchanged_since_ns)
{
    rs_buffer_t *text, raw = {0};
    VALUE owner = rs_owned_buffer(&text);
    const char *name = StringValueCStr(path);
    bool read = rs_file_is_absolute(name) && !rs_file_read(name, MAX_SOURCE_SIZE, NUM2ULL(unchanged_since_ns), &raw);

    if (read) rs_text_add(text, raw.bytes, raw.size, NULL);
    rs_buffer_free(&raw);

    VALUE source = read && !text->failed ? rb_utf8_str_new((const char *)text->bytes, (long)text->size) : Qnil;
    RB_GC_GUARD(owner);
    return source;
}

static VALUE
reads_debug_lines_p(VALUE self)
{
#if RS_CAN_UNWIND
    if (rs_debug_lines_available()) return Qtrue;
#endif
    return Qfalse;
}

void
rs_define_debug_info(void)
{
    rb_define_singleton_method(rs_native_module, "reads_debug_lines?", reads_debug_lines_p, 0);
    rb_define_singleton_method(rs_native_module, "debug_lines", debug_lines, 2);
    rb_define_singleton_method(rs_native_module, "read_source", read_source, 2);
}
