/* What Ruby tells of its threads through the public API. */
#ifndef RS_VM_THREAD_STATES_H
#define RS_VM_THREAD_STATES_H

#include "vm/layout.h"

typedef enum { RS_THREAD_RUNS, RS_THREAD_QUEUES, RS_THREAD_BLOCKS, RS_THREAD_ENDS } rs_thread_state_t;

/* `listener`, always the same, hears of every Ractor's threads for ever, under the scheduler's lock. False before
 * Ruby 3.3 and on Windows, where it hears nothing. */
bool rs_vm_watch_thread_states(void (*listener)(VALUE thread, rs_thread_state_t entered));
/* One pointer for each thread, which is safe to use in the listener. Before Ruby 3.3 it stays NULL. */
void *rs_vm_thread_data(VALUE thread);
void rs_vm_set_thread_data(VALUE thread, void *data);

/* These call one of Ruby's own methods, and so may switch threads or raise. They must not run
 * in the job, where Ruby would swallow a Thread#raise. */
VALUE rs_vm_ask_threads(void);
VALUE rs_vm_ask_thread_name(VALUE thread);
bool rs_vm_ask_if_thread_lives(VALUE thread);
long rs_vm_ask_other_ractors(void);

#endif
