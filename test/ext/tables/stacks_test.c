#include "tables/stacks.h"

#include "../check.h"

enum { MOST = 80, KEYS = 4 };

static int64_t parents[MOST], keys[MOST]; /* a key may be -1 */

static void
check_sum_up(size_t count)
{
    int64_t sums[MOST], expected[MOST] = {0};

    memcpy(sums, keys, sizeof(sums));
    rs_stacks_sum_up(parents, count, sums);
    for (size_t i = 0; i < count; i++) {
        for (int64_t at = (int64_t)i; at >= 0; at = parents[at]) expected[at] += keys[i];
    }
    CHECK(memcmp(sums, expected, count * sizeof(*sums)) == 0);
}

static void
check_sum_down(size_t count)
{
    int64_t sums[MOST];

    memcpy(sums, keys, sizeof(sums));
    rs_stacks_sum_down(parents, count, sums);
    for (size_t i = 0; i < count; i++) {
        for (int64_t at = (int64_t)i; at >= 0; at = parents[at]) sums[i] -= keys[at];
        CHECK(sums[i] == 0);
    }
}

static void
check_preorder(size_t count)
{
    int64_t places[MOST], first_child[MOST + 1], next_sibling[MOST], place = 0;

    CHECK(rs_stacks_preorder(parents, count, places));
    rs_stacks_link(parents, count, first_child, next_sibling);
    for (int64_t at = first_child[0]; at >= 0;) {
        int64_t next = first_child[at + 1];

        CHECK(places[at] == place++);
        for (; next < 0 && at >= 0; at = parents[at]) next = next_sibling[at];
        at = next;
    }
    CHECK(place == (int64_t)count);
}

static void
check_inherit_and_outermost(size_t count)
{
    int64_t inherited[MOST], outermost[MOST];

    memcpy(inherited, keys, sizeof(inherited));
    rs_stacks_inherit(parents, count, inherited);
    CHECK(rs_stacks_outermost(parents, keys, count, KEYS, outermost));
    for (size_t i = 0; i < count; i++) {
        int64_t nearest = keys[i];
        bool first = keys[i] >= 0;

        for (int64_t at = parents[i]; at >= 0; at = parents[at]) {
            if (nearest < 0) nearest = keys[at];
            if (keys[at] == keys[i]) first = false;
        }
        CHECK(inherited[i] == nearest && outermost[i] == first);
    }
}

static void
check_link(size_t count)
{
    int64_t first_child[MOST + 1], next_sibling[MOST];

    rs_stacks_link(parents, count, first_child, next_sibling);
    for (int64_t parent = -1; parent < (int64_t)count; parent++) {
        int64_t child = first_child[parent + 1];

        for (size_t i = 0; i < count; i++) {
            if (parents[i] != parent) continue;
            CHECK(child == (int64_t)i);
            child = next_sibling[i];
        }
        CHECK(child == -1);
    }
}

/* Every stack keeps its path of keys, and no path is there twice. */
static void
check_merge(size_t count)
{
    int64_t moved_to[MOST], new_parents[MOST], new_keys[MOST];
    size_t merged = count;

    CHECK(rs_stacks_merge(parents, keys, &merged, moved_to, new_parents, new_keys));
    for (size_t i = 0; i < count; i++) {
        int64_t twin = moved_to[i];

        for (int64_t at = (int64_t)i; at >= 0; at = parents[at]) {
            if (keys[at] < 0) continue;
            CHECK(twin >= 0 && twin < (int64_t)merged && new_keys[twin] == keys[at]);
            twin = new_parents[twin];
        }
        CHECK(twin == -1);
    }
    for (size_t i = 0; i < merged; i++) {
        CHECK(new_parents[i] < (int64_t)i);
        for (size_t j = 0; j < i; j++) CHECK(new_parents[i] != new_parents[j] || new_keys[i] != new_keys[j]);
    }
}

static void
check_pairs(size_t count)
{
    int64_t numbers[MOST], first_rows[MOST], seen = 0;
    size_t distinct = count;

    CHECK(rs_pairs_number(parents, keys, &distinct, numbers, first_rows));
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;

        while (parents[first] != parents[i] || keys[first] != keys[i]) first++;
        CHECK(numbers[i] == (first == i ? seen++ : numbers[first]));
        CHECK(first_rows[numbers[i]] == (int64_t)first);
    }
    CHECK(distinct == (size_t)seen);
}

int
main(void)
{
    for (size_t round = 0; round < 2000; round++) {
        size_t count = round % (MOST + 1), reach = 1 + random_below(MOST); /* a short reach makes deep stacks */

        for (size_t i = 0; i < count; i++) {
            parents[i] = (int64_t)i - 1 - (int64_t)random_below(i < reach ? i + 1 : reach);
            keys[i] = (int64_t)random_below(KEYS + 1) - 1;
        }
        check_sum_up(count);
        check_sum_down(count);
        check_preorder(count);
        check_inherit_and_outermost(count);
        check_link(count);
        check_merge(count);
        check_pairs(count);
    }
    return 0;
}
