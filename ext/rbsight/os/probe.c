#include "os/probe.h"

#include "os/system.h"

#if !RS_WINDOWS
#include <fcntl.h>
#include <unistd.h>

bool
rs_probe_open(rs_probe_t *probe)
{
    probe->is_open = !pipe(probe->ends);
    for (int i = 0; probe->is_open && i < 2; i++) (void)fcntl(probe->ends[i], F_SETFD, FD_CLOEXEC);
    return probe->is_open;
}

void
rs_probe_close(rs_probe_t *probe)
{
    if (!probe->is_open) return;
    close(probe->ends[0]);
    close(probe->ends[1]);
    probe->is_open = false;
}

bool
rs_probe_copy(const rs_probe_t *probe, const void *address, void *copy, size_t size)
{
    ssize_t written = probe->is_open ? write(probe->ends[1], address, size) : -1;

    return written > 0 && read(probe->ends[0], copy, (size_t)written) == (ssize_t)size;
}
#endif
