/* Gathers a table row by row, to be written as columns. Zeroed is empty. */
#ifndef RS_FORMAT_ROWS_H
#define RS_FORMAT_ROWS_H

#include "format/document.h"

#define RS_ADD_ROW(rows, ...)                                                                                          \
    rs_buffer_add(rows, (const int64_t[]){__VA_ARGS__}, sizeof((const int64_t[]){__VA_ARGS__}))

/* Writes the table as an entry of a map, unless it is empty, and frees the rows. NULL ends `fields`. */
void rs_doc_put_rows(rs_buffer_t *doc, const char *name, const char *const *fields, rs_buffer_t *rows);

#endif
