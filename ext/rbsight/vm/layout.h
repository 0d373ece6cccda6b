/* Which of CRuby's private structures can be read in this process. */
#ifndef RS_VM_LAYOUT_H
#define RS_VM_LAYOUT_H

#include <ruby.h>
#include <ruby/debug.h>
#include <ruby/version.h>

#include "util/base.h"

#define RS_RUBY_SERIES (RUBY_API_VERSION_MAJOR * 100 + RUBY_API_VERSION_MINOR)

/* For what needs the private headers. Without them extconf.rb leaves its files out, and it is NULL. */
#ifdef RS_PRIVATE_VM
#define RS_IF_PRIVATE_VM(pointer) (pointer)
#else
#define RS_IF_PRIVATE_VM(pointer) NULL
#endif

/* Exported by every CRuby for the objspace extension, but declared in no installed header. */
void rb_objspace_each_objects(int (*visit)(void *start, void *end, size_t stride, void *data), void *data);

/* True if no minor GC can free the object. Not RB_OBJ_PROMOTED(), which before 3.3 is true after a single GC. */
static inline bool
rs_vm_is_old(VALUE object)
{
    return RB_FL_ALL_RAW(object, RUBY_FL_PROMOTED);
}

/* Of any value: true if a minor GC may free it. */
static inline bool
rs_vm_is_young(VALUE value)
{
    return !RB_SPECIAL_CONST_P(value) && !rs_vm_is_old(value);
}

typedef enum { RS_VM_FRAMES, RS_VM_SCHEDULER, RS_VM_CALL_SITES, RS_VM_EXECUTION, RS_VM_LAYOUT_COUNT } rs_vm_layout_t;

/* Runs once, inside `probe`. Until then nothing private is read. */
void rs_vm_check_layouts(VALUE receiver, VALUE (*probe)(VALUE));
/* Why a layout cannot be read, or NULL if it can. */
const char *rs_vm_unavailable_reason(rs_vm_layout_t layout);

static inline bool
rs_vm_can_read(rs_vm_layout_t layout)
{
    return !rs_vm_unavailable_reason(layout);
}

#endif
