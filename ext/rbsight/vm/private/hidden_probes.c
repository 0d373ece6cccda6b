/* The methods through which a program reads bytecode see it without probes. Bootsnap saves what they give. */
#include "vm/backend.h"
#include "vm/intercept.h"
#include "vm/private/bytecode.h"
#include "vm/private/code_census.h"

typedef struct {
    const rs_intercept_t *intercept;
    int argc;
    VALUE *argv, self;
    rs_iseqs_t iseqs;
    size_t hidden; /* the first so many of those */
    rb_atomic_t interrupt_mask;
    bool gc_was_disabled;
} reading_t;

static VALUE
call_original(const reading_t *reading)
{
    void (*original)(void) = (void (*)(void))reading->intercept->original;

    if (!reading->intercept->fixed) return reading->intercept->original(reading->argc, reading->argv, reading->self);
    if (!reading->argc) return ((VALUE(*)(VALUE))original)(reading->self);
    return ((VALUE(*)(VALUE, VALUE))original)(reading->self, *reading->argv);
}

static VALUE
hide_and_read(VALUE data)
{
    reading_t *reading = (reading_t *)data;

    for (; reading->hidden < reading->iseqs.count; reading->hidden++)
        rs_bytecode_hide_probe(reading->iseqs.items[reading->hidden]);
    return call_original(reading);
}

static VALUE
show_again(VALUE data)
{
    reading_t *reading = (reading_t *)data;

    while (reading->hidden) rs_bytecode_show_probe(reading->iseqs.items[--reading->hidden]);
    RS_RELEASE(reading->iseqs);
    ((rb_execution_context_t *)rs_private_current_fiber())->interrupt_mask = reading->interrupt_mask;
    if (!reading->gc_was_disabled) rb_gc_enable();
    return Qnil;
}

/* No other thread may run the code meanwhile, and no compaction may move it. */
static VALUE
read_without_probes(VALUE code, reading_t reading)
{
    rb_execution_context_t *ec = (rb_execution_context_t *)rs_private_current_fiber();
    size_t probed = 0;

    if (NIL_P(code)) return call_original(&reading);
    reading.gc_was_disabled = RTEST(rb_gc_disable());
    rs_code_list_within((rb_iseq_t *)rb_iseqw_to_iseq(code), &reading.iseqs);
    for (size_t i = 0; i < reading.iseqs.count; i++) {
        rb_iseq_t *iseq = reading.iseqs.items[i];

        if (rs_bytecode_takes_probe(iseq) && rs_bytecode_probe_size(iseq)) reading.iseqs.items[probed++] = iseq;
    }
    reading.iseqs.count = probed;
    if (!probed) {
        RS_RELEASE(reading.iseqs);
        if (!reading.gc_was_disabled) rb_gc_enable();
        return call_original(&reading);
    }
    reading.interrupt_mask = ec->interrupt_mask;
    ec->interrupt_mask |=
        TIMER_INTERRUPT_MASK | PENDING_INTERRUPT_MASK | POSTPONED_JOB_INTERRUPT_MASK | TRAP_INTERRUPT_MASK;
    return rb_ensure(hide_and_read, (VALUE)&reading, show_again, (VALUE)&reading);
}

static rs_intercept_t to_binary_intercept, to_a_intercept, disasm_intercept, disasm_of_intercept;

static VALUE
to_binary(int argc, VALUE *argv, VALUE self)
{
    return read_without_probes(
        self, (reading_t){.intercept = &to_binary_intercept, .argc = argc, .argv = argv, .self = self});
}

static VALUE
to_a(VALUE self)
{
    return read_without_probes(self, (reading_t){.intercept = &to_a_intercept, .self = self});
}

static VALUE
disasm(VALUE self)
{
    return read_without_probes(self, (reading_t){.intercept = &disasm_intercept, .self = self});
}

static VALUE
disasm_of(VALUE self, VALUE method)
{
    return read_without_probes(
        rb_funcall(self, rb_intern("of"), 1, method),
        (reading_t){.intercept = &disasm_of_intercept, .argc = 1, .argv = &method, .self = self});
}

static void
intercept(VALUE owner, const char *name, rs_intercept_t *how, void (*replacement)(void), int argument_count)
{
    how->replacement = (rs_variadic_t)replacement;
    how->fixed = argument_count >= 0;
    how->argument_count = argument_count;
    rs_vm_intercept(owner, name, how);
}

void
rs_bytecode_hide_from_program(void)
{
    static const char *const DISASM_NAMES[] = {"disasm", "disassemble"};
    VALUE owner = rb_path2class("RubyVM::InstructionSequence");

    intercept(owner, "to_binary", &to_binary_intercept, (void (*)(void))to_binary, -1);
    intercept(owner, "to_a", &to_a_intercept, (void (*)(void))to_a, 0);
    for (size_t i = 0; i < RS_LENGTH(DISASM_NAMES); i++) {
        intercept(owner, DISASM_NAMES[i], &disasm_intercept, (void (*)(void))disasm, 0);
        intercept(rb_singleton_class(owner), DISASM_NAMES[i], &disasm_of_intercept, (void (*)(void))disasm_of, 1);
    }
}
