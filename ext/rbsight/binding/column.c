/* Native::Column: a frozen run of integers, with the whole-column operations that analyses are made of. */
#include "binding/binding.h"
#include "binding/writers.h"

static VALUE column_class;

static void
free_column(void *data)
{
    ruby_xfree(((rs_column_t *)data)->values);
    ruby_xfree(data);
}

static size_t
column_size(const void *data)
{
    return sizeof(rs_column_t) + ((const rs_column_t *)data)->count * sizeof(int64_t);
}

static const rb_data_type_t COLUMN_TYPE = {
    .wrap_struct_name = "rbsight/column",
    .function = {.dfree = free_column, .dsize = column_size},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED,
};

VALUE
rs_column_new(size_t count, int64_t **values)
{
    rs_column_t *column;
    VALUE object = TypedData_Make_Struct(column_class, rs_column_t, &COLUMN_TYPE, column);

    *values = column->values = ruby_xcalloc(count + 1, sizeof(int64_t));
    column->count = count;
    return rb_obj_freeze(object);
}

bool
rs_is_column(VALUE object)
{
    return rb_typeddata_is_kind_of(object, &COLUMN_TYPE);
}

rs_column_t *
rs_column_of(VALUE object)
{
    return rb_check_typeddata(object, &COLUMN_TYPE);
}

const int64_t *
rs_column_beside(VALUE object, size_t count)
{
    const rs_column_t *column = rs_column_of(object);

    if (column->count != count) rb_raise(rb_eArgError, "columns differ in size");
    return column->values;
}

const int64_t *
rs_column_within(VALUE object, int64_t lowest, int64_t limit)
{
    const rs_column_t *column = rs_column_of(object);
    bool outside = false;

    for (size_t i = 0; i < column->count; i++) outside |= column->values[i] < lowest || column->values[i] >= limit;
    if (outside) rb_raise(rb_eIndexError, "a column refers to a row that does not exist");
    return column->values;
}

static VALUE
column_from(VALUE klass, VALUE array)
{
    int64_t *values;

    Check_Type(array, T_ARRAY);

    long count = RARRAY_LEN(array);
    VALUE result = rs_column_new((size_t)count, &values);
    for (long i = 0; i < count; i++) values[i] = NUM2LL(rb_ary_entry(array, i));
    return result;
}

/* 0, 1, ... count - 1 */
static VALUE
column_ids(VALUE klass, VALUE count)
{
    int64_t *values;
    VALUE result = rs_column_new(NUM2SIZET(count), &values);

    for (size_t i = 0; i < rs_column_of(result)->count; i++) values[i] = (int64_t)i;
    return result;
}

static VALUE
column_join(VALUE klass, VALUE parts)
{
    size_t count = 0;
    int64_t *values;

    Check_Type(parts, T_ARRAY);
    for (long i = 0; i < RARRAY_LEN(parts); i++) count += rs_column_of(RARRAY_AREF(parts, i))->count;

    VALUE result = rs_column_new(count, &values);
    for (long i = 0; i < RARRAY_LEN(parts); i++) {
        const rs_column_t *part = rs_column_of(RARRAY_AREF(parts, i));
        memcpy(values, part->values, part->count * sizeof(*values));
        values += part->count;
    }
    return result;
}

static VALUE
size(VALUE self)
{
    return SIZET2NUM(rs_column_of(self)->count);
}

static VALUE
at(VALUE self, VALUE index)
{
    const rs_column_t *column = rs_column_of(self);
    long row = NUM2LONG(index);

    if (row < 0 || (size_t)row >= column->count) rb_raise(rb_eIndexError, "no row %ld", row);
    return LL2NUM(column->values[row]);
}

static VALUE
to_a(VALUE self)
{
    const rs_column_t *column = rs_column_of(self);
    VALUE array = rb_ary_new_capa((long)column->count);

    for (size_t i = 0; i < column->count; i++) rb_ary_push(array, LL2NUM(column->values[i]));
    return array;
}

