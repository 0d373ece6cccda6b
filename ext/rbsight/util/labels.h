/* A set of labels is a run of bytes with a NUL after each key and each value. */
#ifndef RS_UTIL_LABELS_H
#define RS_UTIL_LABELS_H

#include "util/base.h"

static inline const char *
rs_labels_after(const char *text)
{
    return text + strlen(text) + 1;
}

#define RS_EACH_LABEL(key, labels, size)                                                                               \
    for (const char *(key) = (labels); (key) < (labels) + (size); (key) = rs_labels_after(rs_labels_after(key)))

/* Adds `inner`, which must not point into `labels`. The inner value of a key wins. */
void rs_labels_nest(rs_buffer_t *labels, const char *inner, size_t inner_size);

#endif
