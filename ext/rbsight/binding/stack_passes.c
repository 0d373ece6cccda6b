/* The passes of tables/stacks.h, as methods of the column that holds each stack's parent. */
#include "binding/binding.h"
#include "tables/stacks.h"

static VALUE
parents_first_p(VALUE self)
{
    const rs_column_t *parents = rs_column_of(self);

    for (size_t i = 0; i < parents->count; i++) {
        if (parents->values[i] < -1 || parents->values[i] >= (int64_t)i) return Qfalse;
    }
    return parents->count < INT32_MAX ? Qtrue : Qfalse;
}

static const rs_column_t *
parents_of(VALUE self)
{
    if (!RTEST(parents_first_p(self))) rb_raise(rb_eArgError, "a stack comes before its parent");
    return rs_column_of(self);
}

static const int64_t *
keys_beside(VALUE keys, size_t count, int64_t limit)
{
    rs_column_beside(keys, count);
    return rs_column_within(keys, -1, limit);
}

static VALUE
apply(VALUE self, VALUE input, void (*pass)(const int64_t *, size_t, int64_t *))
{
    const rs_column_t *parents = parents_of(self);
    int64_t *values;
    VALUE result = rs_column_new(parents->count, &values);

    memcpy(values, rs_column_beside(input, parents->count), parents->count * sizeof(*values));
    pass(parents->values, parents->count, values);
    return result;
}

static VALUE
sum_up(VALUE self, VALUE values)
{
    return apply(self, values, rs_stacks_sum_up);
}

static VALUE
sum_down(VALUE self, VALUE values)
{
    return apply(self, values, rs_stacks_sum_down);
}

static VALUE
inherit(VALUE self, VALUE values)
{
    return apply(self, values, rs_stacks_inherit);
}

static VALUE
outermost(VALUE self, VALUE keys, VALUE key_count)
{
    const rs_column_t *parents = parents_of(self);
    const int64_t *key_values = keys_beside(keys, parents->count, NUM2LL(key_count));
    int64_t *flags;
    VALUE result = rs_column_new(parents->count, &flags);

    if (!rs_stacks_outermost(parents->values, key_values, parents->count, NUM2SIZET(key_count), flags)) rb_memerror();
    return result;
}

static VALUE
preorder(VALUE self)
{
    const rs_column_t *parents = parents_of(self);
    int64_t *places;
    VALUE result = rs_column_new(parents->count, &places);

    if (!rs_stacks_preorder(parents->values, parents->count, places)) rb_memerror();
    return result;
}

static VALUE
common_stacks(VALUE self, VALUE ones, VALUE others)
{
    const rs_column_t *parents = parents_of(self);
    size_t count = rs_column_of(ones)->count;
    const int64_t *one = keys_beside(ones, count, (int64_t)parents->count);
    const int64_t *other = keys_beside(others, count, (int64_t)parents->count);
    int64_t *common;
    VALUE result = rs_column_new(count, &common);

    for (size_t i = 0; i < count; i++) common[i] = rs_stacks_common(parents->values, one[i], other[i]);
    return result;
}

/* [where each stack went, the new parents, the new keys] */
static VALUE
merge_stacks(VALUE self, VALUE keys)
{
    const rs_column_t *parents = parents_of(self);
    size_t count = parents->count;
    const int64_t *key_values = keys_beside(keys, count, INT32_MAX);
    int64_t *moved_to, *new_parents, *new_keys;
    VALUE moves = rs_column_new(count, &moved_to), merged = rs_column_new(count, &new_parents);
    VALUE merged_keys = rs_column_new(count, &new_keys);

    if (!rs_stacks_merge(parents->values, key_values, &count, moved_to, new_parents, new_keys)) rb_memerror();
    rs_column_of(merged)->count = rs_column_of(merged_keys)->count = count;
    return rb_ary_new_from_args(3, moves, merged, merged_keys);
}

/* [first children, next siblings] */
static VALUE
links(VALUE self)
{
    const rs_column_t *parents = parents_of(self);
    int64_t *first_child, *next_sibling;
    VALUE firsts = rs_column_new(parents->count + 1, &first_child),
          nexts = rs_column_new(parents->count, &next_sibling);

    rs_stacks_link(parents->values, parents->count, first_child, next_sibling);
    return rb_assoc_new(firsts, nexts);
}

/* [the number of each row's pair, a row for each number] */
static VALUE
number_pairs(VALUE self, VALUE other)
{
    size_t count = rs_column_of(self)->count;
    const int64_t *right = rs_column_beside(other, count);
    int64_t *numbers, *first_rows;
    VALUE numbered = rs_column_new(count, &numbers), firsts = rs_column_new(count, &first_rows);

    if (count >= INT32_MAX || !rs_pairs_number(rs_column_of(self)->values, right, &count, numbers, first_rows)) {
        rb_memerror();
    }
    rs_column_of(firsts)->count = count;
    return rb_assoc_new(numbered, firsts);
}

void
rs_define_stack_passes(VALUE column_class)
{
    rb_define_method(column_class, "parents_first?", parents_first_p, 0);
    rb_define_method(column_class, "sum_up", sum_up, 1);
    rb_define_method(column_class, "sum_down", sum_down, 1);
    rb_define_method(column_class, "inherit", inherit, 1);
    rb_define_method(column_class, "outermost", outermost, 2);
    rb_define_method(column_class, "merge_stacks", merge_stacks, 1);
    rb_define_method(column_class, "common_stacks", common_stacks, 2);
    rb_define_method(column_class, "preorder", preorder, 0);
    rb_define_method(column_class, "links", links, 0);
    rb_define_method(column_class, "number_pairs", number_pairs, 1);
}
