/* The checksum of our own files. */
#ifndef RS_FORMAT_CRC32_H
#define RS_FORMAT_CRC32_H

#include "util/base.h"

uint32_t rs_crc32(const uint8_t *bytes, size_t size);

#endif
