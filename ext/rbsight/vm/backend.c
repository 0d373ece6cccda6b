#include "vm/backend.h"

#include "vm/public/frames.h"

/* Their positions are lines already. */
static void
place_public_frame(rs_vm_frame_t *frame)
{
}

static bool
find_public_frame(bool (*accepts)(VALUE path), rs_vm_frame_t *frame)
{
    rs_code_t code;

    return rs_public_find_frame(accepts, frame, &code);
}

static const rs_vm_backend_t PUBLIC = {
    .describe = rs_public_describe,
    .line_of = rs_public_line_of,
    .place_frame = place_public_frame,
    .copy_own_stack = rs_public_copy_stack,
    .copy_stack_of = rs_public_copy_stack_of,
    .find_frame = find_public_frame,
};

#ifdef RS_PRIVATE_VM
#define AS_INITIALIZER(type, returns, function, entry, parameters, arguments) .entry = rs_private_##entry,
static const rs_vm_backend_t PRIVATE = {RS_VM_FUNCTIONS(AS_INITIALIZER)};
#endif

static const rs_vm_backend_t *backend = &PUBLIC;

void
rs_vm_choose_backend(void)
{
    const rs_vm_backend_t *private = RS_IF_PRIVATE_VM(&PRIVATE);

    backend = private && rs_vm_can_read(RS_VM_FRAMES) ? private : &PUBLIC;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define AS_CALL(type, returns, function, entry, parameters, arguments)                                                 \
    type function parameters                                                                                           \
    {                                                                                                                  \
        returns backend->entry arguments;                                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

RS_VM_FUNCTIONS(AS_CALL)
