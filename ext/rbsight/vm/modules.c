#include "vm/modules.h"

#include <ruby/encoding.h>

#include "os/file.h"
#include "util/text.h"

static ID id_attached, id_refined_class, id_defined_at;
static VALUE main_object;

void
rs_vm_modules_init(void)
{
    id_attached = rb_intern("__attached__");
    id_refined_class = rb_intern("__refined_class__");
    id_defined_at = rb_intern("__defined_at__");
    rb_gc_register_address(&main_object);
    main_object = rb_funcall(rb_const_get(rb_cObject, rb_intern("TOPLEVEL_BINDING")), rb_intern("receiver"), 0);
}

void
rs_vm_add_string(rs_buffer_t *out, VALUE string)
{
    const char *encoding = NULL;

    if (!RB_TYPE_P(string, T_STRING)) return;
    if (!ENCODING_IS_ASCII8BIT(string) && ENCODING_GET(string) != rb_usascii_encindex() &&
        ENCODING_GET(string) != rb_utf8_encindex()) {
        encoding = rb_enc_name(rb_enc_from_index(ENCODING_GET(string)));
    }
    rs_text_add(out, RSTRING_PTR(string), (size_t)RSTRING_LEN(string), encoding);
}

void
rs_vm_add_id(rs_buffer_t *out, ID id)
{
    VALUE name = id ? rb_id2str(id) : Qfalse;

    if (RTEST(name)) {
        rs_vm_add_string(out, name);
    } else {
        rs_buffer_add_text(out, "(unknown)");
    }
}

VALUE
rs_vm_choose_path(VALUE path, VALUE real)
{
    bool tidy = RSTRING_LEN(path) > 2 && rs_file_is_absolute(RSTRING_PTR(path)) &&
                !memmem(RSTRING_PTR(path), (size_t)RSTRING_LEN(path), "./", 2);

    return tidy || !RB_TYPE_P(real, T_STRING) ? path : real;
}

VALUE
rs_vm_main_object(void)
{
    return main_object;
}

bool
rs_vm_is_singleton(VALUE klass)
{
    return RB_TYPE_P(klass, T_CLASS) && FL_TEST_RAW(klass, FL_SINGLETON);
}

VALUE
rs_vm_attached_object(VALUE singleton)
{
#ifdef HAVE_RB_CLASS_ATTACHED_OBJECT
    return rb_class_attached_object(singleton);
#else
    return rb_attr_get(singleton, id_attached);
#endif
}

/* A constant under an anonymous module is called "#<Module:0x...>::Name"; the address differs from run to run. */
static void
add_provisional_name(rs_buffer_t *out, VALUE module, VALUE name)
{
    const char *end = NIL_P(name) ? NULL : memchr(RSTRING_PTR(name), '>', (size_t)RSTRING_LEN(name));

    if (end) {
        rs_buffer_add_text(out, "(anonymous)");
        rs_text_add(out, end + 1, (size_t)(RSTRING_END(name) - end - 1), NULL);
    } else {
        rs_buffer_add_text(out, RB_TYPE_P(module, T_CLASS) ? "(anonymous class)" : "(anonymous module)");
    }
}

static bool
add_plain_name(rs_buffer_t *out, VALUE module)
{
    VALUE name = rs_vm_is_module(module) ? rb_mod_name(module) : Qnil;
    bool final = !NIL_P(name) && RSTRING_LEN(name) && RSTRING_PTR(name)[0] != '#';

    if (final) {
        rs_vm_add_string(out, name);
    } else {
        add_provisional_name(out, module, name);
    }
    return final;
}

static void
add_object_name(rs_buffer_t *out, VALUE object)
{
    if (object == main_object) {
        rs_buffer_add_text(out, "main");
        return;
    }
    rs_buffer_add_text(out, "#<");
    add_plain_name(out, rb_class_real(CLASS_OF(object)));
    rs_buffer_add_text(out, ">");
}

static void
add_singleton_name(rs_buffer_t *out, VALUE object)
{
    size_t levels = 0;

    for (; rs_vm_is_singleton(object); object = rs_vm_attached_object(object), levels++) {
        rs_buffer_add_text(out, "#<Class:");
    }
    if (rs_vm_is_module(object)) {
        add_plain_name(out, object);
    } else {
        add_object_name(out, object);
    }
    while (levels--) rs_buffer_add_text(out, ">");
}

bool
rs_vm_add_module_name(rs_buffer_t *out, VALUE module)
{
    if (rs_vm_is_singleton(module)) {
        add_singleton_name(out, module);
    } else if (RB_TYPE_P(module, T_MODULE) && rb_class_real(CLASS_OF(module)) == rb_cRefinement) {
        rs_buffer_add_text(out, "#<refinement:");
        add_singleton_name(out, rb_attr_get(module, id_refined_class));
        rs_buffer_add_text(out, "@");
        add_singleton_name(out, rb_attr_get(module, id_defined_at));
        rs_buffer_add_text(out, ">");
    } else {
        return add_plain_name(out, module);
    }
    return true;
}

void
rs_vm_add_owner(rs_buffer_t *out, VALUE owner, rs_unnamed_t *unnamed)
{
    *unnamed = (rs_unnamed_t){.start = out->size};
    if (RB_TYPE_P(owner, T_ICLASS)) owner = RBASIC(owner)->klass;
    if (!rs_vm_is_module(owner) || !RBASIC(owner)->klass) return;

    bool singleton = rs_vm_is_singleton(owner);
    VALUE subject = singleton ? rs_vm_attached_object(owner) : owner;
    if (!rs_vm_is_module(subject)) {
        add_object_name(out, subject);
    } else if (!rs_vm_add_module_name(out, subject)) {
        unnamed->module = subject;
        unnamed->size = out->size - unnamed->start;
    }
    rs_buffer_add_text(out, singleton ? "." : "#");
}

bool
rs_vm_is_core_path(VALUE path)
{
    static const char PREFIX[] = "<internal:";

    /* RubyGems names its Kernel#require that way too, but with a whole path. */
    return RB_TYPE_P(path, T_STRING) && (size_t)RSTRING_LEN(path) >= sizeof(PREFIX) &&
           !memcmp(RSTRING_PTR(path), PREFIX, sizeof(PREFIX) - 1) && RSTRING_PTR(path)[sizeof(PREFIX) - 1] != '/';
}
