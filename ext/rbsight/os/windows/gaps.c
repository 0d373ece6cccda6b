#include "os/windows/gaps.h"

#include <string.h>

#ifdef _WIN32
void *
memmem(const void *text, size_t size, const void *wanted, size_t wanted_size)
{
    for (size_t at = 0; at + wanted_size <= size; at++) {
        if (!memcmp((const char *)text + at, wanted, wanted_size)) return (char *)text + at;
    }
    return NULL;
}
#endif
