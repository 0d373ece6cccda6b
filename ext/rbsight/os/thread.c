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

void
rs_thread_init_condition(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;

    pthread_condattr_init(&attributes);
#if RS_LINUX
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
#endif
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void
rs_thread_wait(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t duration_ns)
{
    /* There a condition's clock moves in steps of 16 ms. */
    if (RS_WINDOWS && duration_ns < 2 * RS_CPU_CLOCK_GRAIN_NS + 1) {
        pthread_mutex_unlock(lock);
        rs_clock_sleep(duration_ns);
        pthread_mutex_lock(lock);
        return;
    }

    uint64_t deadline_ns = (RS_LINUX ? rs_clock_monotonic_ns() : rs_clock_epoch_ns()) + duration_ns;
    struct timespec deadline = {(time_t)(deadline_ns / RS_NS_PER_SECOND), (long)(deadline_ns % RS_NS_PER_SECOND)};
    pthread_cond_timedwait(condition, lock, &deadline); // NOLINT: callers loop
}

#if RS_CAN_WATCH_THREADS
#include <dirent.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

long
rs_thread_id(void)
{
    return syscall(SYS_gettid);
}

uint64_t
rs_thread_own_sleeps(void)
{
    struct rusage usage;

    return getrusage(RUSAGE_THREAD, &usage) ? UINT64_MAX : (uint64_t)usage.ru_nvcsw;
}

/* The kernel's MAKE_THREAD_CPUCLOCK. pthread_getcpuclockid() would crash on a thread that has ended. */
clockid_t
rs_thread_cpu_clock(long id)
{
    return (clockid_t)(~(unsigned)id << 3 | 6);
}

bool
rs_thread_exists(long id)
{
    return !clock_getres(rs_thread_cpu_clock(id), NULL);
}

void
rs_thread_each(void (*visit)(long id, void *data), void *data)
{
    DIR *folder = opendir("/proc/self/task");

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        long id = strtol(entry->d_name, NULL, 10);

        if (id) visit(id, data);
    }
    if (folder) closedir(folder);
}

uint64_t
rs_thread_cpu_ns(long id)
{
    struct timespec time;

    if (!id || clock_gettime(rs_thread_cpu_clock(id), &time)) return 0;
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
rs_thread_name(long id, char *name, size_t size)
{
    char text[64];
    ssize_t got = read_status(id, text, sizeof(text));
    const char *start = got > 0 ? memchr(text, '(', (size_t)got) : NULL,
               *end = start ? memrchr(text, ')', (size_t)got) : NULL;

    return end && snprintf(name, size, "%.*s", (int)(end - start - 1), start + 1) >= 0;
}

bool
rs_thread_is_runnable(long id)
{
    char text[64];
    ssize_t size = read_status(id, text, sizeof(text));
    const char *name_end = size > 0 ? memrchr(text, ')', (size_t)size) : NULL;
    return name_end && name_end + 2 < text + size && name_end[2] == 'R';
}

void
rs_thread_detach_from_program(void)
{
    prctl(PR_SET_NAME, RS_OWN_THREAD_NAME);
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

long
rs_thread_id(void)
{
    return 0;
}

uint64_t
rs_thread_own_sleeps(void)
{
    return UINT64_MAX;
}

void
rs_thread_detach_from_program(void)
{
}
#endif
