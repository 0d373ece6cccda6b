#include "vm/private/probes.h"

#include <dlfcn.h>

#include "vm/backend.h"
#include "vm/hooks.h"
#include "vm/intercept.h"
#include "vm/modules.h"
#include "vm/private/bytecode.h"
#include "vm/private/code_census.h"

static struct {
    VALUE helper;
    char reason[120];
    bool is_checked, is_adding;
    /* What was running at the start. It stays alive, so that it is never taken for new code. */
    rs_iseqs_t skipped;
    rs_address_set_t is_skipped;
    rs_iseqs_t new_code; /* while it gets its probes, when a compaction must not move it */
} probes;

static bool
has_machine_code(const rb_iseq_t *iseq)
{
    const struct rb_iseq_constant_body *body = iseq->body;
    bool has_some = false;

#if RS_RUBY_SERIES == 301
    has_some |= body->yjit_blocks != NULL;
#elif USE_YJIT
    has_some |= body->yjit_payload != NULL;
#endif
#if RS_RUBY_SERIES >= 400 && USE_ZJIT
    has_some |= body->zjit_payload != NULL;
#endif
    return has_some && body;
}

/* Lets the JIT begin afresh with code whose machine code has been discarded. */
static void
reset_jit(rb_iseq_t *iseq, bool is_running)
{
#if (RS_RUBY_SERIES == 301 && USE_MJIT) || (RS_RUBY_SERIES == 302 && USE_YJIT)
    if (!iseq->body->jit_func) iseq->body->total_calls = 0; /* YJIT compiles at exactly the threshold */
#endif
#if RS_RUBY_SERIES >= 400 && USE_ZJIT
    /* ZJIT keeps a table of the code's size, and compiles a method only so many times. */
    static void (*forget)(const rb_iseq_t *);

    if (is_running || !iseq->body->zjit_payload) return;
    if (!forget) forget = (void (*)(const rb_iseq_t *))dlsym(RTLD_DEFAULT, "rb_zjit_iseq_free");
    if (forget) forget(iseq);
    if (!forget) rb_gc_register_mark_object((VALUE)iseq);
    iseq->body->zjit_payload = NULL;
#endif
}

static bool
is_running(const rs_code_census_t *census, const rb_iseq_t *iseq)
{
    return rs_address_set_has(&census->running, (uintptr_t)iseq);
}

static bool
needs_probe(const rs_code_census_t *census, const rb_iseq_t *iseq)
{
    return !is_running(census, iseq) && rs_bytecode_takes_probe(iseq) && !rs_bytecode_probe_size(iseq);
}

static bool
needs_turning_on(const rs_code_census_t *census, const rb_iseq_t *iseq)
{
    return rs_address_set_has(&census->methods, (uintptr_t)iseq) && rs_bytecode_takes_probe(iseq) &&
           rs_bytecode_probe_size(iseq) && !rs_bytecode_probe_is_on(iseq);
}

static bool
needs_either(const rs_code_census_t *census, const rb_iseq_t *iseq)
{
    return needs_probe(census, iseq) || needs_turning_on(census, iseq);
}

static void
add_or_turn_on(const rs_code_census_t *census, rb_iseq_t *iseq)
{
    if (needs_probe(census, iseq)) rs_bytecode_add_probe(iseq);
    if (needs_turning_on(census, iseq)) rs_bytecode_turn_on(iseq);
}

static bool
needs_removal(const rs_code_census_t *census, const rb_iseq_t *iseq)
{
    return !is_running(census, iseq) && rs_bytecode_takes_probe(iseq) && rs_bytecode_probe_size(iseq);
}

static void
remove_probe(const rs_code_census_t *census, rb_iseq_t *iseq)
{
    rs_bytecode_remove_probe(iseq);
}

typedef struct {
    bool (*needs)(const rs_code_census_t *, const rb_iseq_t *);
    void (*change)(const rs_code_census_t *, rb_iseq_t *);
    rs_code_census_t census;
    bool is_done;
} change_t;

#define EACH_ISEQ(list, iseq)                                                                                          \
    for (rb_iseq_t * *(iseq) = (list).items; (iseq) && (iseq) < (list).items + (list).count; (iseq)++)

