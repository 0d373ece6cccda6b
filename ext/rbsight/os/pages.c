#include "os/pages.h"

#include "os/system.h"

#if RS_WINDOWS
void *
rs_pages_map(size_t size)
{
    return malloc(size);
}

void
rs_pages_unmap(void *pages, size_t size)
{
    free(pages);
}
#else
#include <sys/mman.h>

void *
rs_pages_map(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);

    if (pages == MAP_FAILED) return NULL;
#ifdef MADV_NOHUGEPAGE
    madvise(pages, size, MADV_NOHUGEPAGE);
#endif
    return pages;
}

void
rs_pages_unmap(void *pages, size_t size)
{
    munmap(pages, size);
}
#endif
