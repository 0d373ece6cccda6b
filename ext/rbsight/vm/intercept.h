/* Runs our code around one of Ruby's own C methods, such as exec, which ends the process without any hook. */
#ifndef RS_VM_INTERCEPT_H
#define RS_VM_INTERCEPT_H

#include "vm/layout.h"

typedef VALUE (*rs_variadic_t)(int argc, VALUE *argv, VALUE self);

/* One for all the names of a method: Kernel#exec, Kernel.exec and Process.exec run the same function. */
typedef struct {
    rs_variadic_t replacement, original;
    VALUE original_method;
    /* With RS_VM_FRAMES a method may have a fixed number of arguments; then both functions are cast from their type. */
    bool fixed;
    int argument_count;
} rs_intercept_t;

/* With RS_VM_FRAMES only a function pointer changes, so that ancestors, backtraces and hooks stay as they were.
 * Without it the method is redefined, and a singleton class must be the first owner given. */
void rs_vm_intercept(VALUE owner, const char *name, rs_intercept_t *intercept);

typedef struct {
    const rs_intercept_t *intercept;
    int argc;
    VALUE *argv, self;
} rs_original_call_t;

/* Takes the address of the above, as rb_ensure() would pass it. */
VALUE rs_vm_call_original(VALUE call);

#endif
