/* A thread of our own that drives a sampler, so that samples keep time whatever our Ruby code is doing. */
#ifndef RS_REMOTE_TIMER_H
#define RS_REMOTE_TIMER_H

#include <pthread.h>
#include <stdatomic.h>

#include "remote/sampler.h"

/* Zeroed is stopped. */
typedef struct {
    rs_remote_sampler_t *sampler;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool is_stopping;
    atomic_bool has_ended; /* by itself, as the VM has gone */
} rs_remote_timer_t;

/* Returns 0 or an errno. */
int rs_remote_timer_start(rs_remote_timer_t *timer, rs_remote_sampler_t *sampler);
/* The sampler is the caller's again afterwards. */
void rs_remote_timer_stop(rs_remote_timer_t *timer);

#endif
