/* Rbsight.label. It is written in C so that it is cheap and adds one frame to the program's backtraces. */
#include "binding/binding.h"
#include "record/session.h"
#include "vm/modules.h"

enum { MAX_TEXT_SIZE = 1000 };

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
leave_block(VALUE unused)
{
    const rs_recording_t *recording = rs_session_recording();

    if (recording && recording->recorder->leave_block) recording->recorder->leave_block();
    return Qnil;
}

static VALUE
label(VALUE self, VALUE pairs)
{
    Check_Type(pairs, T_HASH);
    if (!rb_block_given_p()) rb_raise(rb_eArgError, "Rbsight.label needs a block");

    VALUE labels = rb_str_buf_new(0);
    rb_hash_foreach(pairs, add_pair, labels);
    rb_obj_freeze(labels);
    if (rs_vm_can_read(RS_VM_FRAMES)) rs_vm_label_frame(labels);

    const rs_recording_t *recording = rs_session_recording();
    if (recording && recording->recorder->enter_block) recording->recorder->enter_block(labels);
    return rb_ensure(run_block, Qnil, leave_block, Qnil);
}

void
rs_define_label(void)
{
    rb_ext_ractor_safe(true);
    rb_define_singleton_method(rs_rbsight_module, "label", label, 1);
    rb_ext_ractor_safe(false);
}
