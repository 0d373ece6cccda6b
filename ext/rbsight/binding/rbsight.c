/* The extension's entry point, and what it tells Ruby about this process. */
#include "binding/binding.h"
#include "format/container.h"
#include "os/clock.h"
#include "os/thread.h"
#include "recording/session.h"
#include "sample/sampler.h"
#include "tables/origin.h"
#include "vm/hooks.h"
#include "vm/modules.h"

VALUE rs_rbsight_module, rs_native_module;

void
rs_raise(const char *name, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    VALUE message = rb_vsprintf(format, arguments);
    va_end(arguments);
    rb_exc_raise(rb_exc_new_str(rb_const_get(rs_rbsight_module, rb_intern(name)), message));
}

static VALUE
check_layouts(VALUE self)
{
    rs_vm_check_layouts(self, check_layouts);
    return Qnil;
}

/* Why each private layout cannot be read, or nil. */
static VALUE
layout_faults(VALUE self)
{
    static const char *const NAMES[RS_VM_LAYOUT_COUNT] = {"frames", "scheduler", "call_sites", "execution"};
    VALUE reasons = rb_hash_new();

    for (int i = 0; i < RS_VM_LAYOUT_COUNT; i++) {
        const char *reason = rs_vm_unavailable_reason((rs_vm_layout_t)i);
        rb_hash_aset(reasons, ID2SYM(rb_intern(NAMES[i])), reason ? rb_utf8_str_new_cstr(reason) : Qnil);
    }
    return reasons;
}

static VALUE
invariant_tsc_p(VALUE self)
{
    return rs_clock_tsc_is_invariant() ? Qtrue : Qfalse;
}

static VALUE
thread_usage_p(VALUE self)
{
    return rs_clock_splits_cpu_by_thread() ? Qtrue : Qfalse;
}

static VALUE
watches_threads_p(VALUE self)
{
    return RS_CAN_WATCH_THREADS ? Qtrue : Qfalse;
}

static VALUE
times_gc_pauses_p(VALUE self)
{
    return RS_VM_RACTORS_CRASH_GC_HOOKS ? Qfalse : Qtrue;
}

static VALUE
unwinder_fault(VALUE self)
{
    return rs_sampler_unwinder_unavailable_reason() ? rb_utf8_str_new_cstr(rs_sampler_unwinder_unavailable_reason())
                                                    : Qnil;
}

/* The origin of a path, and the size in bytes of its start that says where a library is installed. */
static VALUE
origin_of(VALUE self, VALUE path)
{
    static const char *const NAMES[] = {"app", "gem", "standard_library", "core"};
    size_t installed;

    StringValue(path);

    VALUE text = rb_str_new(RSTRING_PTR(path), (long)strnlen(RSTRING_PTR(path), (size_t)RSTRING_LEN(path)));
    rs_origin_t origin = rs_origin_of(StringValueCStr(text), &installed);
    RB_GC_GUARD(text);
    return rb_assoc_new(ID2SYM(rb_intern(NAMES[origin])), SIZET2NUM(installed));
}

RUBY_FUNC_EXPORTED void Init_rbsight(void);

void
Init_rbsight(void)
{
    void (*define_call_sites)(void) = RS_IF_PRIVATE_VM(rs_define_call_sites);

    rb_gc_register_address(&rs_rbsight_module);
    rb_gc_register_address(&rs_native_module);
    rs_rbsight_module = rb_define_module("Rbsight");
    rs_native_module = rb_define_module_under(rs_rbsight_module, "Native");
    rb_define_const(rs_native_module, "FORMAT_VERSION", INT2FIX(RS_FORMAT_VERSION));
    rb_define_singleton_method(rs_native_module, "check_layouts", check_layouts, 0);
    rb_define_singleton_method(rs_native_module, "layout_faults", layout_faults, 0);
    rb_define_singleton_method(rs_native_module, "invariant_tsc?", invariant_tsc_p, 0);
    rb_define_singleton_method(rs_native_module, "thread_usage?", thread_usage_p, 0);
    rb_define_singleton_method(rs_native_module, "watches_threads?", watches_threads_p, 0);
    rb_define_singleton_method(rs_native_module, "times_gc_pauses?", times_gc_pauses_p, 0);
    rb_define_singleton_method(rs_native_module, "unwinder_fault", unwinder_fault, 0);
    rb_define_singleton_method(rs_native_module, "origin_of", origin_of, 1);

    rs_vm_modules_init();
    rs_weak_init();
    rs_recording_init();
    rs_session_init();
    rs_define_column();
    rs_define_codec();
    rs_define_recording();
    rs_define_endings();
    rs_define_debug_info();
    rs_define_label();
    rs_define_manual_sampling();
    rs_define_snapshots();
    rs_define_integrations();
#if RS_LINUX
    rs_define_services();
#endif
    if (define_call_sites) define_call_sites();
    rs_define_remote();
    rs_define_job_control();
    rs_define_disassembler();
}
