/* Takes samples of every thread of another process. The caller says when. */
#ifndef RS_REMOTE_SAMPLER_H
#define RS_REMOTE_SAMPLER_H

#include "remote/totals.h"

typedef struct {
    bool only_on_cpu;
    uint64_t interval_ns;
    size_t most_nodes;
} rs_remote_options_t;

typedef struct {
    rs_remote_options_t options;
    rs_remote_walker_t walker;
    rs_remote_threads_t threads;
    rs_remote_totals_t totals;
    rs_map_t tracks; /* what is kept about each thread, by its address */
    uint32_t numbered, shared_row;
    uint64_t round, started_ns, sampled_ns, unrecorded_ns;
    uint64_t rounds_at_start;
} rs_remote_sampler_t;

/* It must be freed even if this fails. */
bool rs_remote_sampler_init(rs_remote_sampler_t *sampler, const rs_remote_vm_t *vm, rs_remote_options_t options,
                            uint64_t now_ns);
/* Each sample stands for the time since the last call. False once the VM has gone. */
bool rs_remote_sample(rs_remote_sampler_t *sampler, uint64_t now_ns);
/* Writes a map of a profile's tables, with "duration_ns", "details" and "losses" for its process, and starts afresh.
 * After false, which is for want of memory, it can only be freed. */
bool rs_remote_sampler_take(rs_remote_sampler_t *sampler, rs_buffer_t *doc);
void rs_remote_sampler_free(rs_remote_sampler_t *sampler);

#endif
