/* Converts between documents and frozen Hashes, Arrays, Strings, Integers and Columns, and reads and writes files. */
#include <ruby/encoding.h>

#include "binding/binding.h"
#include "format/container.h"
#include "format/document.h"
#include "os/ending_signals.h"
#include "os/file.h"
#include "util/utf8.h"

enum { MAX_NESTING = 16 };

static void
free_buffer(void *buffer)
{
    rs_buffer_free(buffer);
    ruby_xfree(buffer);
}

static const rb_data_type_t BUFFER_TYPE = {
    .wrap_struct_name = "rbsight/buffer",
    .function = {.dfree = free_buffer},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY,
};

VALUE
rs_owned_buffer(rs_buffer_t **buffer)
{
    return TypedData_Make_Struct(0, rs_buffer_t, &BUFFER_TYPE, *buffer);
}

NORETURN(static void raise_damaged(void));

static void
raise_damaged(void)
{
    rs_raise("FormatError", "is damaged: its contents are malformed");
}

static rs_doc_token_t
next_token(rs_doc_reader_t *reader)
{
    rs_doc_token_t token;

    if (!rs_doc_read(reader, &token)) raise_damaged();
    return token;
}

static VALUE
decode_text(const rs_doc_token_t *token)
{
    VALUE text = rb_enc_interned_str((const char *)token->bytes, (long)token->size, rb_utf8_encoding());

    if (rb_enc_str_coderange(text) == ENC_CODERANGE_BROKEN) raise_damaged();
    return text;
}

static VALUE decode_value(rs_doc_reader_t *reader, const rs_doc_token_t *token, int nesting);

static VALUE
decode_members(rs_doc_reader_t *reader, bool keyed, int nesting)
{
    VALUE members = keyed ? rb_hash_new() : rb_ary_new();

    if (nesting > MAX_NESTING) raise_damaged();
    for (rs_doc_token_t token = next_token(reader); token.tag != RS_DOC_END; token = next_token(reader)) {
        if (!keyed) {
            rb_ary_push(members, decode_value(reader, &token, nesting));
            continue;
        }
        if (token.tag != RS_DOC_TEXT) raise_damaged();

        VALUE key = decode_text(&token);
        token = next_token(reader);
        rb_hash_aset(members, key, decode_value(reader, &token, nesting));
    }
    return rb_obj_freeze(members);
}

static VALUE
decode_value(rs_doc_reader_t *reader, const rs_doc_token_t *token, int nesting)
{
    int64_t *values;
    VALUE column;

    switch (token->tag) {
    case RS_DOC_NULL:
        return Qnil;
    case RS_DOC_FALSE:
        return Qfalse;
    case RS_DOC_TRUE:
        return Qtrue;
    case RS_DOC_INTEGER:
        return LL2NUM(token->integer);
    case RS_DOC_TEXT:
        return decode_text(token);
    case RS_DOC_LIST:
    case RS_DOC_MAP:
        return decode_members(reader, token->tag == RS_DOC_MAP, nesting + 1);
    case RS_DOC_COLUMN:
    case RS_DOC_DELTA_COLUMN:
        column = rs_column_new(token->size, &values);
        if (!rs_doc_read_column(reader, token, values)) raise_damaged();
        return column;
    default:
        raise_damaged();
    }
}

VALUE
rs_decode_document(const rs_buffer_t *doc)
{
    rs_doc_reader_t reader = {doc->bytes, doc->bytes + doc->size};
    rs_doc_token_t token = next_token(&reader);
    VALUE document = decode_value(&reader, &token, 0);

    if (token.tag != RS_DOC_MAP || reader.next != reader.end) raise_damaged();
    return document;
}

static void encode_value(rs_buffer_t *doc, VALUE value);

static int
encode_entry(VALUE key, VALUE value, VALUE doc)
{
    encode_value((rs_buffer_t *)doc, key);
    encode_value((rs_buffer_t *)doc, value);
    return ST_CONTINUE;
}

static void
encode_text(rs_buffer_t *doc, VALUE string)
{
    rs_buffer_t text = {0};

    rs_utf8_add_scrubbed(&text, RSTRING_PTR(string), (size_t)RSTRING_LEN(string));
    doc->failed |= text.failed;
    rs_doc_bytes(doc, text.bytes, text.size);
    rs_buffer_free(&text);
}

