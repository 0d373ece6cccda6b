/* When a sampler ticks: at times that nothing in the program can fall into step with. */
#ifndef RS_CADENCE_H
#define RS_CADENCE_H

#include "core/base.h"

typedef struct {
    uint64_t interval_ns, random;
} rs_cadence_t;

/* The first tick after the one at `last_ns` that is not before `soonest_ns`. Ticks are skipped, and never moved: on a
 * shared CPU a sampler gets back at points that the program decides, such as its system calls, and a tick at a fixed
 * distance from there would keep finding the same code. */
uint64_t rs_cadence_next(rs_cadence_t *cadence, uint64_t last_ns, uint64_t soonest_ns);

#endif
