/* The agent's socket, and the thread that serves one client at a time on it. Calls nothing of Ruby.
 * lib/rbsight/live/connection.rb is the other end. */
#ifndef RS_AGENT_CHANNEL_H
#define RS_AGENT_CHANNEL_H

#include "agent/service.h"

/* These letters are the protocol, whose ends may be different releases. */
typedef enum {
    RS_ORDER_START = 'S', /* the client's pid on a line, then a line for each option */
    RS_ORDER_CUT = 'C',   /* send the profile so far, and start another */
    RS_ORDER_STOP = 'E',
    RS_REPLY_STARTED = 'K',
    RS_REPLY_REFUSED = 'X',    /* why */
    RS_REPLY_CHECKPOINT = 'k', /* a profile that the next one replaces */
    RS_REPLY_PART = 'P',       /* a profile */
    RS_REPLY_LAST_PART = 'L'
} rs_message_t;

enum { RS_MAX_REQUEST_SIZE = 2048 };

typedef struct {
    uint64_t serial; /* tells connections apart; 0 for none */
    long pid;
} rs_client_t;

typedef struct {
    rs_client_t client;
    bool start, cut, stop;
    char options[RS_MAX_REQUEST_SIZE];
} rs_orders_t;

/* Listens on FOLDER/PID.sock. Given a client's pid, it also connects to FOLDER/PID.client, and returns that client.
 * The folder's name must last. */
rs_client_t rs_channel_open(const char *folder, long client_pid);
/* After the first opening. False if there will be no socket. */
bool rs_channel_await_socket(void);
/* Gives what was posted a moment to leave, and removes the socket. */
void rs_channel_close(void);
void rs_channel_forked(void);

/* What the client has asked for since the last call. The channel summons the services whenever that changes. */
void rs_channel_take_orders(rs_orders_t *orders);
/* Takes over the payload, which is text or a profile's document. From any thread; dropped if the client has gone. */
void rs_channel_post(rs_client_t client, rs_message_t type, rs_buffer_t payload);

#endif
