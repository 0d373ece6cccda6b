/* Lists the threads of every Ractor, with what the VM knows of their waits. */
#ifndef RS_REMOTE_THREADS_H
#define RS_REMOTE_THREADS_H

#include "remote/vm.h"
#include "util/map.h"

typedef struct {
    uint64_t address, self, context, name, native;
    uint64_t awaited_mutex, joiners, root_fiber, next_for_gvl;
    uint32_t ractor; /* its id; the main one's is 1 */
    bool is_main, holds_gvl, waits_for_gvl;
    bool is_in_blocking_region; /* in C code that gave up the GVL, whether it waits or works */
    bool waits_for_ever;        /* with no timeout */
    rs_remote_gc_t gc;
} rs_remote_thread_t;

/* Zeroed is empty. */
typedef struct {
    RS_VECTOR(rs_remote_thread_t) all;
    rs_map_t by_address;
} rs_remote_threads_t;

/* False if a list changed while it was read. */
bool rs_remote_list_threads(const rs_remote_vm_t *vm, rs_remote_threads_t *threads);
/* The kernel's id for it, in the process's own PID namespace. 0 for an M:N thread that is on no native thread. */
uint32_t rs_remote_native_id(const rs_remote_vm_t *vm, const rs_remote_thread_t *thread);
/* These give an index in `all`, or RS_NONE if there is no such thread or it cannot be told. */
uint32_t rs_remote_mutex_holder(const rs_remote_vm_t *vm, const rs_remote_threads_t *threads, uint64_t mutex);
/* For every thread, the one that it joins. */
void rs_remote_find_joins(const rs_remote_vm_t *vm, const rs_remote_threads_t *threads, uint32_t *joined);
void rs_remote_threads_free(rs_remote_threads_t *threads);

#endif
