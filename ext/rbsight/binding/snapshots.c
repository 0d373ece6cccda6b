/* What ruby-prof's interface needs of a running trace: measures, snapshots and allocations by line. */
#include "binding/binding.h"
#include "recording/session.h"
#include "trace/allocation_lines.h"
#include "trace/measures.h"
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
prepare_measure(VALUE self, VALUE name, VALUE probes)
{
    rs_measure_t measure = rs_measure_for(StringValueCStr(name));

    if (!rs_measures_prepare(running_trace(), measure, probes)) rb_memerror();
    return Qnil;
}

static VALUE
snapshot_and_reset(VALUE self, VALUE name)
{
    rs_buffer_t *doc;
    VALUE owner = rs_owned_buffer(&doc);
    rs_measure_t measure = rs_measure_for(StringValueCStr(name));
    rs_recording_t *recording = rs_measures_find(running_trace(), measure);

    if (!recording) rs_raise("Error", "the trace has been replaced from elsewhere");
    rs_recording_snapshot(recording, RS_SNAPSHOT_AND_RESET, doc);

    VALUE document = decode(doc);
    RB_GC_GUARD(owner);
    return document;
}

static VALUE
take_allocation_lines(VALUE self)
{
    rs_buffer_t *doc;
    VALUE owner = rs_owned_buffer(&doc);

    rs_allocation_lines_take(doc);

    VALUE document = decode(doc);
    RB_GC_GUARD(owner);
    return document;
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
    rb_define_singleton_method(rs_native_module, "prepare_measure", prepare_measure, 2);
    rb_define_singleton_method(rs_native_module, "snapshot_and_reset", snapshot_and_reset, 1);
    rb_define_singleton_method(rs_native_module, "take_allocation_lines", take_allocation_lines, 0);
    rb_define_singleton_method(rs_native_module, "count_allocation_lines", count_allocation_lines, 1);
}
