#include "os/system_call.h"

#include "os/system.h"

#if RS_LINUX
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

rs_system_call_t
rs_system_call_of(long thread)
{
    char path[64], text[128] = {0}, *at = text;
    unsigned long long words[4]; /* its number, and its first arguments */

    (void)snprintf(path, sizeof(path), "/proc/self/task/%ld/syscall", thread);

    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? -1 : read(fd, text, sizeof(text) - 1);
    if (fd >= 0) close(fd);
    if (size <= 0) return RS_CALL_UNKNOWN;
    for (size_t i = 0; i < RS_LENGTH(words); i++) words[i] = strtoull(at, &at, 0);
    if (words[0] == SYS_openat) return RS_CALL_OPEN;
#ifdef SYS_poll
    if (words[0] == SYS_ppoll) return RS_CALL_PPOLL;
    if (words[0] == SYS_poll && (int)words[3] >= 0) return RS_CALL_TIMED_POLL;
#endif
    return RS_CALL_OTHER;
}
#else
rs_system_call_t
rs_system_call_of(long thread)
{
    return RS_CALL_UNKNOWN;
}
#endif
