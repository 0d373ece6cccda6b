/* A gzip writer (RFC 1951, 1952). A profiled process may not load zlib, which is a gem that Bundler can pin. */
#ifndef RS_FORMAT_GZIP_H
#define RS_FORMAT_GZIP_H

#include "util/base.h"

void rs_gzip(rs_buffer_t *out, const uint8_t *bytes, size_t size);

#endif
