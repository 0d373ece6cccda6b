#include "util/labels.h"

static bool
has_key(const char *labels, size_t size, const char *wanted)
{
    RS_EACH_LABEL (key, labels, size) {
        if (!strcmp(key, wanted)) return true;
    }
    return false;
}

void
rs_labels_nest(rs_buffer_t *labels, const char *inner, size_t inner_size)
{
    size_t kept = 0;

    for (size_t at = 0, size; at < labels->size; at += size) {
        const char *key = (const char *)labels->bytes + at;

        size = (size_t)(rs_labels_after(rs_labels_after(key)) - key);
        if (has_key(inner, inner_size, key)) continue;
        memmove(labels->bytes + kept, key, size);
        kept += size;
    }
    labels->size = kept;
    rs_buffer_add(labels, inner, inner_size);
}
