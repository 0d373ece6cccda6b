#include "agent/channel.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "format/container.h"
#include "os/clock.h"
#include "os/socket.h"
#include "os/thread.h"

/* Other threads cannot wake this one, whose descriptors are its own, so it looks for mail while it has a client. */
enum { MAIL_EVERY_MS = 10, MAX_PATH_SIZE = 128, MAX_LETTERS = 8 };
static const uint64_t PATIENCE_NS = 2 * RS_NS_PER_SECOND;

typedef struct {
    rs_message_t type;
    rs_buffer_t payload;
} letter_t;

static struct {
    rs_socket_t listener, peer; /* the thread's */
    /* The rest is under the services' lock. */
    const char *folder;
    char bound[MAX_PATH_SIZE]; /* the path of the socket, if there is one to remove */
    bool has_thread, open, swept, sending;
    uint64_t openings, serials;
    rs_orders_t orders;
    letter_t outbox[MAX_LETTERS];
    size_t letters;
} channel = {.listener = {.fd = -1}, .peer = {.fd = -1}};

static void
forget_client(void)
{
    while (channel.letters) rs_buffer_free(&channel.outbox[--channel.letters].payload);
    channel.orders = (rs_orders_t){0};
    rs_services_notify();
}

static void
hang_up(uint64_t opening)
{
    rs_socket_close(&channel.peer);
    rs_services_lock();
    if (channel.openings == opening) {
        if (channel.orders.client.pid) rs_services_request_step();
        forget_client();
    }
    rs_services_unlock();
}

static bool
take_order(void)
{
    char type, text[RS_MAX_REQUEST_SIZE], *options;
    rs_orders_t *orders = &channel.orders;

    if (!rs_socket_receive(channel.peer, &type, text, sizeof(text))) return false;
    rs_services_lock();

    bool valid = orders->client.pid ? type == RS_ORDER_CUT || type == RS_ORDER_STOP : type == RS_ORDER_START;
    if (valid && type == RS_ORDER_START) {
        orders->client = (rs_client_t){++channel.serials, strtol(text, &options, 10)};
        (void)snprintf(orders->options, sizeof(orders->options), "%s", options);
        orders->start = valid = orders->client.pid > 0;
    }
    orders->cut |= valid && type == RS_ORDER_CUT;
    orders->stop |= valid && type == RS_ORDER_STOP;
    rs_services_request_step();
    rs_services_unlock();
    return valid;
}

static bool
send_letter(const letter_t *letter)
{
    const rs_buffer_t *payload = &letter->payload;
    rs_buffer_t file = {0};

    if (letter->type == RS_REPLY_STARTED || letter->type == RS_REPLY_REFUSED) {
        return rs_socket_send(channel.peer, (char)letter->type, payload->bytes, payload->size);
    }

    const char *reason = "has recorded more than fits in its memory or in a profile";
    bool packed = !payload->failed && rs_container_pack(&file, payload->bytes, payload->size) == RS_CONTAINER_OK;
    bool sent = packed ? rs_socket_send(channel.peer, (char)letter->type, file.bytes, file.size)
                       : rs_socket_send(channel.peer, RS_REPLY_REFUSED, reason, strlen(reason));
    rs_buffer_free(&file);
    return sent;
}

static bool
send_mail(uint64_t opening)
{
    bool sent = true;

    rs_services_lock();
    while (sent && channel.letters && channel.openings == opening) {
        letter_t letter = channel.outbox[0];

        memmove(channel.outbox, channel.outbox + 1, --channel.letters * sizeof(letter));
        channel.sending = true;
        rs_services_unlock();
        sent = send_letter(&letter);
        rs_buffer_free(&letter.payload);
        rs_services_lock();
        channel.sending = false;
        rs_services_notify();
    }
    sent &= channel.openings == opening;
    rs_services_unlock();
    return sent;
}

static void
admit(void)
{
    const char *busy = "is already being recorded by another rbsight attach or top";
    rs_socket_t visitor = rs_socket_accept(channel.listener);

    if (visitor.fd < 0) {
        poll(NULL, 0, MAIL_EVERY_MS); /* out of descriptors, it would spin */
    } else if (channel.peer.fd < 0) {
        channel.peer = visitor;
    } else {
        rs_socket_send(visitor, RS_REPLY_REFUSED, busy, strlen(busy));
        rs_socket_close(&visitor);
    }
}

static bool
is_current(uint64_t opening)
{
    rs_services_lock();

    bool current = channel.openings == opening;
    rs_services_unlock();
    return current;
}

