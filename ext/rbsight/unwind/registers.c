#include "unwind/registers.h"

#if RS_CAN_UNWIND
#include <pthread.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

#include "os/probe.h"

/* Ruby's idea of a stack's size is loose, and so near its end the stack pointer may be in the guard page. A stack
 * without a limit claims all the addresses below it, the stacks of fibers included. */
static bool
is_well_inside(uintptr_t pointer, rs_stack_bounds_t bounds)
{
    const uintptr_t MARGIN = 16 << 10, DEEPEST = 64 << 20, depth = bounds.base - pointer;

    return depth < DEEPEST && depth + MARGIN < bounds.size;
}

/* The stack holds the poisoned gaps of a program built with ASan. */
__attribute__((no_sanitize_address)) void
rs_machine_capture(const void *context, rs_stack_bounds_t bounds, uint8_t *room, size_t room_size,
                   rs_unwinder_t *unwinder)
{
    static const int IN_DWARF_ORDER[RS_REGISTER_COUNT] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                          REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                          REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    uintptr_t pointer = (uintptr_t)registers[REG_RSP];
    size_t depth = is_well_inside(pointer, bounds) ? bounds.base - pointer : 0;

    for (int i = 0; i < RS_REGISTER_COUNT; i++) unwinder->registers[i] = (uint64_t)registers[IN_DWARF_ORDER[i]];
    unwinder->reaches_base = depth && depth <= room_size;
    unwinder->stack = (rs_region_t){room, depth < room_size ? depth : room_size, pointer};
    memcpy(room, (const void *)pointer, unwinder->stack.size);
}

/* The C library keeps a thread's descriptor at the base of its stack. The kernel stops at a page that is not there. */
void
rs_machine_capture_unknown_stack(uint8_t *room, size_t room_size, rs_unwinder_t *unwinder)
{
    uintptr_t pointer = unwinder->stack.address, depth = (uintptr_t)pthread_self() - pointer;
    struct iovec to = {room, depth < room_size ? depth : room_size}, from = {(void *)pointer, to.iov_len};
    ssize_t size = process_vm_readv(getpid(), &to, 1, &from, 1, 0);

    unwinder->stack.size = size > 0 ? (size_t)size : 0;
    unwinder->reaches_base = unwinder->stack.size == depth;
}

static _Thread_local rs_probe_t probe;

void
rs_machine_close_probe(void)
{
    rs_probe_close(&probe);
}

size_t
rs_machine_peek(uint64_t address, uint8_t *copy, size_t size)
{
    enum { PAGE = 4096 };
    size_t in_page = PAGE - address % PAGE;

    if (!probe.is_open) rs_probe_open(&probe);
    if (rs_probe_copy(&probe, (const void *)address, copy, size)) return size;
    return in_page < size && rs_probe_copy(&probe, (const void *)address, copy, in_page) ? in_page : 0;
}
#endif