static VALUE
change_unseen(VALUE data)
{
    change_t *change = (change_t *)data;
    rs_code_census_t *census = &change->census;
    bool is_compiled = false;

    rs_code_census_take(census);
    if (census->failed) return Qnil;
    EACH_ISEQ (census->iseqs, iseq) is_compiled |= has_machine_code(*iseq) && change->needs(census, *iseq);
    if (is_compiled) rb_funcall(probes.helper, rb_intern("discard_machine_code"), 0);
    EACH_ISEQ (census->iseqs, iseq) {
        if (is_compiled || RS_RUBY_SERIES == 301) reset_jit(*iseq, is_running(census, *iseq));
        if (change->needs(census, *iseq)) change->change(census, *iseq);
    }
    change->is_done = true;
    return Qnil;
}

/* No interrupt lands meanwhile, so no other thread runs. The caller frees the census. */
static void
change_all(change_t *change)
{
    bool was_disabled = RTEST(rb_gc_disable());

    rs_vm_call_unseen(change_unseen, (VALUE)change);
    rs_code_census_update_backtraces(&change->census);
    if (!was_disabled) rb_gc_enable();
}

static bool
is_main_ractor(void)
{
    const rb_thread_t *thread = rs_vm_thread_struct(rb_thread_current());

    return thread->ractor == thread->vm->ractor.main_ractor;
}

static void
mark_all(const rs_iseqs_t *iseqs)
{
    for (size_t i = 0; i < iseqs->count; i++) rb_gc_mark((VALUE)iseqs->items[i]);
}

void
rs_probes_mark(void)
{
    mark_all(&probes.skipped);
    mark_all(&probes.new_code);
}

/* Before it first runs. */
static void
add_to_new_code(rb_iseq_t *root)
{
    if (!probes.is_adding || !is_main_ractor()) return;
    probes.new_code.count = 0;
    rs_code_list_within(root, &probes.new_code);
    EACH_ISEQ (probes.new_code, iseq) {
        if (rs_bytecode_takes_probe(*iseq) && !rs_bytecode_probe_size(*iseq) && !has_machine_code(*iseq) &&
            !rs_address_set_has(&probes.is_skipped, (uintptr_t)*iseq)) {
            rs_bytecode_add_probe(*iseq);
        }
    }
    probes.new_code.count = 0;
}

static void
on_compiled(VALUE unused, rb_trace_arg_t *event)
{
    VALUE code = RB_TYPE_P(event->data, T_ARRAY) ? rb_ary_entry(event->data, 1) : event->data;

    if (rs_vm_is_imemo(code, imemo_iseq)) add_to_new_code((rb_iseq_t *)code);
}

static rs_intercept_t eval_intercept;

static VALUE
eval(VALUE self)
{
    add_to_new_code((rb_iseq_t *)rb_iseqw_to_iseq(self));
    return ((VALUE(*)(VALUE))(void (*)(void))eval_intercept.original)(self);
}

/* The block or the Proc that the running define_method was given. */
static const rb_iseq_t *
body_given(int argc, const VALUE *argv)
{
    const rb_execution_context_t *ec = rs_private_current_fiber();
    VALUE body = argc > 1 ? argv[1] : VM_ENV_BLOCK_HANDLER(ec->cfp->ep);

    if (argc < 2 && VM_BH_ISEQ_BLOCK_P(body)) return VM_BH_TO_ISEQ_BLOCK(body)->code.iseq;
    if (argc < 2 && VM_BH_IFUNC_P(body)) return NULL;
    return RTEST(rb_obj_is_proc(body)) ? vm_proc_iseq(body) : NULL;
}

static VALUE
define_method(const rs_intercept_t *intercept, int argc, VALUE *argv, VALUE self)
{
    rb_iseq_t *iseq = probes.is_adding ? (rb_iseq_t *)body_given(argc, argv) : NULL;

    if (iseq && rs_bytecode_probe_size(iseq) && !rs_bytecode_probe_is_on(iseq) && !has_machine_code(iseq) &&
        !rs_private_other_ractors_run()) {
        rs_bytecode_turn_on(iseq);
    }
    return intercept->original(argc, argv, self);
}

