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

#if RS_LINUX
#include <stdio.h>
#include <unistd.h>

/* The second figure, in pages. */
uint64_t
rs_pages_resident_bytes(void)
{
    FILE *file = fopen("/proc/self/statm", "re");
    char line[128];
    const char *second = file && fgets(line, sizeof(line), file) ? strchr(line, ' ') : NULL;

    if (file) (void)fclose(file);
    return second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}
#else
uint64_t
rs_pages_resident_bytes(void)
{
    return 0;
}
#endif
