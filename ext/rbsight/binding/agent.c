/* The agent: starts, cuts and stops a recording as the client on its socket asks. */
#include <unistd.h>

#include "agent/channel.h"
#include "binding/live.h"
#include "os/socket.h"

#ifdef RS_HAVE_SERVICES
static struct {
    char *folder;
    VALUE planner;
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

static void give_way(void);

static const rs_owner_t OWNER = {
    .purpose = "by another rbsight attach or top", .save_checkpoint = send_checkpoint, .give_way = give_way};

static void
send_part(rs_message_t type)
{
    rs_buffer_t doc = {0};

    if (!rs_session_is_lent_to(&OWNER)) return;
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
give_way(void)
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
        if (rs_live_start(&OWNER, agent.planner, agent.options, 0, &why)) {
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
    if (rs_session_is_lent_to(&OWNER)) rs_channel_post(agent.client, RS_REPLY_STARTED, (rs_buffer_t){0});
}

static void
begin(void)
{
    open_channel();
    if (agent.client.serial && !rs_session_is_lent_to(&OWNER)) start();
}

static void
step(void)
{
    rs_orders_t orders;

    rs_channel_take_orders(&orders);
    if (!agent.client.serial || orders.client.serial != agent.client.serial) {
        rs_live_discard(&OWNER);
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
    if (rs_session_is_lent_to(&OWNER)) {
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

static VALUE
listen_in(VALUE self, VALUE folder, VALUE planner)
{
    static const rs_service_t SERVICE = {begin, step, end, forked};
    const char *path = StringValueCStr(folder), *fault = rs_socket_folder_fault(path);

    if (agent.folder) return Qnil;
    if (fault) rs_raise("Error", "cannot keep sockets in %s: %s", path, fault);
    if (!(agent.folder = strdup(path))) rb_memerror();
    rb_gc_register_mark_object(agent.planner = planner);
    rs_live_add(&SERVICE);
    if (!rs_channel_await_socket()) rs_raise("Error", "cannot listen on %s/%ld.sock", agent.folder, (long)getpid());
    return Qnil;
}

void
rs_define_agent(void)
{
    rb_define_singleton_method(rs_native_module, "listen_in", listen_in, 2);
}
#endif
