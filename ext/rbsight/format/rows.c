#include "format/rows.h"

void
rs_doc_put_rows(rs_buffer_t *doc, const char *name, const char *const *fields, rs_buffer_t *rows)
{
    size_t width = 1;

    while (fields[width]) width++;

    size_t count = rows->size / sizeof(int64_t) / width;
    int64_t *column = count ? malloc(count * sizeof(*column)) : NULL;
    doc->failed |= rows->failed || (count && !column);
    if (column) {
        rs_doc_open(doc, name, RS_DOC_MAP);
        for (size_t field = 0; field < width; field++) {
            for (size_t i = 0; i < count; i++) column[i] = ((const int64_t *)rows->bytes)[i * width + field];
            rs_doc_put_column(doc, fields[field], column, count);
        }
        rs_doc_tag(doc, RS_DOC_END);
    }
    free(column);
    rs_buffer_free(rows);
}
