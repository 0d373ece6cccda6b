/* Whole files, read and written without Ruby's IO, which the program may have replaced. An int is 0 or an errno. */
#ifndef RS_OS_FILE_H
#define RS_OS_FILE_H

#include "os/system.h"
#include "util/base.h"

/* Writes beside `path` and renames, so that a reader sees the old file or the new one and a failure leaves neither
 * damaged. A device or pipe is written in place. */
int rs_file_replace(const char *path, const uint8_t *bytes, size_t size);
/* False past the process's limit on the size of files, where writing raises a fatal signal. */
bool rs_file_may_be(size_t size);
/* Reads a regular file of at most `limit` bytes that has not changed since `unchanged_since_ns` of the epoch. */
int rs_file_read(const char *path, size_t limit, uint64_t unchanged_since_ns, rs_buffer_t *out);
/* Makes the missing folders above `path`. */
void rs_file_make_parents(const char *path);

/* As Ruby writes paths, which is with forward slashes on every system. */
static inline bool
rs_file_is_absolute(const char *path)
{
    return *path == '/' || (RS_WINDOWS && *path && path[1] == ':' && path[2] == '/');
}

#endif
