/* What lib/rbsight/integrations needs besides labels: to hear of a framework as it loads, and to note its events. */
#include "binding/binding.h"
#include "os/clock.h"
#include "recording/event_capture.h"
#include "recording/session.h"
#include "tables/sql.h"
#include "util/utf8.h"
#include "vm/hooks.h"
#include "vm/modules.h"

static VALUE awaited = Qnil, listener = Qnil;

static void
on_body_end(VALUE unused, rb_trace_arg_t *event)
{
    VALUE module = rb_tracearg_self(event);
    VALUE name = rs_vm_is_module(module) && !rs_vm_is_singleton(module) ? rb_mod_name(module) : Qnil;

    if (!NIL_P(name) && RTEST(rb_hash_lookup(awaited, name)))
        rb_funcall(listener, rb_intern("defined"), 2, name, module);
}

/* Calls `receiver.defined(name, module)` at the end of each body of a module whose name is a key of the Hash. No other
 * code fires this event, and the JITs do not mind it. */
static VALUE
await_modules(VALUE self, VALUE names, VALUE receiver)
{
    Check_Type(names, T_HASH);
    if (NIL_P(awaited)) rs_vm_add_hook(on_body_end, RUBY_EVENT_END);
    awaited = names;
    listener = receiver;
    return Qnil;
}

static rs_sql_dialect_t
dialect_of(VALUE symbol)
{
    if (symbol == ID2SYM(rb_intern("postgresql"))) return RS_SQL_POSTGRESQL;
    if (symbol == ID2SYM(rb_intern("mysql"))) return RS_SQL_MYSQL;
    return symbol == ID2SYM(rb_intern("sqlite")) ? RS_SQL_SQLITE : RS_SQL_UNKNOWN;
}

/* A time in the future is of some other clock. */
static uint64_t
nanoseconds(VALUE seconds, uint64_t now_ns)
{
    double time_ns = RB_FLOAT_TYPE_P(seconds) ? RFLOAT_VALUE(seconds) * (double)RS_NS_PER_SECOND : -1;

    return time_ns >= 0 && time_ns < (double)now_ns ? (uint64_t)time_ns : now_ns;
}

/* A query may run others first, such as the BEGIN of a lazy transaction. Those have ended before it, on its fiber.
 * Returns their time, and remembers this query in their place. Only the main Ractor gets here. */
static uint64_t
nested_query_ns(uint64_t start_ns, uint64_t end_ns)
{
    enum { BUCKETS = 251, QUERIES = 16 };
    static struct query {
        VALUE fiber; /* only compared */
        uint64_t start_ns, end_ns;
    } latest[BUCKETS][QUERIES];
    VALUE fiber = rb_fiber_current();
    struct query *bucket = latest[fiber % BUCKETS], *oldest = bucket;
    uint64_t nested_ns = 0;

    for (struct query *query = bucket; query < bucket + QUERIES; query++) {
        if (query->fiber == fiber && query->start_ns > start_ns && query->end_ns <= end_ns) {
            nested_ns += query->end_ns - query->start_ns;
            *query = (struct query){0};
        }
        if (query->end_ns < oldest->end_ns) oldest = query;
    }
    if (start_ns < end_ns) *oldest = (struct query){fiber, start_ns, end_ns};
    return nested_ns;
}

/* With a dialect, the name is SQL and loses its values. The times are seconds of the monotonic clock. */
static VALUE
note_event(VALUE self, VALUE kind, VALUE name, VALUE dialect, VALUE start, VALUE finish)
{
    static rs_buffer_t text; /* kept, so that an event costs no malloc() */
    rs_recording_t *recording = rs_session_recording();
    rs_sql_text_t sql;

    Check_Type(kind, T_STRING);
    if (!rs_events_are_wanted(recording) || !RB_TYPE_P(name, T_STRING)) return Qnil;

    uint64_t now_ns = rs_clock_monotonic_ns();
    uint64_t start_ns = nanoseconds(start, now_ns), end_ns = nanoseconds(finish, now_ns);

    if (!NIL_P(dialect)) start_ns += nested_query_ns(start_ns, end_ns);
    text.size = 0;
    text.failed = false;
    if (NIL_P(dialect)) {
        rs_vm_add_string(&text, name);
    } else {
        rs_sql_remove_values(RSTRING_PTR(name), (size_t)RSTRING_LEN(name), dialect_of(dialect), &sql);
        rs_utf8_add_scrubbed(&text, sql.bytes, sql.size);
    }
    rs_events_count_event(recording, (rs_text_t){RSTRING_PTR(kind), (size_t)RSTRING_LEN(kind)},
                          (rs_text_t){(const char *)text.bytes, text.size}, start_ns, end_ns);
    return Qnil;
}

void
rs_define_integrations(void)
{
    rb_gc_register_address(&awaited);
    rb_gc_register_address(&listener);
    rb_define_singleton_method(rs_native_module, "await_modules", await_modules, 2);
    rb_define_singleton_method(rs_native_module, "note_event", note_event, 5);
}
