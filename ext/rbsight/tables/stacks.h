/* Passes over a profile's stacks. `parents[i]` is less than i, or -1 at a root. False means out of memory. */
#ifndef RS_TABLES_STACKS_H
#define RS_TABLES_STACKS_H

#include "util/base.h"

/* Adds to each stack's value those of all the stacks below it. */
void rs_stacks_sum_up(const int64_t *parents, size_t count, int64_t *values);
/* Adds to each stack's value those of its ancestors. */
void rs_stacks_sum_down(const int64_t *parents, size_t count, int64_t *values);
/* Gives each stack whose value is -1 the value of its parent. */
void rs_stacks_inherit(const int64_t *parents, size_t count, int64_t *values);

/* Sets `outermost` to 1 where no ancestor has the same key, else 0: what counts recursion once.
 * Keys are less than `key_count`; a negative key is never outermost. */
bool rs_stacks_outermost(const int64_t *parents, const int64_t *keys, size_t count, size_t key_count,
                         int64_t *outermost);

/* Merges stacks whose paths of keys are equal. A stack with a negative key becomes its parent.
 * `moved_to` gets each old stack's new id, or -1; the new stacks, `*count` of them, fill the other two. */
bool rs_stacks_merge(const int64_t *parents, const int64_t *keys, size_t *count, int64_t *moved_to,
                     int64_t *new_parents, int64_t *new_keys);

/* The deepest stack that both lie under or are, or -1. */
int64_t rs_stacks_common(const int64_t *parents, int64_t one, int64_t other);

/* Each stack's place in a depth-first walk that takes children in order of id. */
bool rs_stacks_preorder(const int64_t *parents, size_t count, int64_t *places);

/* Links each stack to its children in order of id. `first_child` has `count` + 1 entries: entry 0 is for the roots
 * and entry i + 1 for stack i. -1 ends a list. */
void rs_stacks_link(const int64_t *parents, size_t count, int64_t *first_child, int64_t *next_sibling);

/* Numbers the distinct pairs in order of first appearance. `first_rows` gets one row of each, `*count` in all. */
bool rs_pairs_number(const int64_t *left, const int64_t *right, size_t *count, int64_t *numbers, int64_t *first_rows);

#endif
