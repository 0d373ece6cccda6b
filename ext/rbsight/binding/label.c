/* Rbsight.label. It is written in C so that it is cheap and adds one frame to the program's backtraces. */
#include "binding/binding.h"
#include "os/clock.h"
#include "recording/event_capture.h"
#include "recording/session.h"
#include "sample/sampler.h"
#include "trace/other_ractors.h"
#include "vm/label_entries.h"
#include "vm/modules.h"

enum { MAX_TEXT_SIZE = 1000 };

/* Of the Strings that hold a set of labels. */
static VALUE encoded_class;

static VALUE
as_string(VALUE value)
{
    if (SYMBOL_P(value)) return rb_sym2str(value);
    return FIXNUM_P(value) ? rb_fix2str(value, 10) : rb_obj_as_string(value);
}

/* Appends valid UTF-8 and the NUL that ends it. */
static void
add_text(VALUE labels, VALUE string)
{
    char copy[MAX_TEXT_SIZE + 1];
    rs_buffer_t text = {0};

    rs_vm_add_string(&text, string);

    size_t size = text.size < MAX_TEXT_SIZE ? text.size : MAX_TEXT_SIZE;
    while (size < text.size && (text.bytes[size] & 0xC0) == 0x80) size--;
    for (size_t i = 0; i < size; i++) copy[i] = (char)(text.bytes[i] ? text.bytes[i] : ' ');
    copy[size] = '\0';
    rs_buffer_free(&text);
    rb_str_cat(labels, copy, (long)size + 1);
}

static int
add_pair(VALUE key, VALUE value, VALUE labels)
{
    add_text(labels, as_string(key));
    add_text(labels, as_string(value));
    return ST_CONTINUE;
}

static VALUE
run_block(VALUE unused)
{
    return rb_yield_values(0);
}

static VALUE
leave_block(VALUE entry)
{
    const rs_recording_t *recording = rs_session_recording();
    bool had_heirs = rs_vm_entry_has_heirs(entry);

    if (had_heirs && recording) {
        RS_CALL_RECORDERS(recording, before_label_ends);
    }
    rs_vm_leave_label(entry);
    if (recording) {
        RS_CALL_RECORDERS(recording, leave_block, had_heirs);
    } else if (rs_traced_ractors()) {
        rs_traced_ractors()->leave_label(had_heirs);
    }
    return Qnil;
}

static VALUE
encode(VALUE self, VALUE pairs)
{
    VALUE labels = rb_obj_alloc(encoded_class);

    Check_Type(pairs, T_HASH);
    rb_hash_foreach(pairs, add_pair, labels);
    return rb_obj_freeze(labels);
}

static bool
is_encoded(VALUE labels)
{
    return RB_TYPE_P(labels, T_STRING) && RBASIC_CLASS(labels) == encoded_class;
}

static VALUE
count_entry(VALUE self, VALUE labels)
{
    rs_recording_t *recording = rs_session_recording();

    if (!is_encoded(labels)) rb_raise(rb_eTypeError, "labels must be encoded");
    if (rs_events_are_wanted(recording)) rs_events_count_entry(recording, labels);
    return Qnil;
}

static void
time_entry(VALUE labels, uint64_t start_ns, bool is_request)
{
    rs_recording_t *recording = rs_session_recording();

    if (!RSTRING_LEN(labels) || !rs_events_are_wanted(recording)) return;

    rs_ended_entry_t entry = rs_events_time_entry(recording, labels, start_ns, rs_sampler_monotonic_ns());
    entry.is_request = is_request;
    RS_CALL_RECORDERS(recording, end_entry, &entry);
}

/* Also without a recording, as one may start before the entry ends. */
static VALUE
start_entry(VALUE self)
{
    return ULL2NUM(rs_session_recording() ? rs_sampler_monotonic_ns() : rs_clock_monotonic_ns());
}

