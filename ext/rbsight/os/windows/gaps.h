/* What MinGW lacks of the POSIX that the other layers use. The build puts it before every file on Windows. */
#ifndef RS_OS_WINDOWS_GAPS_H
#define RS_OS_WINDOWS_GAPS_H

#ifdef _WIN32
#include <stddef.h>

void *memmem(const void *text, size_t size, const void *wanted, size_t wanted_size);
#endif

#endif
