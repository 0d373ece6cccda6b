#include "tables/stacks.h"

#include "tables/tree.h"

void
rs_stacks_sum_up(const int64_t *parents, size_t count, int64_t *values)
{
    for (size_t i = count; i--;) {
        if (parents[i] >= 0) values[parents[i]] = (int64_t)((uint64_t)values[parents[i]] + (uint64_t)values[i]);
    }
}

void
rs_stacks_sum_down(const int64_t *parents, size_t count, int64_t *values)
{
    for (size_t i = 0; i < count; i++) {
        if (parents[i] >= 0) values[i] = (int64_t)((uint64_t)values[i] + (uint64_t)values[parents[i]]);
    }
}

void
rs_stacks_inherit(const int64_t *parents, size_t count, int64_t *values)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i] == -1 && parents[i] >= 0) values[i] = values[parents[i]];
    }
}

void
rs_stacks_link(const int64_t *parents, size_t count, int64_t *first_child, int64_t *next_sibling)
{
    for (size_t i = 0; i <= count; i++) first_child[i] = -1;
    for (size_t i = count; i--;) {
        next_sibling[i] = first_child[parents[i] + 1];
        first_child[parents[i] + 1] = (int64_t)i;
    }
}

bool
rs_stacks_preorder(const int64_t *parents, size_t count, int64_t *places)
{
    int64_t *next_place = calloc(count + 1, sizeof(*next_place)); /* for a child of stack i, at i + 1 */

    if (!next_place) return false;
    for (size_t i = 0; i < count; i++) places[i] = 1;
    rs_stacks_sum_up(parents, count, places);
    for (size_t i = 0; i < count; i++) {
        int64_t size = places[i];

        places[i] = next_place[parents[i] + 1];
        next_place[parents[i] + 1] += size;
        next_place[i + 1] = places[i] + 1;
    }
    free(next_place);
    return true;
}

bool
rs_stacks_outermost(const int64_t *parents, const int64_t *keys, size_t count, size_t key_count, int64_t *outermost)
{
    int64_t *first_child = malloc((2 * count + 1) * sizeof(*first_child));
    bool *on_path = calloc(key_count + 1, sizeof(*on_path));
    bool allocated = first_child && on_path;

    if (allocated) {
        int64_t *next_sibling = first_child + count + 1;

        rs_stacks_link(parents, count, first_child, next_sibling);
        for (int64_t at = first_child[0]; at >= 0;) {
            int64_t next = first_child[at + 1];

            outermost[at] = keys[at] >= 0 && !on_path[keys[at]];
            if (outermost[at]) on_path[keys[at]] = true;
            for (; next < 0 && at >= 0; at = parents[at]) {
                if (outermost[at]) on_path[keys[at]] = false;
                next = next_sibling[at];
            }
            at = next;
        }
    }
    free(first_child);
    free(on_path);
    return allocated;
}

bool
rs_stacks_merge(const int64_t *parents, const int64_t *keys, size_t *count, int64_t *moved_to, int64_t *new_parents,
                int64_t *new_keys)
{
    rs_tree_t tree;

    /* With room for all, adding cannot fail. A node's id is its stack's plus one. */
    if (!rs_tree_init(&tree, *count)) return false;
    for (size_t i = 0; i < *count; i++) {
        int64_t parent = parents[i] < 0 ? -1 : moved_to[parents[i]];

        moved_to[i] = keys[i] < 0 ? parent : (int64_t)rs_tree_child(&tree, parent + 1, keys[i]) - 1;
    }
    *count = tree.nodes.count - 1;
    for (size_t i = 0; i < *count; i++) {
        new_parents[i] = (int64_t)tree.nodes.items[i + 1].parent - 1;
        new_keys[i] = tree.nodes.items[i + 1].frame;
    }
    rs_tree_free(&tree);
    return true;
}

bool
rs_pairs_number(const int64_t *left, const int64_t *right, size_t *count, int64_t *numbers, int64_t *first_rows)
{
    size_t slot_count = 16, distinct = 0;

    while (slot_count < *count * 2) slot_count *= 2;

    uint32_t *slots = calloc(slot_count, sizeof(*slots)); /* number + 1 */
    if (!slots) return false;
    for (size_t i = 0; i < *count; i++) {
        size_t at = rs_hash((uint64_t)left[i] << 24 ^ (uint64_t)right[i]) & (slot_count - 1);

        for (; slots[at]; at = (at + 1) & (slot_count - 1)) {
            int64_t row = first_rows[slots[at] - 1];
            if (left[row] == left[i] && right[row] == right[i]) break;
        }
        if (!slots[at]) {
            first_rows[distinct] = (int64_t)i;
            slots[at] = (uint32_t)++distinct;
        }
        numbers[i] = slots[at] - 1;
    }
    free(slots);
    *count = distinct;
    return true;
}

int64_t
rs_stacks_common(const int64_t *parents, int64_t one, int64_t other)
{
    while (one != other) {
        if (one > other) {
            one = parents[one];
        } else {
            other = parents[other];
        }
    }
    return one;
}
