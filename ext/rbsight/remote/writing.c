#include "remote/writing.h"

#include "util/text.h"

void
rs_remote_put_text(rs_buffer_t *doc, const char *key, const void *bytes, size_t size)
{
    rs_buffer_t text = {0};

    if (size) rs_text_add(&text, bytes, size, NULL);
    rs_doc_text(doc, key);
    rs_doc_bytes(doc, text.bytes, text.size);
    doc->failed |= text.failed;
    rs_buffer_free(&text);
}

static void
put_string(rs_buffer_t *doc, const char *key, const rs_pool_t *strings, uint32_t id)
{
    rs_remote_put_text(doc, key, rs_pool_at(strings, id), rs_pool_size_of(strings, id));
}

void
rs_remote_put_functions(rs_buffer_t *doc, const rs_remote_codes_t *codes)
{
    static const char *const KINDS[] = {"ruby", "c", "vm"};

    rs_doc_open(doc, "functions", RS_DOC_LIST);
    for (uint32_t i = 0; i < rs_pool_count(&codes->functions); i++) {
        const rs_remote_function_t *function = rs_remote_function(codes, i);

        rs_doc_tag(doc, RS_DOC_MAP);
        put_string(doc, "name", &codes->strings, function->name);
        rs_doc_put_text(doc, "kind", KINDS[function->language]);
        if (function->file != RS_NONE) {
            put_string(doc, "file", &codes->strings, function->file);
            rs_doc_put_integer(doc, "line", function->line);
            rs_doc_put_integer(doc, "last_line", function->last_line);
        }
        rs_doc_tag(doc, RS_DOC_END);
    }
    rs_doc_tag(doc, RS_DOC_END);
}
