/* Plain data as JSON. A profiled process may not load json, which is a gem that Bundler can pin. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "binding/writers.h"

enum { DEEPEST = 32 };

typedef struct {
    rs_buffer_t *out;
    int depth;
    bool follows;
} list_t;

static void add_value(rs_buffer_t *out, VALUE value, int depth);

static void
add_escape(rs_buffer_t *out, char byte)
{
    static const char NAMED[] = "\"\\\b\f\n\r\t", NAMES[] = "\"\\bfnrt";
    const char *named = byte ? strchr(NAMED, byte) : NULL;
    char escape[8];

    if (named) {
        snprintf(escape, sizeof(escape), "\\%c", NAMES[named - NAMED]);
    } else {
        snprintf(escape, sizeof(escape), "\\u%04x", (uint8_t)byte);
    }
    rs_buffer_add_text(out, escape);
}

/* A profile's texts are valid UTF-8 from the moment that it is read. */
static void
add_string(rs_buffer_t *out, VALUE string)
{
    const char *written = RSTRING_PTR(string), *end = RSTRING_END(string);

    rs_buffer_add_text(out, "\"");
    for (const char *at = written; at < end; at++) {
        if ((uint8_t)*at >= ' ' && *at != '"' && *at != '\\') continue;

        rs_buffer_add(out, written, (size_t)(at - written));
        add_escape(out, *at);
        written = at + 1;
    }
    rs_buffer_add(out, written, (size_t)(end - written));
    rs_buffer_add_text(out, "\"");
    RB_GC_GUARD(string);
}

static void
add_number(rs_buffer_t *out, VALUE number)
{
    if (FIXNUM_P(number)) {
        char digits[24];

        snprintf(digits, sizeof(digits), "%" PRId64, (int64_t)FIX2LONG(number));
        rs_buffer_add_text(out, digits);
        return;
    }
    if (RB_FLOAT_TYPE_P(number) && !isfinite(RFLOAT_VALUE(number))) rb_raise(rb_eArgError, "JSON has no such number");

    VALUE text = rb_obj_as_string(number);
    rs_buffer_add(out, RSTRING_PTR(text), (size_t)RSTRING_LEN(text));
    RB_GC_GUARD(text);
}

static int
add_pair(VALUE key, VALUE value, VALUE pointer)
{
    list_t *list = (list_t *)pointer;

    if (list->follows) rs_buffer_add_text(list->out, ",");
    list->follows = true;
    add_string(list->out, SYMBOL_P(key) ? rb_sym2str(key) : rb_obj_as_string(key));
    rs_buffer_add_text(list->out, ":");
    add_value(list->out, value, list->depth);
    return ST_CONTINUE;
}

static void
add_value(rs_buffer_t *out, VALUE value, int depth)
{
    list_t pairs = {.out = out, .depth = depth + 1};

    if (depth > DEEPEST) rb_raise(rb_eArgError, "the data is nested too deeply");
    switch (rb_type(value)) {
    case T_NIL:
        rs_buffer_add_text(out, "null");
        break;
    case T_TRUE:
        rs_buffer_add_text(out, "true");
        break;
    case T_FALSE:
        rs_buffer_add_text(out, "false");
        break;
    case T_STRING:
        add_string(out, value);
        break;
    case T_SYMBOL:
        add_string(out, rb_sym2str(value));
        break;
    case T_FIXNUM:
    case T_BIGNUM:
    case T_FLOAT:
        add_number(out, value);
        break;
    case T_ARRAY:
        rs_buffer_add_text(out, "[");
        for (long i = 0; i < RARRAY_LEN(value); i++) {
            if (i) rs_buffer_add_text(out, ",");
            add_value(out, RARRAY_AREF(value, i), depth + 1);
        }
        rs_buffer_add_text(out, "]");
        break;
    case T_HASH:
        rs_buffer_add_text(out, "{");
        rb_hash_foreach(value, add_pair, (VALUE)&pairs);
        rs_buffer_add_text(out, "}");
        break;
    default:
        rb_raise(rb_eTypeError, "JSON has no %s", rb_obj_classname(value));
    }
}

void
rs_add_json(rs_buffer_t *out, VALUE value)
{
    add_value(out, value, 0);
}
