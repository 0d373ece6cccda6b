/* Ruby's threads and the main Ractor's GVL, seen from any thread. Everything here needs RS_VM_SCHEDULER.
 *
 * While the scheduler is locked the GVL cannot change hands. Then every thread but its holder stands still in Ruby,
 * and if nobody holds it, so does the whole Ractor. */
#ifndef RS_VM_PRIVATE_SCHEDULER_H
#define RS_VM_PRIVATE_SCHEDULER_H

#include "vm/private/frames.h"

/* The VM's struct for a thread, which stays where it is for as long as the Thread lives. */
typedef const void *rs_vm_thread_t;

/* With the GVL. */
rs_vm_thread_t rs_vm_thread(VALUE thread);
/* Of every Ractor, from any thread while no GC runs. A Ractor whose list stays locked is passed over. */
void rs_vm_each_thread(void (*visit)(VALUE thread, void *data), void *data);
/* Of the main Ractor; none where it has M:N threads. */
void rs_vm_each_gvl_waiter(void (*visit)(VALUE thread, void *data), void *data);

/* Then the scheduler must not be locked. Ruby's timer thread and a thread that is about to wait race for that lock,
 * and when a third party holds both up, the thread may be queued twice and the process hangs (seen on 3.4). */
bool rs_vm_has_mn_threads(void);

/* Gives up after a moment: a thread may hold the lock while it waits for another Ractor's GC, which waits for us. */
bool rs_vm_lock_scheduler(void);
void rs_vm_unlock_scheduler(void);

/* Without the lock this is a hint, and the thread must not be read. */
rs_vm_thread_t rs_vm_gvl_holder(void);

/* Needs the lock. As rs_vm_trigger_job(), for the holder of the GVL. */
void rs_vm_trigger_job_on(rs_vm_thread_t holder);

/* The rest are safe in a signal handler, and of another thread they may be out of date. */

/* 0 for a thread that has no native thread just now. */
long rs_vm_kernel_id(rs_vm_thread_t thread);
/* That of its own Ractor; and the same outside a blocking region. */
bool rs_vm_holds_gvl(rs_vm_thread_t thread);
bool rs_vm_runs_ruby(rs_vm_thread_t thread);
bool rs_vm_has_fiber_scheduler(rs_vm_thread_t thread);
bool rs_vm_runs_blocking_fiber(rs_vm_thread_t thread);
/* With the GVL: whether the fiber has been suspended from a method of its thread's scheduler. */
bool rs_vm_is_inside_scheduler(rs_execution_context_t fiber);
/* Whether it takes turns with other Ruby threads on native threads (M:N). */
bool rs_vm_shares_native_thread(rs_vm_thread_t thread);
/* Whether it has released the GVL to run C code, which may block or compute. */
bool rs_vm_is_in_blocking_region(rs_vm_thread_t thread);
/* Unlike rs_vm_thread_has_ended(), this does not read the Thread object, whose page a compacting GC may protect. */
bool rs_vm_has_ended(rs_vm_thread_t thread);
bool rs_vm_has_stack(rs_vm_thread_t thread);
rs_execution_context_t rs_vm_fiber_of(rs_vm_thread_t thread);

/* Once a second Ractor has existed, much of Ruby's API takes a lock that only Ruby's own threads can take.
 * Watching needs the GVL; the count, a lower bound, can be read anywhere. */
void rs_vm_watch_ractors(void);
unsigned rs_vm_other_ractors(void);

#endif
