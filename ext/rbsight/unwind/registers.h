/* The registers and machine stack of an interrupted thread, and reading memory that may not be there. */
#ifndef RS_UNWIND_REGISTERS_H
#define RS_UNWIND_REGISTERS_H

#include "os/system.h"
#include "unwind/unwind.h"

#if RS_LINUX && defined(__x86_64__)
#define RS_CAN_UNWIND 1
#else
#define RS_CAN_UNWIND 0
#endif

/* A stack grows down from `base`, by at most `size`. */
typedef struct {
    uintptr_t base, size;
} rs_stack_bounds_t;

/* In a signal handler, given its ucontext_t. Copies the innermost part of the stack that fits into `room`, or none if
 * the thread is on another stack. */
void rs_machine_capture(const void *context, rs_stack_bounds_t bounds, uint8_t *room, size_t room_size,
                        rs_unwinder_t *unwinder);

/* After that, on a thread whose stack has unknown bounds. */
void rs_machine_capture_unknown_stack(uint8_t *room, size_t room_size, rs_unwinder_t *unwinder);

/* Closes the descriptors that the calling thread has opened to peek. */
void rs_machine_close_probe(void);
/* Copies up to `size` bytes, at most a page's worth, and returns how many could be read. */
size_t rs_machine_peek(uint64_t address, uint8_t *copy, size_t size);

#endif
