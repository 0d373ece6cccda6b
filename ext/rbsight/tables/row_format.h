/* Writes the rows of a big table by a template, as text or as protocol buffers. */
#ifndef RS_TABLES_ROW_FORMAT_H
#define RS_TABLES_ROW_FORMAT_H

#include "util/base.h"

typedef enum {
    RS_FIELD_LITERAL,    /* all of `bytes` */
    RS_FIELD_DECIMAL,    /* the row's value; if it is negative and there are `bytes`, those */
    RS_FIELD_VARINT,     /* the row's value, in LEB128 */
    RS_FIELD_TEXT,       /* the text whose number is the row's value */
    RS_FIELD_ROOT_FIRST, /* the text of each key on the stack whose id is the row's value */
    RS_FIELD_LEAF_FIRST,
    RS_FIELD_SIZED /* the size, as a varint, of what the next `span` fields write */
} rs_field_kind_t;

typedef struct {
    rs_field_kind_t kind;
    const int64_t *values; /* one for each row */
    const uint8_t *bytes;  /* the texts, one after another */
    size_t size;
    const int64_t *starts; /* where each text starts, and where the last one ends */
    size_t text_count;
    const int64_t *parents, *keys;
    size_t stack_count;
    size_t span; /* for a stack, how many bytes to cut from its end: the last separator */
} rs_field_t;

/* Appends one row. False if a value refers to a text, stack or field that does not exist. */
bool rs_format_row(rs_buffer_t *out, const rs_field_t *fields, size_t field_count, size_t row);

#endif
