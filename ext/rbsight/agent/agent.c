#include "agent/agent.h"

#include "agent/channel.h"

static struct {
    char *folder;
    rs_starter_t starter;
    /* For whom this process records. It is inherited: a forked child records on, and calls the same client. */
    rs_client_t client;
    char options[RS_MAX_REQUEST_SIZE];
} agent;

static void
send_checkpoint(const rs_buffer_t *doc)
{
    rs_buffer_t copy = {.failed = doc->failed};

    rs_buffer_add(&copy, doc->bytes, doc->size);
    rs_channel_post(agent.client, RS_REPLY_CHECKPOINT, copy);
}

static void suspend(void);

static const rs_owner_t OWNER = {
    .purpose = "by another rbsight attach or top", .save_checkpoint = send_checkpoint, .suspend = suspend};

static void
send_part(rs_message_t type)
{
    rs_buffer_t doc = {0};

    if (rs_session_owner() != &OWNER) return;
    rs_session_finish(&doc);
    rs_channel_post(agent.client, type, doc);
}

static void
refuse(rs_buffer_t why)
{
    rs_channel_post(agent.client, RS_REPLY_REFUSED, why);
    agent.client = (rs_client_t){0};
}

static void
suspend(void)
{
    rs_buffer_t why = {0};

    send_part(RS_REPLY_PART);
    rs_buffer_add_text(&why, "has started a recording of its own, which ends this one");
    refuse(why);
}

static void
start(void)
{
    rs_buffer_t why = {0};

    if (rs_session_recording()) {
        rs_buffer_add_text(&why, "is already being recorded ");
        rs_buffer_add_text(&why, rs_session_purpose());
    } else {
        rs_buffer_add_text(&why, "cannot be recorded: ");
        if (agent.starter.start(agent.starter.planner, agent.options, &OWNER, 0, &why)) {
            rs_buffer_free(&why);
            rs_channel_post(agent.client, RS_REPLY_STARTED, (rs_buffer_t){0});
            return;
        }
    }
    refuse(why);
}

static void
open_channel(void)
{
    rs_client_t client = rs_channel_open(agent.folder, agent.client.pid);

    if (!agent.client.pid || agent.client.serial) return;
    agent.client.serial = client.serial;
    if (rs_session_owner() == &OWNER) rs_channel_post(agent.client, RS_REPLY_STARTED, (rs_buffer_t){0});
}

static void
begin(void)
{
    open_channel();
    if (agent.client.serial && rs_session_owner() != &OWNER) start();
}

static void
step(void)
{
    rs_orders_t orders;

    rs_channel_take_orders(&orders);
    if (!agent.client.serial || orders.client.serial != agent.client.serial) {
        if (rs_session_owner() == &OWNER) rs_session_discard();
        agent.client = (rs_client_t){0};
    }
    if (orders.start) {
        agent.client = orders.client;
        memcpy(agent.options, orders.options, sizeof(agent.options));
        start();
    }
    if (!agent.client.pid) return;
    if (orders.stop) {
        send_part(RS_REPLY_LAST_PART);
        agent.client = (rs_client_t){0};
    } else if (orders.cut) {
        send_part(RS_REPLY_PART);
        start();
    }
}

static void
end(void)
{
    if (rs_session_owner() == &OWNER) {
        open_channel();
        send_part(RS_REPLY_LAST_PART);
    }
    rs_channel_close();
    agent.client.serial = 0;
}

static void
forked(void)
{
    rs_channel_forked();
    agent.client.serial = 0;
}

const rs_service_t *
rs_agent_configure(char *folder, rs_starter_t starter)
{
    static const rs_service_t SERVICE = {begin, step, end, forked};

    agent.folder = folder;
    agent.starter = starter;
    return &SERVICE;
}
