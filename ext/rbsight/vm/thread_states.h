/* What Ruby tells of its threads through the public API. */
#ifndef RS_VM_THREAD_STATES_H
#define RS_VM_THREAD_STATES_H

#include "vm/support.h"

typedef enum { RS_THREAD_RUNS, RS_THREAD_QUEUES, RS_THREAD_BLOCKS, RS_THREAD_ENDS } rs_thread_state_t;

/* Call once: `listener` hears of every Ractor's threads for ever, under the scheduler's lock. False before Ruby 3.3
 * and on Windows, where it hears nothing. */
bool rs_vm_watch_thread_states(void (*listener)(VALUE thread, rs_thread_state_t entered));

/* These call one of Ruby's own methods, and so may switch threads or raise. They must not run
 * in the job, where Ruby would swallow a Thread#raise. */
VALUE rs_vm_ask_threads(void);
VALUE rs_vm_ask_thread_name(VALUE thread);
bool rs_vm_ask_if_thread_lives(VALUE thread);
long rs_vm_ask_other_ractors(void);

#endif
