#include "os/thread.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "os/clock.h"

int
rs_thread_start(pthread_t *thread, void *(*run)(void *), void *data)
{
#if RS_WINDOWS
    return pthread_create(thread, NULL, run, data);
#else
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    int error = pthread_create(thread, NULL, run, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
#endif
}

void
rs_thread_around_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
#if !RS_WINDOWS
    pthread_atfork(before, in_parent, in_child);
#endif
}

#if RS_CAN_WATCH_THREADS
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

uint64_t
rs_thread_cpu_ns(long id)
{
    /* The kernel's MAKE_THREAD_CPUCLOCK. pthread_getcpuclockid() would crash on a thread that has ended. */
    clockid_t clock = (clockid_t)(~(unsigned)id << 3 | 6);
    struct timespec time;

    if (!id || clock_gettime(clock, &time)) return 0;
    return (uint64_t)time.tv_sec * RS_NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

/* Opening a thread's file takes longer than reading it, so a thread with descriptors of its own keeps some. */
static _Thread_local struct {
    bool may_keep;
    struct {
        long id;
        int fd;
    } files[8];
} kept;

/* "ID (NAME) STATE ..." */
static ssize_t
read_status(long id, char *text, size_t size)
{
    __auto_type file = &kept.files[(size_t)id % RS_LENGTH(kept.files)];
    ssize_t got = id && file->id == id ? pread(file->fd, text, size, 0) : -1;

    if (got > 0) return got;
    if (file->id) close(file->fd);
    file->id = 0;
    (void)snprintf(text, size, "/proc/self/task/%ld/stat", id);

    int fd = open(text, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return -1;
    got = read(fd, text, size);
    if (kept.may_keep) {
        file->id = id;
        file->fd = fd;
    } else {
        close(fd);
    }
    return got;
}

bool
rs_thread_is_runnable(long id)
{
    char text[64];
    ssize_t size = read_status(id, text, sizeof(text));
    const char *name_end = size > 0 ? memrchr(text, ')', (size_t)size) : NULL;
    return name_end && name_end + 2 < text + size && name_end[2] == 'R';
}

int
rs_thread_core(void)
{
    return sched_getcpu();
}

void
rs_thread_detach_from_program(void)
{
    prctl(PR_SET_NAME, "rbsight");
    prctl(PR_SET_TIMERSLACK, 1000UL);
#ifdef SYS_close_range
    enum { UNSHARE = 2 }; /* CLOSE_RANGE_UNSHARE, from Linux 5.9; before that the table stays shared */
    kept.may_keep = !syscall(SYS_close_range, 0U, ~0U, UNSHARE);
#endif
}
#else
uint64_t
rs_thread_cpu_ns(long id)
{
    return 0;
}

bool
rs_thread_is_runnable(long id)
{
    return false;
}

int
rs_thread_core(void)
{
    return 0;
}

void
rs_thread_detach_from_program(void)
{
}
#endif