#define DEFINER(name)                                                                                                  \
    static VALUE name(int argc, VALUE *argv, VALUE self);                                                              \
    static rs_intercept_t name##_intercept = {.replacement = (name)};                                                  \
    static VALUE name(int argc, VALUE *argv, VALUE self)                                                               \
    {                                                                                                                  \
        return define_method(&name##_intercept, argc, argv, self);                                                     \
    }

DEFINER(define_in_module)
DEFINER(define_in_singleton)
DEFINER(define_in_main)

static void
intercept_new_code(void)
{
    eval_intercept.replacement = (rs_variadic_t)(void (*)(void))eval;
    eval_intercept.fixed = true;
    rs_vm_intercept(rb_path2class("RubyVM::InstructionSequence"), "eval", &eval_intercept);
    rs_vm_intercept(rb_cModule, "define_method", &define_in_module_intercept);
    rs_vm_intercept(rb_mKernel, "define_singleton_method", &define_in_singleton_intercept);
    rs_vm_intercept(rb_singleton_class(rs_vm_main_object()), "define_method", &define_in_main_intercept);
}

bool
rs_probes_add(rs_on_call_t on_call)
{
    change_t change = {.needs = needs_either, .change = add_or_turn_on};

    intercept_new_code();
    rs_bytecode_hide_from_program();
    rs_bytecode_set_function((rs_probe_function_t)(void (*)(void))on_call);
    rs_vm_add_hook(on_compiled, RUBY_EVENT_SCRIPT_COMPILED);
    change_all(&change);
    EACH_ISEQ (change.census.iseqs, iseq) {
        if (!is_running(&change.census, *iseq)) continue;
        rs_address_set_add(&probes.is_skipped, (uintptr_t)*iseq);
        change.is_done &= RS_APPEND(probes.skipped, *iseq) && !probes.is_skipped.failed;
    }
    rs_code_census_free(&change.census);
    return probes.is_adding = change.is_done;
}

void
rs_probes_stop_adding(void)
{
    rs_vm_remove_hook(on_compiled);
    probes.is_adding = false;
    RS_RELEASE(probes.skipped);
    RS_RELEASE(probes.new_code);
    rs_address_set_free(&probes.is_skipped);
}

void
rs_probes_remove(void)
{
    change_t change = {.needs = needs_removal, .change = remove_probe};

    if (rs_private_other_ractors_run()) return;
    change_all(&change);
    rs_code_census_free(&change.census);
}

static unsigned trial_calls;

static VALUE
on_trial_call(rb_execution_context_t *fiber, VALUE self)
{
    trial_calls += fiber == rs_private_current_fiber() && self == probes.helper;
    return Qnil;
}

static rb_iseq_t *
helper_method(const char *name)
{
    VALUE iseq = rb_funcall(rb_path2class("RubyVM::InstructionSequence"), rb_intern("of"), 1,
                            rb_obj_method(probes.helper, ID2SYM(rb_intern(name))));

    return (rb_iseq_t *)rb_iseqw_to_iseq(iseq);
}

static const char *
check(void)
{
    rb_iseq_t *sample = helper_method("with_probe");
    const char *field = rs_bytecode_check(sample);

    if (!field) field = rs_bytecode_find_instructions();
    if (field) return field;

    VALUE location = rb_funcall(probes.helper, rb_intern("outer_location"), 0);
    if (!rs_code_census_reads_backtrace(location, helper_method("location"), helper_method("outer_location")))
        return "rb_backtrace_t";
    if (has_machine_code(sample)) return "the JIT's payload";
    rs_bytecode_set_function(on_trial_call);
    rs_bytecode_add_probe(sample);

    bool runs = rb_funcall(probes.helper, rb_intern("with_probe"), 1, INT2FIX(6)) == INT2FIX(3) &&
                RB_TYPE_P(rb_funcall(probes.helper, rb_intern("with_probe"), 2, INT2FIX(6), INT2FIX(3)), T_FIXNUM);
    return runs && trial_calls == 2 ? NULL : "invokebuiltin";
}

static VALUE
check_unseen(VALUE field)
{
    *(const char **)field = check();
    return Qnil;
}

const char *
rs_probes_unavailable_reason(VALUE helper)
{
    const char *field = "the method that is tried";

    if (probes.is_checked) return *probes.reason ? probes.reason : NULL;
    if (!rs_vm_start_peeking()) return "no file descriptor was free for the layout check";
    rb_gc_register_mark_object(probes.helper = helper);

    bool was_disabled = RTEST(rb_gc_disable());
    rs_vm_call_unseen(check_unseen, (VALUE)&field);
    if (!was_disabled) rb_gc_enable();
    rs_vm_stop_peeking();
    if (field) (void)snprintf(probes.reason, sizeof(probes.reason), "%s is not as rbsight expects it", field);
    probes.is_checked = true;
    return field ? probes.reason : NULL;
}
