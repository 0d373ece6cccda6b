/* What the kernel says of one thread of another process. */
#ifndef RS_REMOTE_TASK_H
#define RS_REMOTE_TASK_H

#include "util/base.h"

/* The kernel adds to the first at its ticks and when the thread leaves a CPU, and to the second when it gets one. Both
 * stay 0 where they are not counted. */
typedef struct {
    uint64_t run_ns, delay_ns;
} rs_task_times_t;

/* Zeroed is closed. */
typedef struct {
    int id; /* in our PID namespace */
    int status_file, schedule_file;
} rs_task_t;

/* The id in our PID namespace of the thread that has `own_id` in the process's, or 0. */
int rs_task_find(int pid, uint32_t own_id);
/* It stays closed if there is no such thread. */
void rs_task_open(rs_task_t *task, int pid, int id);
/* As in ps: R if it runs or waits for a CPU, S or D if it sleeps, T or t if it is stopped. 0 if unknown. */
char rs_task_state(const rs_task_t *task);
rs_task_times_t rs_task_times(const rs_task_t *task);
void rs_task_close(rs_task_t *task);

#endif
