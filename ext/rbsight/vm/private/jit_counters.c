#include "vm/private/jit_counters.h"

#include "vm/private/frames.h"
#include "vm/private/headers.h"
#include "vm/backend.h"

static const struct {
    const char *module, *reader;
} JITS[] = {{"YJIT", "runtime_stats"}, {"ZJIT", "stats"}};

static const struct {
    const char *theirs, *ours;
    bool is_level;
} COUNTERS[] = {
    {"compile_time_ns", "jit_compile_ns", false},       {"compiled_iseq_count", "jit_compiled_methods", false},
    {"invalidation_count", "jit_invalidations", false}, {"side_exit_count", "jit_side_exits", false},
    {"code_region_size", "jit_code_bytes", true},       {"code_region_bytes", "jit_code_bytes", true},
    {"cold_iseq_entry", "jit_cold_methods", true},      {"compilation_failure", "jit_failures", true},
    {"failed_iseq_count", "jit_failures", true},
};

typedef struct {
    rs_jit_counters_t *counters;
    const char *jit;
} reading_t;

/* With statistics on, YJIT counts exits by instruction and ZJIT by reason. */
static int
add_counter(VALUE key, VALUE value, VALUE data)
{
    rs_jit_counters_t *counters = ((reading_t *)data)->counters;
    rs_jit_counter_t counter = {.value = FIXNUM_P(value) ? FIX2LONG(value) : -1};
    const char *name = SYMBOL_P(key) && counter.value >= 0 ? RSTRING_PTR(rb_sym2str(key)) : "";

    if (!strncmp(name, "exit_", 5) && strcmp(name, "exit_from_branch_stub") != 0 && counter.value)
        (void)snprintf(counter.name, sizeof(counter.name), "jit_%s", name);
    for (size_t i = 0; i < RS_LENGTH(COUNTERS); i++) {
        if (strcmp(name, COUNTERS[i].theirs) != 0) continue;
        (void)snprintf(counter.name, sizeof(counter.name), "%s", COUNTERS[i].ours);
        counter.is_level = COUNTERS[i].is_level;
    }
    if (*counter.name) (void)RS_APPEND(*counters, counter);
    return ST_CONTINUE;
}

static VALUE
own_constant(VALUE scope, const char *name)
{
    return RTEST(scope) && rb_const_defined_at(scope, rb_intern(name)) ? rb_const_get_at(scope, rb_intern(name)) : Qnil;
}

static VALUE
read_counters(VALUE data)
{
    for (size_t i = 0; i < RS_LENGTH(JITS); i++) {
        VALUE jit = own_constant(own_constant(rb_cObject, "RubyVM"), JITS[i].module);

        if (NIL_P(jit) || !RTEST(rb_funcall(jit, rb_intern("enabled?"), 0))) continue;
        ((reading_t *)data)->jit = JITS[i].module;

        VALUE stats = rb_funcall(jit, rb_intern(JITS[i].reader), 0);
        if (RB_TYPE_P(stats, T_HASH)) rb_hash_foreach(stats, add_counter, data);
    }
    return Qnil;
}

const char *
rs_private_read_jit_counters(rs_jit_counters_t *counters)
{
    reading_t reading = {counters, NULL};

    counters->count = 0;
    rs_vm_call_unseen(read_counters, (VALUE)&reading);
    return reading.jit;
}
