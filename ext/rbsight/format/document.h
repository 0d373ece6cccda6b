/* The inside of a profile file: JSON's data model in bytes, plus columns of integers. See docs/file-format.md. */
#ifndef RS_FORMAT_DOCUMENT_H
#define RS_FORMAT_DOCUMENT_H

#include "util/base.h"

/* These numbers are in saved files. */
typedef enum {
    RS_DOC_END = 0,
    RS_DOC_NULL = 1,
    RS_DOC_FALSE = 2,
    RS_DOC_TRUE = 3,
    RS_DOC_INTEGER = 4,
    RS_DOC_TEXT = 5,
    RS_DOC_LIST = 6,
    RS_DOC_MAP = 7,
    RS_DOC_COLUMN = 8,
    RS_DOC_DELTA_COLUMN = 9
} rs_doc_tag_t;

void rs_doc_tag(rs_buffer_t *doc, rs_doc_tag_t tag);
void rs_doc_integer(rs_buffer_t *doc, int64_t value);
void rs_doc_bytes(rs_buffer_t *doc, const void *utf8, size_t size);
void rs_doc_text(rs_buffer_t *doc, const char *utf8);
/* Stores differences between neighbours where that is shorter. */
void rs_doc_column(rs_buffer_t *doc, const int64_t *values, size_t count);

/* A map's key with its value, or with the opening of a list or map that RS_DOC_END closes. */
void rs_doc_open(rs_buffer_t *doc, const char *key, rs_doc_tag_t tag);
void rs_doc_put_integer(rs_buffer_t *doc, const char *key, int64_t value);
void rs_doc_put_text(rs_buffer_t *doc, const char *key, const char *utf8);
void rs_doc_put_flag(rs_buffer_t *doc, const char *key, bool value);
void rs_doc_put_column(rs_buffer_t *doc, const char *key, const int64_t *values, size_t count);

typedef struct {
    const uint8_t *next, *end;
} rs_doc_reader_t;

typedef struct {
    rs_doc_tag_t tag;
    int64_t integer;
    const uint8_t *bytes; /* of a text, inside the reader's input */
    size_t size;          /* of a text or column; never more than the input has left */
} rs_doc_token_t;

/* Both are false on malformed input. A column's token must be followed by rs_doc_read_column(). */
bool rs_doc_read(rs_doc_reader_t *reader, rs_doc_token_t *token);
bool rs_doc_read_column(rs_doc_reader_t *reader, const rs_doc_token_t *token, int64_t *values);

/* About how many bytes the document takes once it is read into Ruby's objects, as far as it is well formed. */
uint64_t rs_doc_size_when_read(rs_doc_reader_t reader);

#endif