static VALUE
sum(VALUE self)
{
    const rs_column_t *column = rs_column_of(self);
    uint64_t total = 0;

    for (size_t i = 0; i < column->count; i++) total += (uint64_t)column->values[i];
    return LL2NUM((int64_t)total);
}

static VALUE
within_p(VALUE self, VALUE lowest, VALUE limit)
{
    const rs_column_t *column = rs_column_of(self);
    int64_t from = NUM2LL(lowest), to = NUM2LL(limit);

    for (size_t i = 0; i < column->count; i++) {
        if (column->values[i] < from || column->values[i] >= to) return Qfalse;
    }
    return Qtrue;
}

/* The values at `rows`, and -1 where a row is -1. */
static VALUE
take(VALUE self, VALUE rows)
{
    const rs_column_t *column = rs_column_of(self);
    const int64_t *wanted = rs_column_within(rows, -1, (int64_t)column->count);
    size_t count = rs_column_of(rows)->count;
    int64_t *values;
    VALUE result = rs_column_new(count, &values);

    for (size_t i = 0; i < count; i++) values[i] = wanted[i] < 0 ? -1 : column->values[wanted[i]];
    return result;
}

/* For each of `count` groups, the sum of the values whose key it is. Key -1 is in no group. */
static VALUE
sum_by(VALUE self, VALUE keys, VALUE count)
{
    const rs_column_t *column = rs_column_of(self);
    const int64_t *groups = rs_column_beside(keys, column->count);
    int64_t *sums;
    VALUE result = rs_column_new(NUM2SIZET(count), &sums);

    rs_column_within(keys, -1, NUM2LL(count));
    for (size_t i = 0; i < column->count; i++) {
        if (groups[i] >= 0) sums[groups[i]] = (int64_t)((uint64_t)sums[groups[i]] + (uint64_t)column->values[i]);
    }
    return result;
}

static VALUE
rows_at_least(VALUE self, VALUE lowest)
{
    const rs_column_t *column = rs_column_of(self);
    int64_t from = NUM2LL(lowest), *rows;
    size_t count = 0;

    for (size_t i = 0; i < column->count; i++) count += column->values[i] >= from;

    VALUE result = rs_column_new(count, &rows);
    for (size_t i = 0; i < column->count; i++) {
        if (column->values[i] >= from) *rows++ = (int64_t)i;
    }
    return result;
}

/* Each value plus all those before it. */
static VALUE
running_sums(VALUE self)
{
    const rs_column_t *column = rs_column_of(self);
    uint64_t total = 0;
    int64_t *sums;
    VALUE result = rs_column_new(column->count, &sums);

    for (size_t i = 0; i < column->count; i++) sums[i] = (int64_t)(total += (uint64_t)column->values[i]);
    return result;
}

static int
compare_pairs(const void *left, const void *right)
{
    const int64_t *a = left, *b = right;
    int at = a[0] == b[0];

    return (a[at] > b[at]) - (a[at] < b[at]);
}

/* The rows from that of the least value to that of the greatest. Equal ones keep their order. */
static VALUE
order(VALUE self)
{
    const rs_column_t *column = rs_column_of(self);
    int64_t *pairs;
    VALUE result = rs_column_new(2 * column->count, &pairs);

    for (size_t i = 0; i < column->count; i++) {
        pairs[2 * i] = column->values[i];
        pairs[2 * i + 1] = (int64_t)i;
    }
    qsort(pairs, column->count, 2 * sizeof(*pairs), compare_pairs);
    for (size_t i = 0; i < column->count; i++) pairs[i] = pairs[2 * i + 1];
    rs_column_of(result)->count = column->count;
    return result;
}

/* `flags.choose(yes, no)`: for each row, `yes` where the flag is not 0. Each is a column or an Integer. */
static VALUE
choose(VALUE self, VALUE yes, VALUE no)
{
    const rs_column_t *flags = rs_column_of(self);
    const int64_t *columns[] = {rs_is_column(no) ? rs_column_beside(no, flags->count) : NULL,
                                rs_is_column(yes) ? rs_column_beside(yes, flags->count) : NULL};
    int64_t constants[] = {columns[0] ? 0 : NUM2LL(no), columns[1] ? 0 : NUM2LL(yes)}, *values;
    VALUE result = rs_column_new(flags->count, &values);

    for (size_t i = 0; i < flags->count; i++) {
        int side = flags->values[i] != 0;
        values[i] = columns[side] ? columns[side][i] : constants[side];
    }
    return result;
}

