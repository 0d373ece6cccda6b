/* The C functions that a thread of another process is in, from the innermost out to the Ruby method that called them.
 * The thread is never stopped. x86-64 only. */
#ifndef RS_REMOTE_NATIVE_STACK_H
#define RS_REMOTE_NATIVE_STACK_H

#include "os/memory_reader.h"

/* Writes a map whose "frames" have a "library" and, where it is known, a "name". There are none if the kernel does not
 * tell the thread's registers. */
void rs_remote_put_native_stack(rs_memory_reader_t *memory, int task, rs_buffer_t *doc);

#endif