static void
serve(uint64_t opening)
{
    while (is_current(opening)) {
        if (!rs_socket_is_open(channel.listener)) channel.listener = RS_NO_SOCKET;

        struct pollfd ready[] = {{channel.peer.fd, POLLIN, 0}, {channel.listener.fd, POLLIN, 0}};
        if (channel.peer.fd < 0 && channel.listener.fd < 0) break;
        poll(ready, RS_LENGTH(ready), channel.peer.fd < 0 ? -1 : MAIL_EVERY_MS);
        if (channel.peer.fd >= 0 && !(send_mail(opening) && (!ready[0].revents || take_order()))) hang_up(opening);
        if (ready[1].revents && !ready[0].revents) admit();
    }
}

/* Under the lock, so that a process that is ending finds the socket either there or not to come. */
static void
open_sockets(void)
{
    char path[MAX_PATH_SIZE];

    if (rs_socket_folder_unusable_reason(channel.folder)) return;
    if (channel.orders.client.pid) {
        (void)snprintf(path, sizeof(path), "%s/%ld.client", channel.folder, channel.orders.client.pid);
        channel.peer = rs_socket_connect(path);
    }
    (void)snprintf(path, sizeof(path), "%s/%ld.sock", channel.folder, (long)getpid());
    channel.listener = rs_socket_listen(path);
    if (channel.listener.fd >= 0) memcpy(channel.bound, path, sizeof(path));
}

static void *
run(void *unused)
{
    rs_thread_detach_from_program();
    for (uint64_t opening = 0;;) {
        rs_services_lock();
        while (!channel.open || channel.openings == opening) rs_services_wait(0);
        opening = channel.openings;
        open_sockets();

        bool sweep = !channel.swept && *channel.bound;
        channel.swept = true;
        rs_services_notify();
        rs_services_unlock();
        if (channel.peer.fd < 0) hang_up(opening);
        if (sweep) rs_socket_sweep(channel.folder);
        serve(opening);
        hang_up(opening);
        rs_socket_close(&channel.listener);
    }
    return NULL;
}

rs_client_t
rs_channel_open(const char *folder, long client_pid)
{
    rs_services_lock();
    if (!channel.open) {
        channel.has_thread = channel.has_thread || !rs_services_start_thread(run);
        channel.open = channel.has_thread;
        channel.folder = folder;
        channel.openings++;
        rs_services_notify();
        if (client_pid && channel.open) channel.orders.client = (rs_client_t){++channel.serials, client_pid};
    }

    rs_client_t client = channel.orders.client;
    rs_services_unlock();
    return client;
}

bool
rs_channel_await_socket(void)
{
    uint64_t deadline_ns = rs_clock_monotonic_ns() + PATIENCE_NS;

    rs_services_lock();
    while (channel.open && !channel.swept && rs_services_wait(deadline_ns)) continue;

    bool failed = !channel.open || (channel.swept && !*channel.bound);
    rs_services_unlock();
    return !failed;
}

void
rs_channel_close(void)
{
    uint64_t deadline_ns = rs_clock_monotonic_ns() + PATIENCE_NS;

    rs_services_lock();
    while ((channel.letters || channel.sending) && rs_services_wait(deadline_ns)) continue;
    forget_client();
    channel.open = false;
    channel.openings++;
    if (*channel.bound) {
        /* Wakes the thread, which must be free to listen again if an exec fails. */
        rs_socket_t knock = rs_socket_connect(channel.bound);

        rs_socket_close(&knock);
        unlink(channel.bound);
        *channel.bound = '\0';
    }
    rs_services_unlock();
}

/* The child has the descriptors only where the kernel could not keep them apart. */
void
rs_channel_forked(void)
{
    rs_socket_close(&channel.listener);
    rs_socket_close(&channel.peer);
    channel.has_thread = channel.open = channel.sending = false;
    channel.orders = (rs_orders_t){0};
    channel.letters = 0;
    *channel.bound = '\0';
}

void
rs_channel_take_orders(rs_orders_t *orders)
{
    rs_services_lock();
    *orders = channel.orders;
    channel.orders.start = channel.orders.cut = channel.orders.stop = false;
    rs_services_unlock();
}

void
rs_channel_post(rs_client_t client, rs_message_t type, rs_buffer_t payload)
{
    rs_services_lock();

    /* A client that asks for one part at a time never fills the outbox. */
    size_t room = type == RS_REPLY_CHECKPOINT ? 1 : MAX_LETTERS;
    bool wanted = client.serial && client.serial == channel.orders.client.serial && channel.letters < room;
    if (wanted) channel.outbox[channel.letters++] = (letter_t){type, payload};
    rs_services_unlock();
    if (!wanted) rs_buffer_free(&payload);
}
