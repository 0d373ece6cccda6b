#include "os/system_call.h"

#include "os/system.h"

#if RS_LINUX
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static ssize_t
read_at(const char *path, void *bytes, size_t size, off_t offset)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return -1;

    ssize_t got = pread(fd, bytes, size, offset);
    close(fd);
    return got;
}

bool
rs_copy_guarded(const void *address, void *copy, size_t size)
{
    return read_at("/proc/self/mem", copy, size, (off_t)(uintptr_t)address) == (ssize_t)size;
}

rs_system_call_t
rs_system_call_of(long thread)
{
    char path[64], text[128] = {0}, *at = text;
    unsigned long long words[4]; /* its number, and its first arguments */

    (void)snprintf(path, sizeof(path), "/proc/self/task/%ld/syscall", thread);
    if (read_at(path, text, sizeof(text) - 1, 0) <= 0) return RS_CALL_OTHER;
    for (size_t i = 0; i < RS_LENGTH(words); i++) words[i] = strtoull(at, &at, 0);
    if (words[0] == SYS_openat) return RS_CALL_OPEN;
#ifdef SYS_poll
    if (words[0] == SYS_ppoll) return RS_CALL_PPOLL;
    if (words[0] == SYS_poll && (int)words[3] >= 0) return RS_CALL_TIMED_POLL;
#endif
    return RS_CALL_OTHER;
}
#else
bool
rs_copy_guarded(const void *address, void *copy, size_t size)
{
    return false;
}

rs_system_call_t
rs_system_call_of(long thread)
{
    return RS_CALL_OTHER;
}
#endif
