#include "os/socket.h"

#include "os/system.h"

#if RS_LINUX
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

enum { HEADER_SIZE = 5, BACKLOG = 16, SEND_PATIENCE_S = 30, RECEIVE_PATIENCE_S = 2 };

const char *
rs_socket_folder_unusable_reason(const char *folder)
{
    struct stat status;

    if (strlen(folder) + sizeof("/4194304.client") > sizeof(((struct sockaddr_un *)NULL)->sun_path))
        return "its path is too long for a socket";
    if ((mkdir(folder, 0700) && errno != EEXIST) || lstat(folder, &status)) return strerror(errno);
    if (!S_ISDIR(status.st_mode)) return "it is a link or a file";
    if (status.st_uid != geteuid()) return "it belongs to another user";
    return status.st_mode & 077 ? "it is open to other users (chmod 700 it)" : NULL;
}

static rs_socket_t
identified(int fd)
{
    struct stat status;

    return fd < 0 || fstat(fd, &status) ? RS_NO_SOCKET : (rs_socket_t){fd, status.st_ino};
}

bool
rs_socket_is_open(rs_socket_t socket)
{
    struct stat status;

    return socket.fd >= 0 && !fstat(socket.fd, &status) && S_ISSOCK(status.st_mode) && status.st_ino == socket.inode;
}

void
rs_socket_close(rs_socket_t *socket)
{
    if (rs_socket_is_open(*socket)) close(socket->fd);
    *socket = RS_NO_SOCKET;
}

/* A socket that is bound or connected to `path`, or -1 with errno set. */
static int
open_at(const char *path, bool bound)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const struct sockaddr *name = (const struct sockaddr *)&address;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    (void)snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
    if (fd < 0 || !(bound ? bind(fd, name, sizeof(address)) : connect(fd, name, sizeof(address)))) return fd;

    int error = errno;
    close(fd);
    errno = error;
    return -1;
}

/* A process id alone does not tell: containers that share the folder have the same ones. */
static void
remove_if_stale(const char *path)
{
    struct stat status;

    if (lstat(path, &status) || !S_ISSOCK(status.st_mode)) return;

    int fd = open_at(path, false);
    if (fd >= 0) close(fd);
    if (fd < 0 && errno == ECONNREFUSED) unlink(path);
}

void
rs_socket_sweep(const char *folder)
{
    DIR *entries = opendir(folder);
    char path[PATH_MAX];

    if (!entries) return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        char *kind;
        long pid = strtol(entry->d_name, &kind, 10);

        if (pid <= 0 || pid > INT_MAX || (strcmp(kind, ".sock") != 0 && strcmp(kind, ".client") != 0)) continue;
        (void)snprintf(path, sizeof(path), "%s/%s", folder, entry->d_name);
        if (kill((pid_t)pid, 0) && errno == ESRCH) remove_if_stale(path);
    }
    closedir(entries);
}

rs_socket_t
rs_socket_listen(const char *path)
{
    remove_if_stale(path);

    rs_socket_t listener = identified(open_at(path, true));
    if (listener.fd >= 0 && (chmod(path, 0600) || listen(listener.fd, BACKLOG))) {
        unlink(path);
        rs_socket_close(&listener);
    }
    return listener;
}

static rs_socket_t
admitted(int fd)
{
    rs_socket_t peer = identified(fd);
    struct ucred credentials;
    socklen_t size = sizeof(credentials);

    if (fd < 0) return peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &credentials, &size) || credentials.uid != geteuid() ||
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){SEND_PATIENCE_S, 0}, sizeof(struct timeval)) ||
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){RECEIVE_PATIENCE_S, 0}, sizeof(struct timeval)) ||
        fcntl(fd, F_SETFL, 0)) {
        rs_socket_close(&peer);
    }
    return peer;
}

rs_socket_t
rs_socket_accept(rs_socket_t listener)
{
    return admitted(accept4(listener.fd, NULL, NULL, SOCK_CLOEXEC));
}

rs_socket_t
rs_socket_connect(const char *path)
{
    return admitted(open_at(path, false));
}

static bool
transfer(int fd, void *bytes, size_t size, bool sending)
{
    for (uint8_t *at = bytes; size;) {
        ssize_t done = sending ? send(fd, at, size, MSG_NOSIGNAL) : recv(fd, at, size, 0);

        if (done < 0 && errno == EINTR) continue;
        if (done <= 0) return false;
        at += done;
        size -= (size_t)done;
    }
    return true;
}

bool
rs_socket_send(rs_socket_t socket, char type, const void *payload, size_t size)
{
    uint8_t header[HEADER_SIZE] = {(uint8_t)type, size, size >> 8, size >> 16, size >> 24};

    return rs_socket_is_open(socket) && transfer(socket.fd, header, sizeof(header), true) &&
           transfer(socket.fd, (void *)payload, size, true);
}

bool
rs_socket_receive(rs_socket_t socket, char *type, char *payload, size_t room)
{
    uint8_t header[HEADER_SIZE];

    if (!rs_socket_is_open(socket) || !transfer(socket.fd, header, sizeof(header), false)) return false;

    size_t size = header[1] | header[2] << 8 | header[3] << 16 | (size_t)header[4] << 24;
    if (size >= room || !transfer(socket.fd, payload, size, false)) return false;
    *type = (char)header[0];
    payload[size] = '\0';
    return true;
}
#endif
