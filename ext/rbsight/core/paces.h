/* How fast the processor ran in each step of a recording, by the timings of a fixed piece of work. */
#ifndef RS_PACES_H
#define RS_PACES_H

#include "core/base.h"

#define RS_PACE_STEPS 128
#define RS_FIRST_PACE_STEP_NS 16000000ULL

/* Zeroed, it is empty. The steps double in length whenever the recording outgrows them. */
typedef struct {
    struct {
        uint64_t sum, timings;
    } steps[RS_PACE_STEPS];
    uint32_t count, doublings;
} rs_paces_t;

void rs_paces_add(rs_paces_t *paces, uint64_t at_ns, uint64_t took_ns);
/* How often the work fits into a second in that step, or 0 if it was not timed there. */
uint64_t rs_paces_at(const rs_paces_t *paces, uint32_t step);

static inline uint64_t
rs_paces_step_ns(const rs_paces_t *paces)
{
    return RS_FIRST_PACE_STEP_NS << paces->doublings;
}

#endif
