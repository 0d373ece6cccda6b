#include "core/paces.h"

static void
double_steps(rs_paces_t *paces)
{
    for (size_t i = 0; i < RS_PACE_STEPS / 2; i++) {
        paces->steps[i].sum = paces->steps[2 * i].sum + paces->steps[2 * i + 1].sum;
        paces->steps[i].timings = paces->steps[2 * i].timings + paces->steps[2 * i + 1].timings;
    }
    memset(paces->steps + RS_PACE_STEPS / 2, 0, sizeof(paces->steps) / 2);
    paces->count = (paces->count + 1) / 2;
    paces->doublings++;
}

/* Rates are averaged and not times, so a timing that was interrupted, however long, weighs no more than any other. */
void
rs_paces_add(rs_paces_t *paces, uint64_t at_ns, uint64_t took_ns)
{
    if (!took_ns) return;
    while (at_ns / rs_paces_step_ns(paces) >= RS_PACE_STEPS) double_steps(paces);

    uint32_t step = (uint32_t)(at_ns / rs_paces_step_ns(paces));
    paces->steps[step].sum += 1000000000 / took_ns;
    paces->steps[step].timings++;
    if (step >= paces->count) paces->count = step + 1;
}

uint64_t
rs_paces_at(const rs_paces_t *paces, uint32_t step)
{
    return paces->steps[step].timings ? paces->steps[step].sum / paces->steps[step].timings : 0;
}
