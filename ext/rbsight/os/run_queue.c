#include "os/run_queue.h"

#include "os/system.h"

#if RS_LINUX
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

uint64_t
rs_run_queue_wait_ns(void)
{
    char text[80] = ""; /* "RUNNING WAITING TURNS" */
    int saved_errno = errno, fd = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);
    const char *waiting = fd >= 0 && read(fd, text, sizeof(text) - 1) > 0 ? strchr(text, ' ') : NULL;
    uint64_t wait_ns = waiting ? strtoull(waiting, NULL, 10) : 0;

    if (fd >= 0) close(fd);
    errno = saved_errno;
    return wait_ns;
}
#else
uint64_t
rs_run_queue_wait_ns(void)
{
    return 0;
}
#endif
