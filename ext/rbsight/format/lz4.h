/* The LZ4 block format. It is written here because a profiled process may load no gem, not even zlib. */
#ifndef RS_FORMAT_LZ4_H
#define RS_FORMAT_LZ4_H

#include "util/base.h"

/* One input byte stands for at most this many, which bounds what a file can honestly claim. */
#define RS_LZ4_MAX_RATIO 255

void rs_lz4_compress(rs_buffer_t *out, const uint8_t *bytes, size_t size);
/* False unless the input is well formed and fills `out` exactly. */
bool rs_lz4_expand(uint8_t *out, size_t out_size, const uint8_t *bytes, size_t size);

#endif
