/* sample/native/machine_sample.h for the machines that have no unwinder: samples have no tier and no native frames. */
#include "sample/native/machine_sample.h"
#include "unwind/registers.h"

#if !defined(RS_PRIVATE_VM) || !RS_CAN_UNWIND
const char *
rs_machine_unavailable_reason(void)
{
    return RS_CAN_UNWIND ? rs_vm_unavailable_reason(RS_VM_EXECUTION) : "the unwinder needs Linux on x86-64";
}

/* clang-format off */
bool rs_machine_start(rs_recording_t *recording) { return true; }
bool rs_machine_is_on(void) { return false; }
void rs_machine_forget(void) {}
void rs_machine_free(void) {}
void rs_machine_enter_background(void) {}
void rs_machine_leave_background(void) {}
void rs_machine_rest(void) {}
size_t rs_machine_copy(const void *context, rs_execution_context_t fiber, uint8_t *room, size_t room_size, rs_unwinder_t *copy) { return 0; }
void rs_machine_load(const rs_unwinder_t *copy, rs_execution_context_t fiber) {}
rs_tier_t rs_machine_complete(rs_stack_copy_t *stack, rs_state_t gc_state) { return RS_TIER_NONE; }
void rs_machine_keep_collector(rs_stack_copy_t *scratch) {}
bool rs_machine_complete_collector(rs_stack_copy_t *stack, rs_state_t gc_state) { return false; }
void rs_machine_write_details(rs_buffer_t *details) {}
rs_frame_t rs_machine_name_address(uint32_t place, bool complete, uint64_t *address) { return (rs_frame_t){0}; }
void rs_machine_write_code(rs_export_t *export, rs_buffer_t *doc) {}
/* clang-format on */
#endif