static VALUE
end_entry(VALUE self, VALUE labels, VALUE start, VALUE is_request)
{
    if (!is_encoded(labels)) rb_raise(rb_eTypeError, "labels must be encoded");
    time_entry(labels, NUM2ULL(start), RTEST(is_request));
    return Qnil;
}

typedef struct {
    VALUE entry, labels;
    uint64_t start_ns;
} timed_block_t;

static VALUE
leave_timed_block(VALUE data)
{
    const timed_block_t *block = (const timed_block_t *)data;

    time_entry(block->labels, block->start_ns, false);
    return leave_block(block->entry);
}

/* The integrations pass encoded labels, and count for themselves: a request enters its label several times. */
static VALUE
label(VALUE self, VALUE pairs)
{
    VALUE labels = is_encoded(pairs) ? pairs : encode(self, pairs);

    if (!rb_block_given_p()) rb_raise(rb_eArgError, "Rbsight.label needs a block");

    VALUE entry = rs_vm_enter_label(labels);
    const rs_recording_t *recording = rs_session_recording();
    if (recording) {
        RS_CALL_RECORDERS(recording, enter_block, labels);
    } else if (rs_traced_ractors()) {
        rs_traced_ractors()->enter_label(labels);
    }
    if (labels == pairs || !rs_events_are_wanted(recording)) return rb_ensure(run_block, Qnil, leave_block, entry);
    count_entry(self, labels);

    timed_block_t block = {entry, labels, rs_sampler_monotonic_ns()};
    return rb_ensure(run_block, Qnil, leave_timed_block, (VALUE)&block);
}

typedef struct {
    VALUE receiver, name, arguments, block;
} call_t;

static VALUE
make_call(RB_BLOCK_CALL_FUNC_ARGLIST(unused, data))
{
    const call_t *call = (const call_t *)data;
    int count = RARRAY_LENINT(call->arguments);
    const VALUE *arguments = RARRAY_CONST_PTR(call->arguments);

    if (NIL_P(call->name)) return rb_method_call_with_block(count, arguments, call->receiver, call->block);
    return rb_funcall_with_block(call->receiver, rb_sym2id(call->name), count, arguments, call->block);
}

/* Calls a method, or without a name a Method, with no frame of ours between it and the label. The export hides our
 * frames down to a label, so the program's stacks are as they would be unwrapped. */
static VALUE
call_under(VALUE self, VALUE labels, VALUE receiver, VALUE name, VALUE arguments, VALUE block)
{
    call_t call = {receiver, name, arguments, block};

    Check_Type(arguments, T_ARRAY);
    return rb_block_call(rs_rbsight_module, rb_intern("label"), 1, &labels, make_call, (VALUE)&call);
}

/* Encoded, for another thread to go under. */
static VALUE
current_labels(VALUE self)
{
    rs_buffer_t *nested;
    VALUE owner = rs_owned_buffer(&nested), labels = rb_obj_alloc(encoded_class);

    rs_vm_nest_current_labels(nested);
    rb_str_cat(labels, (const char *)nested->bytes, (long)nested->size);
    RB_GC_GUARD(owner);
    return rb_obj_freeze(labels);
}

void
rs_define_label(void)
{
    rb_gc_register_address(&encoded_class);
    encoded_class = rb_define_class_under(rs_native_module, "Labels", rb_cString);
    rb_define_singleton_method(rs_native_module, "encode_labels", encode, 1);
    rb_define_singleton_method(rs_native_module, "current_labels", current_labels, 0);
    rb_define_singleton_method(rs_native_module, "count_entry", count_entry, 1);
    rb_define_singleton_method(rs_native_module, "start_entry", start_entry, 0);
    rb_define_singleton_method(rs_native_module, "end_entry", end_entry, 3);
    rb_define_singleton_method(rs_native_module, "call_under", call_under, 5);
    rb_ext_ractor_safe(true);
    rb_define_singleton_method(rs_rbsight_module, "label", label, 1);
    rb_ext_ractor_safe(false);
}
