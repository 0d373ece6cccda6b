/* Converts text with the C library: Ruby's transcoders would load files into the profiled program. */
#ifndef RS_UTIL_TEXT_H
#define RS_UTIL_TEXT_H

#include "util/base.h"

/* Appends valid UTF-8. Bytes that are not valid in `encoding` (Ruby's name for it, or NULL) are read as UTF-8,
 * and failing that are written as \xNN. */
void rs_text_add(rs_buffer_t *out, const void *bytes, size_t size, const char *encoding);

/* Opening a converter may load a library, which no hook should do. A buffer with `defers_conversion` therefore keeps
 * such text as it is, marked with its encoding and free of NULs. This appends any of that buffer's text as UTF-8. */
void rs_text_add_deferred(rs_buffer_t *out, const void *bytes, size_t size);

#endif
