#include "format/crc32.h"

/* Table k gives the effect of a byte that has k more after it, so that four are taken at a step. */
uint32_t
rs_crc32(const uint8_t *bytes, size_t size)
{
    uint32_t tables[4][256], crc = UINT32_MAX;

    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t value = byte;

        for (int k = 0; k < 4; k++) {
            for (int bit = 0; bit < 8; bit++) value = value >> 1 ^ (value & 1 ? 0xEDB88320U : 0);
            tables[k][byte] = value;
        }
    }
    for (; size >= 4; size -= 4, bytes += 4) {
        crc = tables[3][(crc ^ bytes[0]) & 0xFF] ^ tables[2][(crc >> 8 ^ bytes[1]) & 0xFF] ^
              tables[1][(crc >> 16 ^ bytes[2]) & 0xFF] ^ tables[0][crc >> 24 ^ bytes[3]];
    }
    while (size--) crc = crc >> 8 ^ tables[0][(crc ^ *bytes++) & 0xFF];
    return ~crc;
}
