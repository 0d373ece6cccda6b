/* What ruby-prof's interface needs of a running trace: snapshots, the threads' rows and allocations by line. */
#include "binding/binding.h"
#include "recording/session.h"
#include "trace/allocation_lines.h"
#include "trace/tracer.h"

static rs_recording_t *
running_trace(void)
{
    rs_recording_t *recording = rs_session_recording();

    if (!rs_recording_state_of(recording, &rs_tracer)) rs_raise("Error", "the trace has been stopped from elsewhere");
    return recording;
}

static VALUE
decode(rs_buffer_t *doc)
{
    if (doc->failed) rb_memerror();

    VALUE document = rs_decode_document(doc);
    rs_buffer_free(doc);
    return document;
}

static VALUE
snapshot_and_reset(VALUE self)
{
    rs_recording_t *recording = running_trace();
    rs_buffer_t *trace, *allocations;
    VALUE trace_owner = rs_owned_buffer(&trace), allocations_owner = rs_owned_buffer(&allocations);

    rs_recording_snapshot(recording, RS_SNAPSHOT_AND_RESET, trace);
    rs_allocation_lines_take(allocations);

    VALUE documents = rb_assoc_new(decode(trace), decode(allocations));
    RB_GC_GUARD(trace_owner);
    RB_GC_GUARD(allocations_owner);
    return documents;
}

/* Gives the thread a row if it has none. nil if it shares one, or if nothing is being recorded. */
static VALUE
thread_row(VALUE self, VALUE handle)
{
    rs_recording_t *recording = rs_session_recording();

    if (!RTEST(rb_obj_is_kind_of(handle, rb_cThread))) rb_raise(rb_eTypeError, "expected a Thread");

    const rs_thread_t *thread = recording ? rs_threads_register(&recording->threads, handle) : NULL;
    return thread && recording->threads.groups.items[thread->group].number ? UINT2NUM(thread->group) : Qnil;
}

static VALUE
count_allocation_lines(VALUE self, VALUE on)
{
    rs_allocation_lines_count(RTEST(on));
    return Qnil;
}

void
rs_define_snapshots(void)
{
    rb_define_singleton_method(rs_native_module, "snapshot_and_reset", snapshot_and_reset, 0);
    rb_define_singleton_method(rs_native_module, "thread_row", thread_row, 1);
    rb_define_singleton_method(rs_native_module, "count_allocation_lines", count_allocation_lines, 1);
}
