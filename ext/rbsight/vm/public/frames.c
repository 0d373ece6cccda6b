#include "vm/public/frames.h"

#include <ruby/encoding.h>

#include "vm/label_entries.h"
#include "vm/modules.h"
#include "vm/private/heap.h"

/* The last stack that was read, innermost first. One frame more shows that it was cut. */
static VALUE handles[RS_MAX_DEPTH + 1];
static int lines[RS_MAX_DEPTH + 1];

static VALUE label_method;

void
rs_public_label_frame(VALUE labels)
{
    if (label_method) return;
    rb_gc_register_address(&label_method);
    rb_profile_frames(0, 1, &label_method, NULL);
}

/* Before 3.3 the main thread's stack starts with a dummy, which has no line. */
static bool
is_dummy(int at)
{
    return (at > 0 || RS_RUBY_SERIES < 303) && !lines[at] && NIL_P(rb_profile_frame_method_name(handles[at]));
}

static rs_vm_frame_t
frame_at(size_t at)
{
    return (rs_vm_frame_t){.position = (uintptr_t)(lines[at] > 0 ? lines[at] : 0), .iseq = handles[at]};
}

/* Each frame of Rbsight.label has one of the entries, and those that are left over were inherited. */
static void
copy_frames(int count, VALUE entry, rs_stack_copy_t *copy)
{
    rs_vm_frame_t *frame = copy->room + RS_MAX_DEPTH;

    copy->has_jit_return = false;
    copy->cut = count > RS_MAX_DEPTH;
    if (copy->cut || (count && is_dummy(count - 1))) count--;
    for (size_t at = 0; at < (size_t)count; at++) {
        *--frame = frame_at(at);
        if (handles[at] != label_method || NIL_P(entry) || NIL_P(rs_vm_entry_labels(entry))) continue;
        *frame = (rs_vm_frame_t){.method = rs_vm_entry_labels(entry)};
        entry = rs_vm_outer_entry(entry);
    }
    for (; !NIL_P(entry) && frame > copy->room; entry = rs_vm_outer_entry(entry)) {
        if (!NIL_P(rs_vm_entry_labels(entry))) *--frame = (rs_vm_frame_t){.method = rs_vm_entry_labels(entry)};
    }
    copy->frames = frame;
    copy->count = (size_t)(copy->room + RS_MAX_DEPTH - frame);
}

void
rs_public_copy_stack(rs_stack_copy_t *copy)
{
    copy_frames(rb_profile_frames(0, RS_LENGTH(handles), handles, lines), rs_vm_entry_of_thread(rb_thread_current()),
                copy);
}

bool
rs_public_copy_stack_of(VALUE thread, rs_stack_copy_t *copy)
{
#ifdef HAVE_RB_PROFILE_THREAD_FRAMES
    copy_frames(rb_profile_thread_frames(thread, 0, RS_LENGTH(handles), handles, lines), rs_vm_entry_of_thread(thread),
                copy);
    return true;
#else
    return false;
#endif
}

static int
first_line_of(VALUE handle)
{
    VALUE line = rb_profile_frame_first_lineno(handle);

    return FIXNUM_P(line) ? FIX2INT(line) : 0;
}

static bool
starts_with(VALUE label, const char *prefix)
{
    return (size_t)RSTRING_LEN(label) >= strlen(prefix) && !memcmp(RSTRING_PTR(label), prefix, strlen(prefix));
}

static rs_code_kind_t
kind_outside_methods(VALUE label)
{
    if (starts_with(label, "block ")) return RS_CODE_BLOCK;
    return starts_with(label, "rescue in ") || starts_with(label, "ensure in ") ? RS_CODE_RESCUE : RS_CODE_BODY;
}

bool
rs_public_describe(const rs_vm_frame_t *frame, rs_code_t *code)
{
    VALUE handle = frame->iseq, name = rb_profile_frame_method_name(handle), path = rb_profile_frame_path(handle);

    *code = (rs_code_t){.kind = RS_CODE_C, .label = rb_profile_frame_label(handle), .path = Qnil};
    if (RB_TYPE_P(path, T_STRING) && RB_TYPE_P(code->label, T_STRING)) {
        code->kind = kind_outside_methods(code->label);
        code->path = rs_vm_choose_path(path, rb_profile_frame_absolute_path(handle));
        code->line = code->last_line = first_line_of(handle);
    }
    if (!RB_TYPE_P(name, T_STRING)) return code->kind != RS_CODE_C;
    /* The body of define_method comes as a bare block. */
    if (code->kind != RS_CODE_C && code->kind != RS_CODE_BODY) return true;
    if (code->kind == RS_CODE_BODY) code->kind = RS_CODE_METHOD;
    /* Ruby's own name is a new String with addresses in it, and would not follow a class that is named later. */
    code->owner = rs_heap_first_module_of(handle);
    code->name = rb_check_id_cstr(RSTRING_PTR(name), RSTRING_LEN(name), rb_enc_get(name));
    if (!RS_HEAP_IS_OPEN) code->label = rb_profile_frame_full_label(handle);
    return true;
}

/* JIT code has no line. That of an eval inside a method is of another file, and may lie before the method. */
int
rs_public_line_of(const rs_vm_frame_t *frame)
{
    int first = first_line_of(frame->iseq);

    return (int)frame->position > first ? (int)frame->position : first;
}

VALUE
rs_public_own_path(VALUE path)
{
    VALUE handle;

    if (!rb_profile_frames(0, 1, &handle, NULL) || NIL_P(path) || rb_profile_frame_path(handle) != path) return path;
    return rs_vm_choose_path(path, rb_profile_frame_absolute_path(handle));
}

bool
rs_public_find_frame(bool (*accepts)(VALUE path), rs_vm_frame_t *frame, rs_code_t *code)
{
    int count = rb_profile_frames(0, RS_LENGTH(handles), handles, lines);
    VALUE refused = Qnil;

    for (int i = 0; i < count; i++) {
        VALUE path = rb_profile_frame_path(handles[i]);

        if (NIL_P(path) || path == refused) continue;
        refused = path;
        if (!accepts(rs_vm_choose_path(path, rb_profile_frame_absolute_path(handles[i])))) continue;
        *frame = frame_at((size_t)i);
        return rs_public_describe(frame, code);
    }
    return false;
}

size_t
rs_public_depth(void)
{
#ifdef HAVE_RB_DEBUG_INSPECTOR_CURRENT_DEPTH
    return NUM2SIZET(rb_debug_inspector_current_depth());
#else
    return 0;
#endif
}

size_t
rs_public_first_lines(const int **first_lines)
{
    int count = rb_profile_frames(0, RS_LENGTH(handles), handles, NULL);

    for (int i = 0; i < count; i++) lines[i] = first_line_of(handles[count - 1 - i]);
    *first_lines = lines;
    return (size_t)count;
}
