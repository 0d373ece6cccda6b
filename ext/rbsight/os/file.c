#include "os/file.h"

#if !RS_WINDOWS
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static int
write_all(int fd, const uint8_t *bytes, size_t size)
{
    int error = fd < 0 ? errno : 0;

    while (!error && size) {
        ssize_t written = write(fd, bytes, size);

        if (written < 0) {
            error = errno == EINTR ? 0 : errno;
            continue;
        }
        bytes += written;
        size -= (size_t)written;
    }
    return error;
}

static int
write_and_close(int fd, const uint8_t *bytes, size_t size)
{
    int error = write_all(fd, bytes, size);

    if (fd >= 0 && close(fd) && !error) error = errno;
    return error;
}

/* Names the file only once it is whole, so that not even SIGKILL leaves a part behind. Not every system can. */
static bool
write_then_name(const char *folder, const char *path, mode_t mode, const uint8_t *bytes, size_t size)
{
#if RS_LINUX && defined(O_TMPFILE)
    char handle[64];
    int fd = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);

    if (fd < 0) return false;
    /* Not /proc/self: rbsight's own threads have their own descriptors. */
    (void)snprintf(handle, sizeof(handle), "/proc/thread-self/fd/%d", fd);

    bool named = !write_all(fd, bytes, size) && !linkat(AT_FDCWD, handle, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
    close(fd);
    return named;
#else
    return false;
#endif
}

static int
write_named(const char *path, mode_t mode, const uint8_t *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    int error = write_and_close(fd, bytes, size);

    if (error && fd >= 0) unlink(path);
    return error;
}

static int
write_then_rename(const char *path, const struct stat *old, const uint8_t *bytes, size_t size)
{
    static atomic_uint serial;
    const char *slash = strrchr(path, '/');
    int folder_size = slash ? (int)(slash - path) + 1 : 0;
    size_t room = (size_t)folder_size + 64;
    char *temporary = malloc(2 * room), *folder = temporary ? temporary + room : NULL;
    mode_t mode = old ? old->st_mode & 0777 : 0666;

    if (!temporary) return ENOMEM;
    (void)snprintf(folder, room, "%.*s.", folder_size, path);
    (void)snprintf(temporary, room, "%.*s.rbsight-%ld-%u.tmp", folder_size, path, (long)getpid(), serial++);

    int error = write_then_name(folder, temporary, mode, bytes, size) ? 0 : write_named(temporary, mode, bytes, size);
    if (!error && rename(temporary, path)) {
        error = errno;
        unlink(temporary);
    }
    free(temporary);
    return error;
}

int
rs_file_replace(const char *path, const uint8_t *bytes, size_t size)
{
    struct stat old;

    if (stat(path, &old)) return write_then_rename(path, NULL, bytes, size);
    if (!S_ISREG(old.st_mode)) return write_and_close(open(path, O_WRONLY | O_CLOEXEC), bytes, size);

    char *target = realpath(path, NULL); /* a symbolic link stays one */
    int error = write_then_rename(target ? target : path, &old, bytes, size);
    free(target);
    return error;
}

bool
rs_file_may_be(size_t size)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur == RLIM_INFINITY || size <= limit.rlim_cur;
}

int
rs_file_read(const char *path, size_t limit, uint64_t unchanged_since_ns, rs_buffer_t *out)
{
    struct stat status;

    if (stat(path, &status)) return errno;
    if (!S_ISREG(status.st_mode) || (uint64_t)status.st_size > limit) return EFBIG;
#ifdef __APPLE__
    struct timespec changed = status.st_ctimespec;
#else
    struct timespec changed = status.st_ctim;
#endif
    if ((uint64_t)changed.tv_sec * 1000000000 + (uint64_t)changed.tv_nsec > unchanged_since_ns) return ESTALE;

    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return errno;

    uint8_t *room = rs_buffer_room(out, (size_t)status.st_size);
    bool whole = room && read(fd, room, (size_t)status.st_size) == status.st_size;
    close(fd);
    if (whole) out->size += (size_t)status.st_size;
    return whole ? 0 : EIO;
}

void
rs_file_make_parents(const char *path)
{
    char *copy = strdup(path);

    for (char *slash = copy && *copy ? strchr(copy + 1, '/') : NULL; slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(copy, 0777);
        *slash = '/';
    }
    free(copy);
}
#endif
