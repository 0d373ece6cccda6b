/* Native.format_rows. */
#include "binding/writers.h"

#include "binding/binding.h"
#include "tables/row_format.h"

enum { MAX_FIELDS = 64, CHUNK_SIZE = 1 << 20 };
/* The members of Report::Export::Rows::Field. */
enum { KIND, VALUES, BYTES, STARTS, PARENTS, KEYS, SPAN, MEMBER_COUNT };

/* Allocates nothing unless it raises, so the GC cannot move the bytes that the field points to. */
static rs_field_t
read_field(VALUE members, size_t row_count)
{
    Check_Type(members, T_ARRAY);
    if (RARRAY_LEN(members) != MEMBER_COUNT || !FIXNUM_P(RARRAY_AREF(members, KIND)) ||
        !FIXNUM_P(RARRAY_AREF(members, SPAN)) || FIX2ULONG(RARRAY_AREF(members, KIND)) > RS_FIELD_SIZED) {
        rb_raise(rb_eArgError, "a field is malformed");
    }

    VALUE values = RARRAY_AREF(members, VALUES), bytes = RARRAY_AREF(members, BYTES);
    VALUE starts = RARRAY_AREF(members, STARTS), parents = RARRAY_AREF(members, PARENTS);
    rs_field_t field = {.kind = (rs_field_kind_t)FIX2LONG(RARRAY_AREF(members, KIND)),
                        .span = FIX2ULONG(RARRAY_AREF(members, SPAN))};

    Check_Type(bytes, T_STRING);
    field.bytes = (const uint8_t *)RSTRING_PTR(bytes);
    field.size = (size_t)RSTRING_LEN(bytes);
    if (RTEST(values)) field.values = rs_column_beside(values, row_count);
    if (RTEST(starts) && rs_column_of(starts)->count) {
        field.starts = rs_column_of(starts)->values;
        field.text_count = rs_column_of(starts)->count - 1;
    }
    if (RTEST(parents)) {
        field.parents = rs_column_of(parents)->values;
        field.stack_count = rs_column_of(parents)->count;
        field.keys = rs_column_beside(RARRAY_AREF(members, KEYS), field.stack_count);
    }
    return field;
}

static VALUE
take_bytes(rs_buffer_t *buffer)
{
    if (buffer->failed) rb_memerror();

    VALUE bytes = rb_str_new((const char *)buffer->bytes, (long)buffer->size);
    rs_buffer_free(buffer);
    return bytes;
}

/* About a megabyte of the rows first...end, of `count`: [the bytes, the next row]. */
static VALUE
format_rows(VALUE self, VALUE template, VALUE first, VALUE end, VALUE count)
{
    size_t row = NUM2SIZET(first), end_row = NUM2SIZET(end), row_count = NUM2SIZET(count);
    rs_field_t fields[MAX_FIELDS];
    rs_buffer_t *out;
    VALUE owner = rs_owned_buffer(&out);

    Check_Type(template, T_ARRAY);

    long field_count = RARRAY_LEN(template);
    if (field_count > MAX_FIELDS) rb_raise(rb_eArgError, "a row has too many fields");
    if (end_row > row_count) rb_raise(rb_eIndexError, "no row %zu", end_row - 1);
    for (long i = 0; i < field_count; i++) fields[i] = read_field(RARRAY_AREF(template, i), row_count);
    for (; row < end_row && out->size < CHUNK_SIZE && !out->failed; row++) {
        if (!rs_format_row(out, fields, (size_t)field_count, row)) {
            rb_raise(rb_eIndexError, "row %zu refers to something that does not exist", row);
        }
    }

    VALUE bytes = take_bytes(out);
    RB_GC_GUARD(owner);
    return rb_assoc_new(bytes, SIZET2NUM(row));
}

void
rs_define_writers(void)
{
    rb_define_singleton_method(rs_native_module, "format_rows", format_rows, 4);
}