/* Each value times `part` / `whole`, rounded down, for parts from 0 to their whole. The product cannot overflow. */
static VALUE
share(VALUE self, VALUE part, VALUE whole)
{
    const rs_column_t *column = rs_column_of(self);
    const int64_t *parts = rs_column_beside(part, column->count), *wholes = rs_column_beside(whole, column->count);
    int64_t *values;
    VALUE result = rs_column_new(column->count, &values);

    for (size_t i = 0; i < column->count; i++) {
        if (parts[i] >= wholes[i]) {
            values[i] = column->values[i];
        } else if (parts[i] > 0) {
            values[i] = (int64_t)((long double)column->values[i] * parts[i] / wholes[i]);
        }
    }
    return result;
}

/* `other` is a column of the same size or an Integer. Unsigned, so that a damaged file cannot overflow. */
#define DEFINE_ELEMENTWISE(name, expression)                                                                           \
    static VALUE name(VALUE self, VALUE other)                                                                         \
    {                                                                                                                  \
        const rs_column_t *column = rs_column_of(self);                                                                \
        const int64_t *others = rs_is_column(other) ? rs_column_beside(other, column->count) : NULL;                   \
        int64_t constant = others ? 0 : NUM2LL(other), *values;                                                        \
        VALUE result = rs_column_new(column->count, &values);                                                          \
        for (size_t i = 0; i < column->count; i++) {                                                                   \
            uint64_t left = (uint64_t)column->values[i], right = (uint64_t)(others ? others[i] : constant);            \
            values[i] = (int64_t)(expression);                                                                         \
        }                                                                                                              \
        return result;                                                                                                 \
    }

DEFINE_ELEMENTWISE(plus, left + right)
DEFINE_ELEMENTWISE(minus, left - right)
DEFINE_ELEMENTWISE(times, left *right)
/* Rounded down, and 0 where there is nothing to divide by. Not for negative values. */
DEFINE_ELEMENTWISE(divided, right ? left / right : 0)
/* 1 or 0. */
DEFINE_ELEMENTWISE(at_least, (int64_t)left >= (int64_t)right)
/* Adds to every id but -1. */
DEFINE_ELEMENTWISE(shift_ids, (int64_t)left < 0 ? left : left + right)

void
rs_define_column(void)
{
    rb_gc_register_address(&column_class);
    column_class = rb_define_class_under(rs_native_module, "Column", rb_cObject);
    rb_undef_alloc_func(column_class);
    rb_define_singleton_method(column_class, "from", column_from, 1);
    rb_define_singleton_method(column_class, "ids", column_ids, 1);
    rb_define_singleton_method(column_class, "join", column_join, 1);
    rb_define_method(column_class, "size", size, 0);
    rb_define_method(column_class, "[]", at, 1);
    rb_define_method(column_class, "to_a", to_a, 0);
    rb_define_method(column_class, "sum", sum, 0);
    rb_define_method(column_class, "within?", within_p, 2);
    rb_define_method(column_class, "take", take, 1);
    rb_define_method(column_class, "sum_by", sum_by, 2);
    rb_define_method(column_class, "rows_at_least", rows_at_least, 1);
    rb_define_method(column_class, "+", plus, 1);
    rb_define_method(column_class, "-", minus, 1);
    rb_define_method(column_class, "*", times, 1);
    rb_define_method(column_class, "/", divided, 1);
    rb_define_method(column_class, "share", share, 2);
    rb_define_method(column_class, "shift_ids", shift_ids, 1);
    rb_define_method(column_class, "at_least", at_least, 1);
    rb_define_method(column_class, "choose", choose, 2);
    rb_define_method(column_class, "running_sums", running_sums, 0);
    rb_define_method(column_class, "order", order, 0);
    rs_define_stack_passes(column_class);
    rs_define_writers();
}
