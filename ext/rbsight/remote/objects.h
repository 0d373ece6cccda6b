/* The few kinds of Ruby object that naming a frame takes. Each function checks the type of what it is given. */
#ifndef RS_REMOTE_OBJECTS_H
#define RS_REMOTE_OBJECTS_H

#include "remote/vm.h"

/* These give 0 for anything else. */
uint32_t rs_remote_type(const rs_remote_vm_t *vm, uint64_t object);
uint64_t rs_remote_data(const rs_remote_vm_t *vm, uint64_t typed_data);
uint64_t rs_remote_element(const rs_remote_vm_t *vm, uint64_t array, uint64_t index);
uint64_t rs_remote_real_class(const rs_remote_vm_t *vm, uint64_t klass);

bool rs_remote_is_symbol_table(const rs_remote_vm_t *vm, uint64_t object);

/* These add bytes in no known encoding, and return false if they could not be read. */
bool rs_remote_add_string(const rs_remote_vm_t *vm, uint64_t string, rs_buffer_t *out);
bool rs_remote_add_id(const rs_remote_vm_t *vm, uint64_t id, rs_buffer_t *out);
/* What precedes a method's name, as in a recording from inside: "Array#", "File.", or nothing for a hidden class. */
bool rs_remote_add_owner(const rs_remote_vm_t *vm, uint64_t owner, rs_buffer_t *out);

#endif
