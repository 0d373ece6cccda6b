/* The probe at the start of one method's bytecode: `invokebuiltin; pop`, which the interpreter and the JITs all run as
 * a plain C call. A method with optional arguments has several entry points, and a probe and a jump for each. A block
 * gets `putobject; pop` instead, which does nothing until the block becomes a method. Only vm/ includes this. */
#ifndef RS_VM_PRIVATE_BYTECODE_H
#define RS_VM_PRIVATE_BYTECODE_H

#include "vm/private/headers.h"

typedef VALUE (*rs_probe_function_t)(rb_execution_context_t *fiber, VALUE self);

/* Copies the instructions' addresses from Ruby's own methods, since it does not export them. With the GC disabled.
 * Names what it could not find, or returns NULL. */
const char *rs_bytecode_find_instructions(void);
/* Names the first field of `sample` that is not where the headers say, or returns NULL. The sample has one optional
 * argument, a literal String and a rescue clause. */
const char *rs_bytecode_check(const rb_iseq_t *sample);
void rs_bytecode_set_function(rs_probe_function_t function);

/* A method or a block that is fully compiled, and not Ruby's own: the JITs take those to be as they were built. */
bool rs_bytecode_takes_probe(const rb_iseq_t *iseq);
/* In words; 0 without a probe. */
unsigned rs_bytecode_probe_size(const rb_iseq_t *iseq);
bool rs_bytecode_probe_is_on(const rb_iseq_t *iseq);

/* These two move the code, so no frame, backtrace or machine code may point into it. */
void rs_bytecode_add_probe(rb_iseq_t *iseq);
void rs_bytecode_remove_probe(rb_iseq_t *iseq);
/* For a block. It must have no machine code. */
void rs_bytecode_turn_on(rb_iseq_t *iseq);
/* Between these the code reads as it was written, and stays where it is. It must neither run nor be freed. */
void rs_bytecode_hide_probe(rb_iseq_t *iseq);
void rs_bytecode_show_probe(rb_iseq_t *iseq);
/* Has #to_binary, #to_a and #disasm do that from now on. */
void rs_bytecode_hide_from_program(void);

#endif
