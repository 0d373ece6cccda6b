/* Unix sockets between processes of one user, which carry messages: a type byte, a 32-bit little-endian size, and that
 * many bytes. Linux only. */
#ifndef RS_OS_SOCKET_H
#define RS_OS_SOCKET_H

#include <sys/types.h>

#include "util/base.h"

/* Any of the program's threads may close a descriptor where they cannot be kept apart, so it is known by its inode. */
typedef struct {
    int fd; /* -1 for none */
    ino_t inode;
} rs_socket_t;

#define RS_NO_SOCKET ((rs_socket_t){-1, 0})

/* Makes the folder if it is missing. Returns why others could reach or replace its sockets, or NULL. */
const char *rs_socket_folder_unusable_reason(const char *folder);
/* Removes the sockets named PID.sock or PID.client that processes left when they were killed. */
void rs_socket_sweep(const char *folder);

/* Replaces a socket on which nobody listens. */
rs_socket_t rs_socket_listen(const char *path);
/* These two never wait, and refuse another user. */
rs_socket_t rs_socket_accept(rs_socket_t listener);
rs_socket_t rs_socket_connect(const char *path);
bool rs_socket_is_open(rs_socket_t socket);
void rs_socket_close(rs_socket_t *socket);

/* Both fail if the peer has gone, or stalls for seconds. The payload gets a NUL after it. */
bool rs_socket_send(rs_socket_t socket, char type, const void *payload, size_t size);
bool rs_socket_receive(rs_socket_t socket, char *type, char *payload, size_t room);

#endif