static void
encode_value(rs_buffer_t *doc, VALUE value)
{
    if (NIL_P(value) || value == Qfalse || value == Qtrue) {
        rs_doc_tag(doc, NIL_P(value) ? RS_DOC_NULL : value == Qtrue ? RS_DOC_TRUE : RS_DOC_FALSE);
    } else if (RB_INTEGER_TYPE_P(value)) {
        rs_doc_integer(doc, NUM2LL(value));
    } else if (SYMBOL_P(value) || RB_TYPE_P(value, T_STRING)) {
        encode_text(doc, SYMBOL_P(value) ? rb_sym2str(value) : value);
    } else if (rs_is_column(value)) {
        rs_doc_column(doc, rs_column_of(value)->values, rs_column_of(value)->count);
    } else if (RB_TYPE_P(value, T_ARRAY)) {
        rs_doc_tag(doc, RS_DOC_LIST);
        for (long i = 0; i < RARRAY_LEN(value); i++) encode_value(doc, RARRAY_AREF(value, i));
        rs_doc_tag(doc, RS_DOC_END);
    } else {
        Check_Type(value, T_HASH);
        rs_doc_tag(doc, RS_DOC_MAP);
        rb_hash_foreach(value, encode_entry, (VALUE)doc);
        rs_doc_tag(doc, RS_DOC_END);
    }
}

/* The messages follow a file's name. */
static void
check_status(rs_container_status_t status, uint32_t version)
{
    switch (status) {
    case RS_CONTAINER_OK:
        return;
    case RS_CONTAINER_FOREIGN:
        rs_raise("FormatError", "is not an rbsight profile");
    case RS_CONTAINER_NEWER:
        rs_raise("FormatError", "has format version %u, and this rbsight reads up to %d: upgrade rbsight", version,
                 RS_FORMAT_VERSION);
    case RS_CONTAINER_TRUNCATED:
        rs_raise("FormatError", "is truncated: the end of the profile is missing");
    case RS_CONTAINER_DAMAGED:
        rs_raise("FormatError", "is damaged: its contents do not match its header and checksum");
    case RS_CONTAINER_TOO_LARGE:
        rs_raise("FormatError", "is too large: a profile may hold 1 GiB before compression");
    case RS_CONTAINER_INFLATES:
        rs_raise("FormatError", "is too large: read, it would take over 1 GiB and over %d times its own size",
                 RS_MAX_INFLATION);
    default:
        rb_memerror();
    }
}

static VALUE
decode(VALUE self, VALUE file)
{
    rs_buffer_t *doc;
    VALUE owner = rs_owned_buffer(&doc);
    uint32_t version = 0;

    StringValue(file);
    rs_container_status_t status =
        rs_container_unpack(doc, (const uint8_t *)RSTRING_PTR(file), (size_t)RSTRING_LEN(file), &version);
    check_status(status, version);

    VALUE document = rs_decode_document(doc);
    rs_buffer_free(doc);
    RB_GC_GUARD(owner);
    return document;
}

static VALUE
encode(VALUE self, VALUE document)
{
    rs_buffer_t *doc, *file;
    VALUE doc_owner = rs_owned_buffer(&doc), file_owner = rs_owned_buffer(&file);

    encode_value(doc, document);
    check_status(doc->failed ? RS_CONTAINER_NO_MEMORY : rs_container_pack(file, doc->bytes, doc->size), 0);
    rs_buffer_free(doc);

    VALUE bytes = rb_str_new((const char *)file->bytes, (long)file->size);
    rs_buffer_free(file);
    RB_GC_GUARD(doc_owner);
    RB_GC_GUARD(file_owner);
    return bytes;
}

static VALUE
replace_file(VALUE self, VALUE path, VALUE bytes)
{
    FilePathValue(path);
    StringValue(bytes);

    const char *name = StringValueCStr(path);
    rs_ending_signals_hold();

    int error = rs_file_replace(name, (const uint8_t *)RSTRING_PTR(bytes), (size_t)RSTRING_LEN(bytes));
    rs_ending_signals_release(false);
    if (error) rb_syserr_fail_str(error, path);
    return Qnil;
}

void
rs_define_codec(void)
{
    rb_define_singleton_method(rs_native_module, "decode", decode, 1);
    rb_define_singleton_method(rs_native_module, "encode", encode, 1);
    rb_define_singleton_method(rs_native_module, "replace_file", replace_file, 2);
}
