/* A program or library as it is loaded in a process. Only memory is read, so its file may be stripped, replaced, or
 * in another mount namespace. */
#ifndef RS_REMOTE_IMAGE_H
#define RS_REMOTE_IMAGE_H

#include "os/memory_reader.h"

typedef struct {
    rs_memory_reader_t *memory;
    uint64_t bias, symbols, names, hash_table;
    uint64_t data_start, data_end; /* its last writable segment, with the variables */
} rs_image_t;

/* `start` is where its ELF header is mapped. */
bool rs_image_open(rs_image_t *image, rs_memory_reader_t *memory, uint64_t start);
/* The address of a symbol that it exports, or 0. */
uint64_t rs_image_symbol(const rs_image_t *image, const char *name);

#endif
