/* Large stretches of memory straight from the system. Only the pages that are touched count, and unlike a large
 * malloc() this does not move the thresholds of the program's allocator. */
#ifndef RS_OS_PAGES_H
#define RS_OS_PAGES_H

#include "util/base.h"

/* NULL when there are none. */
void *rs_pages_map(size_t size);
void rs_pages_unmap(void *pages, size_t size);
/* How much of the process is in RAM, or 0 where that is not known. */
uint64_t rs_pages_resident_bytes(void);

#endif
