#include "vm/label_entries.h"

#include "util/labels.h"
#include "vm/hooks.h"
#include "vm/intercept.h"
#include "vm/private/frames.h"
#include "vm/public/frames.h"

/* A fiber keeps its innermost entry in a variable that Ruby code cannot see. So does a thread, for the fiber that it
 * ran last: a new fiber cannot ask which one has started it. Until the first label these are 0. */
static ID id_entry, id_root_entry;
static enum { UNHOOKED, HOOKED, KEPT } hook;

static void
set_variable(VALUE owner, ID id, VALUE entry)
{
    if (!OBJ_FROZEN(owner)) rb_ivar_set(owner, id, entry);
}

/* A thread's first fiber has no object until one is asked for, which would count as the program's. */
static bool
is_on_root_fiber(void)
{
    return rs_vm_can_read(RS_VM_FRAMES) && rs_vm_is_root_fiber(rs_vm_current_fiber());
}

VALUE
rs_vm_own_entry(void)
{
    if (!id_entry) return Qnil;
    return is_on_root_fiber() ? rb_attr_get(rb_thread_current(), id_root_entry)
                              : rb_attr_get(rb_fiber_current(), id_entry);
}

VALUE
rs_vm_entry_of_thread(VALUE thread)
{
    return id_entry ? rb_attr_get(thread, id_entry) : Qnil;
}

static void
set_own_entry(VALUE entry)
{
    bool root = is_on_root_fiber();

    set_variable(root ? rb_thread_current() : rb_fiber_current(), root ? id_root_entry : id_entry, entry);
    set_variable(rb_thread_current(), id_entry, entry);
}

VALUE
rs_vm_first_open_entry(VALUE entry)
{
    while (!NIL_P(entry) && NIL_P(rs_vm_entry_labels(entry))) entry = rs_vm_outer_entry(entry);
    return entry;
}

VALUE
rs_vm_enter_label(VALUE labels)
{
    if (!id_entry) {
        id_root_entry = rb_intern("__rbsight_root_label__");
        id_entry = rb_intern("__rbsight_label__");
    }

    VALUE entry =
        rb_obj_hide(rb_ary_new_from_args(RS_ENTRY_SLOTS, labels, rs_vm_first_open_entry(rs_vm_own_entry()), Qfalse));
    set_own_entry(entry);
    /* Last, or the objects above would count as the program's. */
    (rs_vm_can_read(RS_VM_FRAMES) ? rs_vm_label_frame : rs_public_label_frame)(labels);
    return entry;
}

void
rs_vm_leave_label(VALUE entry)
{
    RARRAY_ASET(entry, RS_ENTRY_LABELS, Qnil);
    set_own_entry(rs_vm_outer_entry(entry));
}

void
rs_vm_each_label(VALUE entry, void (*visit)(VALUE labels, void *data), void *data)
{
    VALUE few[16];
    size_t count = 0;

    for (VALUE at = entry; !NIL_P(at); at = rs_vm_outer_entry(at)) count++;
    /* The entries are linked from the inside out, so they are reversed, some at a time. */
    while (count) {
        size_t skipped = count > RS_LENGTH(few) ? count - RS_LENGTH(few) : 0, at = 0;

        for (VALUE next = entry; at < count; next = rs_vm_outer_entry(next), at++) {
            if (at >= skipped) few[at - skipped] = rs_vm_entry_labels(next);
        }
        for (; count > skipped; count--) {
            if (!NIL_P(few[count - 1 - skipped])) visit(few[count - 1 - skipped], data);
        }
    }
}

static void
nest(VALUE inner, void *labels)
{
    rs_labels_nest(labels, RSTRING_PTR(inner), (size_t)RSTRING_LEN(inner));
}

void
rs_vm_nest_current_labels(rs_buffer_t *labels)
{
    rs_vm_each_label(rs_vm_own_entry(), nest, labels);
}

/* Ended entries are unlinked, or threads that start one another would make a chain without end. */
static VALUE
bequeath(VALUE innermost)
{
    innermost = rs_vm_first_open_entry(innermost);
    for (VALUE entry = innermost; !NIL_P(entry); entry = rs_vm_outer_entry(entry)) {
        RARRAY_ASET(entry, RS_ENTRY_HAS_HEIRS, Qtrue);
        RARRAY_ASET(entry, RS_ENTRY_OUTER, rs_vm_first_open_entry(rs_vm_outer_entry(entry)));
    }
    return innermost;
}

VALUE
rs_vm_inherit_labels(void)
{
    VALUE frame;

    if (!id_entry) return Qnil;

    VALUE thread = rb_thread_current(), before = rs_vm_entry_of_thread(thread);
    if (rb_profile_frames(0, 1, &frame, NULL)) {
        VALUE own = rs_vm_own_entry();

        if (own != before) set_variable(thread, id_entry, own);
        return Qnil;
    }

    VALUE entry = bequeath(before);
    if (NIL_P(entry)) return Qnil;
    set_own_entry(entry);
    if (rs_vm_can_read(RS_VM_FRAMES)) rs_vm_set_inherited_entry(entry);
    return entry;
}

static void
on_switch(VALUE unused, rb_trace_arg_t *event)
{
    rs_vm_inherit_labels();
}

/* By the time that a thread begins, its maker may be under another label. No event tells of its making. */
static VALUE
make_thread(const rs_intercept_t *intercept, VALUE self, VALUE arguments)
{
    VALUE thread = ((VALUE(*)(VALUE, VALUE))(void (*)(void))intercept->original)(self, arguments);
    VALUE entry = hook ? bequeath(rs_vm_own_entry()) : Qnil;

    if (!NIL_P(entry)) set_variable(thread, id_entry, entry);
    return thread;
}

static rs_intercept_t initialize_intercept, start_intercept;

static VALUE
initialize_thread(VALUE self, VALUE arguments)
{
    return make_thread(&initialize_intercept, self, arguments);
}

static VALUE
start_thread(VALUE self, VALUE arguments)
{
    return make_thread(&start_intercept, self, arguments);
}

static void
intercept(VALUE owner, const char *name, rs_intercept_t *intercepted, VALUE (*replacement)(VALUE, VALUE))
{
    intercepted->replacement = (rs_variadic_t)(void (*)(void))replacement;
    intercepted->fixed = true;
    intercepted->argument_count = -2;
    rs_vm_intercept(owner, name, intercepted);
}

void
rs_vm_start_inheriting_labels(bool keep)
{
    if (rs_vm_can_read(RS_VM_FRAMES) && !initialize_intercept.replacement) {
        intercept(rb_cThread, "initialize", &initialize_intercept, initialize_thread);
        intercept(rb_singleton_class(rb_cThread), "start", &start_intercept, start_thread);
        intercept(rb_singleton_class(rb_cThread), "fork", &start_intercept, start_thread);
    }
    if (hook == UNHOOKED) rs_vm_add_hook(on_switch, RUBY_EVENT_THREAD_BEGIN | RUBY_EVENT_FIBER_SWITCH);
    if (hook != KEPT) hook = keep ? KEPT : HOOKED;
}

void
rs_vm_stop_inheriting_labels(void)
{
    if (hook != HOOKED) return;
    rs_vm_remove_hook(on_switch);
    hook = UNHOOKED;
}
