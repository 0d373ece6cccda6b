#include "check.h"
#include "core/paces.h"

static void
test_a_step_has_the_mean_of_its_rates(void)
{
    rs_paces_t paces = {0};

    rs_paces_add(&paces, 0, 500);
    rs_paces_add(&paces, RS_FIRST_PACE_STEP_NS - 1, 1000);
    rs_paces_add(&paces, 2 * RS_FIRST_PACE_STEP_NS, 2000);
    rs_paces_add(&paces, 9 * RS_FIRST_PACE_STEP_NS, 0);
    CHECK(paces.count == 3);
    CHECK(rs_paces_at(&paces, 0) == 1500000 && rs_paces_at(&paces, 1) == 0 && rs_paces_at(&paces, 2) == 500000);
}

static void
test_a_long_recording_gets_longer_steps(void)
{
    const uint64_t half_ns = RS_FIRST_PACE_STEP_NS * RS_PACE_STEPS * 4;
    rs_paces_t paces = {0};

    for (uint64_t at_ns = 0; at_ns < 2 * half_ns; at_ns += RS_FIRST_PACE_STEP_NS)
        rs_paces_add(&paces, at_ns, at_ns < half_ns ? 500 : 1000);
    CHECK(paces.count == RS_PACE_STEPS && rs_paces_step_ns(&paces) == 8 * RS_FIRST_PACE_STEP_NS);
    for (uint32_t step = 0; step < RS_PACE_STEPS; step++)
        CHECK(rs_paces_at(&paces, step) == (step < RS_PACE_STEPS / 2 ? 2000000 : 1000000));
    rs_paces_add(&paces, UINT64_MAX, 100);
    CHECK(rs_paces_at(&paces, 0) == 1500000 && rs_paces_at(&paces, paces.count - 1) == 10000000);
}

int
main(void)
{
    test_a_step_has_the_mean_of_its_rates();
    test_a_long_recording_gets_longer_steps();
    return 0;
}
