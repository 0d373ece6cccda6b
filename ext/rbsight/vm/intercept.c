#include "vm/intercept.h"

#include "vm/modules.h"
#include "vm/private/headers.h"

#ifdef RS_PRIVATE_VM
/* struct METHOD in proc.c is in no header. It starts with three or four objects and then the method entry. */
static rb_method_definition_t *
definition_of(VALUE method)
{
    const VALUE *words = rb_check_typeddata(method, RTYPEDDATA_TYPE(method));

    for (int i = 0; i < 5; i++) {
        if (rs_vm_is_imemo(words[i], imemo_ment)) return ((const rb_method_entry_t *)words[i])->def;
    }
    return NULL;
}

static void
swap_function(VALUE method, rs_intercept_t *intercept)
{
    /* The program may have prepended its own version; Ruby's is further up. */
    for (; !NIL_P(method); method = rb_funcall(method, rb_intern("super_method"), 0)) {
        rb_method_definition_t *definition = definition_of(method);
        rs_variadic_t function;

        if (!definition || definition->type != VM_METHOD_TYPE_CFUNC ||
            definition->body.cfunc.argc != (intercept->fixed ? intercept->argument_count : -1))
            continue;
        memcpy(&function, &definition->body.cfunc.func, sizeof(function));
        if (function == intercept->replacement) return;
        if (intercept->original && function != intercept->original) continue;
        intercept->original = function;
        memcpy(&definition->body.cfunc.func, &intercept->replacement, sizeof(function));
        return;
    }
}
#else
#define swap_function(method, intercept) ((void)0)
#endif

static void
redefine(VALUE owner, const char *name, rs_intercept_t *intercept)
{
    bool singleton = RB_TYPE_P(owner, T_CLASS);
    VALUE verbose = ruby_verbose;

    if (!intercept->original_method) return;
    ruby_verbose = Qfalse; /* no "method redefined" */
    (singleton ? rb_define_method : rb_define_private_method)(owner, name, intercept->replacement, -1);
    ruby_verbose = verbose;
}

void
rs_vm_intercept(VALUE owner, const char *name, rs_intercept_t *intercept)
{
    VALUE symbol = ID2SYM(rb_intern(name));

    /* Not rb_method_boundp(): on a module it leaves a cache behind that crashes Ruby 4.0's compaction. */
    if (!RTEST(rb_funcall(owner, rb_intern("method_defined?"), 1, symbol)) &&
        !RTEST(rb_funcall(owner, rb_intern("private_method_defined?"), 1, symbol))) {
        return;
    }

    if (rs_vm_can_read(RS_VM_FRAMES)) {
        swap_function(rb_funcall(owner, rb_intern("instance_method"), 1, symbol), intercept);
        return;
    }
    if (!intercept->original_method && RB_TYPE_P(owner, T_CLASS)) {
        rb_gc_register_address(&intercept->original_method);
        intercept->original_method = rb_obj_method(rs_vm_attached_object(owner), symbol);
    }
    redefine(owner, name, intercept);
}

VALUE
rs_vm_call_original(VALUE data)
{
    const rs_original_call_t *call = (const rs_original_call_t *)data;

    if (call->intercept->original) return call->intercept->original(call->argc, call->argv, call->self);
    return rb_method_call(call->argc, call->argv, call->intercept->original_method);
}
