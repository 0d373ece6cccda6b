/* Reads memory that may not be there. The kernel refuses to write a bad address to a pipe, and sandboxes that forbid
 * process_vm_readv() allow this. */
#ifndef RS_OS_PROBE_H
#define RS_OS_PROBE_H

#include "util/base.h"

typedef struct {
    int ends[2];
    bool is_open;
} rs_probe_t;

bool rs_probe_open(rs_probe_t *probe);
void rs_probe_close(rs_probe_t *probe);
/* At most a page's worth. False if not all of it can be read, or the probe is not open. */
bool rs_probe_copy(const rs_probe_t *probe, const void *address, void *copy, size_t size);

#endif
