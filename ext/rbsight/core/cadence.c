#include "core/cadence.h"

/* Within a fifth of the interval either way. */
static uint64_t
gap(rs_cadence_t *cadence)
{
    cadence->random = cadence->random * 6364136223846793005ULL + 1442695040888963407ULL;
    return cadence->interval_ns * 4 / 5 + (cadence->random >> 24) % (cadence->interval_ns * 2 / 5 + 1);
}

uint64_t
rs_cadence_next(rs_cadence_t *cadence, uint64_t last_ns, uint64_t soonest_ns)
{
    /* So many gaps leave no trace of where they started. */
    const uint64_t longest_ns = 64 * cadence->interval_ns;
    uint64_t due_ns = last_ns + longest_ns < soonest_ns ? soonest_ns - longest_ns : last_ns;

    do {
        due_ns += gap(cadence);
    } while (due_ns < soonest_ns);
    return due_ns;
}
