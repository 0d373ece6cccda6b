/* Names are bytes; profiles hold UTF-8. */
#ifndef RS_UTIL_UTF8_H
#define RS_UTIL_UTF8_H

#include "util/base.h"

bool rs_utf8_is_ascii(const void *bytes, size_t size);
/* Appends the bytes, writing each one that is no part of a valid character as \xNN. */
void rs_utf8_add_scrubbed(rs_buffer_t *out, const void *bytes, size_t size);

#endif
