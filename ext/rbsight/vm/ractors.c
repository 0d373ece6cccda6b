#include "vm/ractors.h"

#include <ruby/ractor.h>

#include "vm/hooks.h"

#define MAX_KEPT 10000

static RS_VECTOR(VALUE) kept;
static size_t awaited;
static bool any;

void
rs_ractors_keep(VALUE ractor)
{
    any = true;
    if (RS_VM_RACTORS_DISARM_HOOKS && kept.count < MAX_KEPT) (void)RS_APPEND(kept, ractor);
}

static int
visit_page(void *start, void *end, size_t stride, void *main_ractor)
{
    for (VALUE object = (VALUE)start; object != (VALUE)end; object += stride) {
        if (BUILTIN_TYPE(object) == T_DATA && RBASIC(object)->klass == rb_cRactor && object != (VALUE)main_ractor)
            rs_ractors_keep(object);
    }
    return 0;
}

void
rs_ractors_keep_all(void)
{
    if (!RS_VM_RACTORS_DISARM_HOOKS) return;
    rb_objspace_each_objects(visit_page, (void *)rb_funcall(rb_cRactor, rb_intern("current"), 0));
}

bool
rs_ractors_were_seen(void)
{
    return any;
}

static void
on_return(VALUE unused, rb_trace_arg_t *event)
{
    if (rb_tracearg_self(event) != rb_cRactor || rb_tracearg_method_id(event) != ID2SYM(rb_intern("new"))) return;
    rs_ractors_keep(rb_tracearg_return_value(event));
    if (!--awaited) rs_vm_remove_hook(on_return);
}

void
rs_ractors_keep_next(void)
{
    any = true;
    if (RS_VM_RACTORS_DISARM_HOOKS && !awaited++) rs_vm_add_hook(on_return, RUBY_EVENT_RETURN);
}

void
rs_ractors_mark(void)
{
    for (size_t i = 0; i < kept.count; i++) rb_gc_mark(kept.items[i]);
    if (RS_VM_RACTORS_DISARM_HOOKS && any) rs_vm_trigger_job();
}

void
rs_ractors_rearm(void)
{
    if (RS_VM_RACTORS_DISARM_HOOKS && any) rs_vm_rearm_hooks();
}

void
rs_ractors_release(void)
{
    if (awaited) rs_vm_remove_hook(on_return);
    RS_RELEASE(kept);
    awaited = 0;
    any = false;
}
