/* Names of classes and modules, found without calling the program's methods or allocating. Public API only. */
#ifndef RS_VM_MODULES_H
#define RS_VM_MODULES_H

#include "vm/layout.h"

void rs_vm_modules_init(void);

/* Appends a String, as valid UTF-8. */
void rs_vm_add_string(rs_buffer_t *out, VALUE string);
void rs_vm_add_id(rs_buffer_t *out, ID id);
/* A file's path as it was loaded if that is absolute and tidy, or else its real one. */
VALUE rs_vm_choose_path(VALUE path, VALUE real);

/* Appends a module's name. False if that is not final, because the module may still be assigned to a constant. */
bool rs_vm_add_module_name(rs_buffer_t *out, VALUE module);

/* Where in a name a module that has no final name yet stands. */
typedef struct {
    VALUE module; /* 0 if there is none */
    size_t start, size;
} rs_unnamed_t;

/* Appends what precedes a method's name: "Foo#", "Foo." or "#<Foo>.". Nothing for the VM's hidden classes. */
void rs_vm_add_owner(rs_buffer_t *out, VALUE owner, rs_unnamed_t *unnamed);

VALUE rs_vm_main_object(void);

static inline bool
rs_vm_is_module(VALUE object)
{
    return RB_TYPE_P(object, T_CLASS) || RB_TYPE_P(object, T_MODULE);
}

bool rs_vm_is_singleton(VALUE klass);
VALUE rs_vm_attached_object(VALUE singleton);
/* Of the methods of Ruby's own that are written in Ruby. */
bool rs_vm_is_core_path(VALUE path);

#endif
