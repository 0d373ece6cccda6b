/* Converts text with the C library: Ruby's transcoders would load files into the profiled program. */
#ifndef RS_UTIL_TEXT_H
#define RS_UTIL_TEXT_H

#include "util/base.h"

/* Appends valid UTF-8. Bytes that are not valid in `encoding` (Ruby's name for it, or NULL) are read as UTF-8,
 * and failing that are written as \xNN. */
void rs_text_add(rs_buffer_t *out, const void *bytes, size_t size, const char *encoding);

#endif
