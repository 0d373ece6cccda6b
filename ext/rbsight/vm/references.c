#include "vm/references.h"

#include "vm/modules.h"

/* As rb_const_entry_t, which rb_mod_const_at() gives out. Asking for a constant could load it, or warn. */
typedef struct {
    int flags, line;
    VALUE value;
} constant_t;

static int
visit_constant(st_data_t name, st_data_t entry, st_data_t data)
{
    const rs_reference_visitor_t *visitor = (const rs_reference_visitor_t *)data;

    visitor->visit(((const constant_t *)entry)->value, RS_REFERENCE_CONSTANT, (ID)name, visitor->data);
    return ST_CONTINUE;
}

static bool
can_read_constants(void)
{
    static enum { UNTRIED, YES, NO } answer;

    if (answer == UNTRIED) {
        st_table *constants = rb_mod_const_at(rb_cObject, NULL);
        st_data_t entry = 0;

        st_lookup(constants, rb_intern("Kernel"), &entry);
        answer =
            entry > 4096 && entry % sizeof(VALUE) == 0 && ((const constant_t *)entry)->value == rb_mKernel ? YES : NO;
        st_free_table(constants);
    }
    return answer == YES;
}

void
rs_vm_each_constant(VALUE module, const rs_reference_visitor_t *visitor)
{
    if (!can_read_constants()) return;

    st_table *constants = rb_mod_const_at(module, NULL);
    st_foreach(constants, visit_constant, (st_data_t)visitor);
    st_free_table(constants);
}

static VALUE
read_global(VALUE name)
{
    return rb_gv_get(RSTRING_PTR(name));
}

/* Ruby's punctuation variables are left alone, and $FILENAME, which opens a file. */
void
rs_vm_each_global(const rs_reference_visitor_t *visitor)
{
    VALUE symbols = rb_f_global_variables(), verbose = ruby_verbose, error = rb_errinfo();

    ruby_verbose = Qnil;
    for (long i = 0; i < RARRAY_LEN(symbols); i++) {
        VALUE symbol = RARRAY_AREF(symbols, i), name = rb_sym2str(symbol);
        const char *text = RSTRING_PTR(name);
        int failed = 0;

        if (RSTRING_LEN(name) < 2 || !strcmp(text, "$FILENAME") || !strcmp(text, "$_")) continue;
        if (!rb_isalpha(text[1]) && text[1] != '_' && rb_isascii(text[1])) continue;

        VALUE value = rb_protect(read_global, name, &failed);
        if (failed) rb_set_errinfo(rb_obj_is_kind_of(error, rb_eException) ? error : Qnil);
        if (!failed) visitor->visit(value, RS_REFERENCE_VARIABLE, SYM2ID(symbol), visitor->data);
    }
    ruby_verbose = verbose;
}

/* The VM keeps things of its own under names without an @. */
static int
visit_variable(ID name, VALUE value, st_data_t data)
{
    const rs_reference_visitor_t *visitor = (const rs_reference_visitor_t *)data;

    if (rb_is_instance_id(name) || rb_is_class_id(name))
        visitor->visit(value, RS_REFERENCE_VARIABLE, name, visitor->data);
    return ST_CONTINUE;
}

static void
each_member(VALUE object, const rs_reference_visitor_t *visitor)
{
    VALUE members = Qnil;

    for (VALUE klass = RBASIC(object)->klass; RTEST(klass) && NIL_P(members); klass = rb_class_get_superclass(klass)) {
        if (RB_TYPE_P(klass, T_CLASS)) members = rb_attr_get(klass, rb_intern("__members__"));
    }
    if (!RB_TYPE_P(members, T_ARRAY) || RARRAY_LEN(members) != RSTRUCT_LEN(object)) return;
    for (int i = 0; i < RARRAY_LEN(members); i++)
        visitor->visit(RSTRUCT_GET(object, i), RS_REFERENCE_VARIABLE, SYM2ID(RARRAY_AREF(members, i)), visitor->data);
}

void
rs_vm_each_named_reference(VALUE object, const rs_reference_visitor_t *visitor)
{
    enum ruby_value_type type = BUILTIN_TYPE(object);

    if (rs_vm_can_read(RS_VM_FRAMES) && (type == T_HASH || type == T_DATA || type == T_IMEMO))
        rs_vm_each_private_reference(object, visitor);
    if (type == T_IMEMO || type == T_ICLASS || !RBASIC(object)->klass) return;
    if (type != T_STRING) rb_ivar_foreach(object, visit_variable, (st_data_t)visitor);
    if (type == T_STRUCT) each_member(object, visitor);
    if (rs_vm_is_module(object)) rs_vm_each_constant(object, visitor);
}

rs_reference_kind_t
rs_vm_kind_of_other_references(VALUE object)
{
    if (BUILTIN_TYPE(object) == T_ARRAY) return RS_REFERENCE_ELEMENT;
    if (BUILTIN_TYPE(object) != T_DATA || !RBASIC(object)->klass) return RS_REFERENCE_UNNAMED;
    return RTEST(rb_obj_is_fiber(object)) || RTEST(rb_obj_is_kind_of(object, rb_cThread)) ? RS_REFERENCE_STACK
                                                                                          : RS_REFERENCE_UNNAMED;
}
