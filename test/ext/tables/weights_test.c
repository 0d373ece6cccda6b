#include "../check.h"
#include "tables/interval.h"
#include "tables/weights.h"

static void
test_totals_are_exact_and_shares_follow_the_intervals(void)
{
    rs_tree_t tree;
    rs_batch_t batch = {0};

    CHECK(rs_tree_init(&tree, 10));

    uint32_t fine = rs_tree_child(&tree, RS_TREE_TOP, 1), coarse = rs_tree_child(&tree, RS_TREE_TOP, 2);
    for (int i = 0; i < 1000; i++) {
        batch.time_ns += 1001;
        rs_batch_add(&batch, &tree, fine, 100);
        batch.time_ns += 2999;
        rs_batch_add(&batch, &tree, coarse, 300);
    }
    batch.time_ns += 7;
    rs_batch_flush(&batch, &tree);
    CHECK(tree.nodes.items[fine].amount + tree.nodes.items[coarse].amount == 4000007);
    CHECK(tree.nodes.items[fine].amount / 1000 == 1000 || tree.nodes.items[fine].amount / 1000 == 999);
    rs_batch_free(&batch);
    rs_tree_free(&tree);
}

static void
test_the_interval_grows_unless_it_is_given(void)
{
    rs_interval_t adapting = {.cheap_ns = 10000000}, given = {.given_ns = 250000};
    uint64_t before = 0, random = 1, sum = 0;

    CHECK(rs_interval_ns(&adapting) == 100000);
    for (int i = 0; i < 20000; i++) {
        uint64_t next = rs_interval_jitter(rs_interval_ns(&given), &random);

        CHECK(rs_interval_ns(&adapting) >= before && next >= 187500 && next <= 312500);
        before = rs_interval_ns(&adapting);
        sum += next;
        rs_interval_count(&adapting);
        rs_interval_count(&given);
    }
    CHECK(before == 10000000 && sum / 20000 > 249000 && sum / 20000 < 251000);
}

int
main(void)
{
    test_totals_are_exact_and_shares_follow_the_intervals();
    test_the_interval_grows_unless_it_is_given();
    return 0;
}
