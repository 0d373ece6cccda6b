/* The labels that a fiber is under: those of its own calls of Rbsight.label, and those that it inherited.
 *
 * Each call has an entry, which refers to the entry that it is inside. A new thread or fiber takes over the innermost
 * entry of the one that started it. An entry's labels count until its block ends, also for its heirs. */
#ifndef RS_VM_LABEL_ENTRIES_H
#define RS_VM_LABEL_ENTRIES_H

#include "vm/layout.h"

/* An entry is a hidden Array with these slots. */
enum { RS_ENTRY_LABELS, RS_ENTRY_OUTER, RS_ENTRY_HAS_HEIRS, RS_ENTRY_SLOTS };

/* A String, or nil once the block has ended. This and the next are safe in a signal handler. */
static inline VALUE
rs_vm_entry_labels(VALUE entry)
{
    return RARRAY_AREF(entry, RS_ENTRY_LABELS);
}

static inline VALUE
rs_vm_outer_entry(VALUE entry)
{
    return RARRAY_AREF(entry, RS_ENTRY_OUTER);
}

static inline bool
rs_vm_entry_has_heirs(VALUE entry)
{
    return RTEST(RARRAY_AREF(entry, RS_ENTRY_HAS_HEIRS));
}

/* This entry or the nearest around it whose block has not ended; or nil. */
VALUE rs_vm_first_open_entry(VALUE entry);

/* Around the block of Rbsight.label, straight from that method. `labels` is a String. */
VALUE rs_vm_enter_label(VALUE labels);
void rs_vm_leave_label(VALUE entry);

/* The innermost entry of the running fiber, and of the fiber that a thread ran last; or nil. */
VALUE rs_vm_own_entry(void);
VALUE rs_vm_entry_of_thread(VALUE thread);
/* Nests the labels of the running fiber into `labels`, the outermost first. */
void rs_vm_nest_current_labels(rs_buffer_t *labels);
/* Visits the labels of this entry and those around it, the outermost first. */
void rs_vm_each_label(VALUE entry, void (*visit)(VALUE labels, void *data), void *data);

/* Labels are inherited only between these two. `keep` makes that last, for a Ruby on which a new hook harms the JIT. */
void rs_vm_start_inheriting_labels(bool keep);
void rs_vm_stop_inheriting_labels(void);
/* For a hook on the start of a thread or the switch to a fiber, which may run before ours. Returns the entry that the
 * fiber inherits, if it has just begun; else nil. */
VALUE rs_vm_inherit_labels(void);

#endif
