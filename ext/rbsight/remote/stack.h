/* Reads a thread's Ruby stack while the thread runs on.
 *
 * Copying takes about a microsecond, in which methods return and others take their place, so a copy may show a frame
 * under a caller that never called it. A frame is believed if its caller's instruction names it, or if a second copy
 * shows that it stood still. From any other frame inward the copy is torn, and that is thrown away. */
#ifndef RS_REMOTE_STACK_H
#define RS_REMOTE_STACK_H

#include "remote/code.h"

typedef struct {
    uint64_t pc, iseq, self, ep, entry, flags; /* as they were read */
    uint32_t function;                         /* RS_NONE for a frame that backtraces leave out */
    uint32_t called_id;
    rs_remote_place_t place;
    rs_remote_kind_t kind;
} rs_remote_frame_t;

/* Outermost first. Keep one for each thread: frames that have not changed are not looked up again. */
typedef RS_VECTOR(rs_remote_frame_t) rs_remote_stack_t;

/* Zeroed, with `codes.vm` set, is ready. */
typedef struct {
    rs_remote_codes_t codes;
    rs_buffer_t frames, frames_again, values;
    /* Keeps the frames outside a tear, and so gives a short call's time to its caller. Reading again would be a sample
     * of another moment, and would favour the calls that last. */
    bool keeps_callers;
    uint64_t gc_period, torn_reads;
} rs_remote_walker_t;

/* `context` is the thread's execution context. False if every attempt was torn; the stack is then of no use. */
bool rs_remote_read_stack(rs_remote_walker_t *walker, uint64_t thread, uint64_t context, int attempts,
                          rs_remote_stack_t *stack);
/* Whether a frame has a line of its own in a profile. A rescue clause has not: it moves the line of its method. */
bool rs_remote_shown_frame(const rs_remote_stack_t *stack, size_t index, int32_t *line);
void rs_remote_walker_free(rs_remote_walker_t *walker);

#endif
