/* Notes each change that invalidates inline caches, with the stack that made it. Ruby calls a method for nearly every
 * such change, if only an empty hook such as method_added, and we intercept those: they get the name as an argument. */
#include "os/clock.h"
#include "recording/paths.h"
#include "recording/serialize.h"
#include "recording/session.h"
#include "sites/recorder.h"
#include "sites/state.h"
#include "vm/intercept.h"
#include "vm/label_entries.h"
#include "vm/modules.h"

#define MAX_ROWS 200000

typedef enum {
    METHOD_DEFINITION,
    METHOD_REMOVAL,
    VISIBILITY,
    SINGLETON_METHOD,
    SINGLETON_CLASS,
    INCLUDE,
    PREPEND,
    EXTEND,
    REFINEMENT,
    CONSTANT_SET,
    CONSTANT_REMOVAL,
    CLASS_VARIABLE,
    CAUSE_COUNT
} cause_t;

static const char *const CAUSE_NAMES[CAUSE_COUNT] = {
    "method_definition", "method_removal", "visibility", "singleton_method", "singleton_class",  "include",
    "prepend",           "extend",         "refinement", "constant_set",     "constant_removal", "class_variable",
};

typedef enum { IN_MODULE, IN_BASIC_OBJECT, IN_KERNEL, IN_MAIN } home_t;

/* Name, where Ruby defines it, number of arguments, cause. */
#define WATCHED_METHODS(X)                                                                                             \
    X(method_added, IN_MODULE, 1, METHOD_DEFINITION)                                                                   \
    X(method_removed, IN_MODULE, 1, METHOD_REMOVAL)                                                                    \
    X(method_undefined, IN_MODULE, 1, METHOD_REMOVAL)                                                                  \
    X(singleton_method_added, IN_BASIC_OBJECT, 1, SINGLETON_METHOD)                                                    \
    X(singleton_method_removed, IN_BASIC_OBJECT, 1, METHOD_REMOVAL)                                                    \
    X(singleton_method_undefined, IN_BASIC_OBJECT, 1, METHOD_REMOVAL)                                                  \
    X(const_added, IN_MODULE, 1, CONSTANT_SET)                                                                         \
    X(append_features, IN_MODULE, 1, INCLUDE)                                                                          \
    X(prepend_features, IN_MODULE, 1, PREPEND)                                                                         \
    X(extend_object, IN_MODULE, 1, EXTEND)                                                                             \
    X(refine, IN_MODULE, 1, REFINEMENT)                                                                                \
    X(using, IN_MODULE, 1, REFINEMENT)                                                                                 \
    X(remove_const, IN_MODULE, 1, CONSTANT_REMOVAL)                                                                    \
    X(remove_class_variable, IN_MODULE, 1, CLASS_VARIABLE)                                                             \
    X(const_set, IN_MODULE, 2, CONSTANT_SET)                                                                           \
    X(class_variable_set, IN_MODULE, 2, CLASS_VARIABLE)                                                                \
    X(singleton_class, IN_KERNEL, 0, SINGLETON_CLASS)                                                                  \
    X(private, IN_MODULE, any, VISIBILITY)                                                                             \
    X(protected, IN_MODULE, any, VISIBILITY)                                                                           \
    X(public, IN_MODULE, any, VISIBILITY)

#define AS_INDEX(name, ...) WATCH_##name,
typedef enum { WATCHED_METHODS(AS_INDEX) WATCH_main_using, WATCH_COUNT } watch_t;

/* Those before this one are empty hooks, which a program may override without calling super. */
#define FIRST_REAL_METHOD WATCH_append_features

static struct {
    cause_t cause;
    ID id;
    rs_intercept_t intercept;
} watches[WATCH_COUNT];

static uint32_t
name_of(rs_sites_t *sites, VALUE subject)
{
    rs_names_t *names = &sites->recording->names;

    if (sites->invalidations.count >= MAX_ROWS) return rs_names_string(names, "(other)");
    if (SYMBOL_P(subject)) return rs_names_ruby_string(names, rb_sym2str(subject));
    if (!rs_vm_is_module(subject)) return rs_names_ruby_string(names, subject);
    rs_vm_add_module_name(&names->scratch, subject);
    return rs_names_take_scratch(names);
}

typedef struct {
    rs_recording_t *recording;
    uint32_t node;
} descent_t;

static void
enter_labels(VALUE labels, void *data)
{
    descent_t *descent = data;

    descent->node = rs_paths_descend(descent->recording, descent->node, &(rs_vm_frame_t){.method = labels});
}

static void
remember_change(rs_sites_t *sites, uint32_t name, uint32_t node)
{
    uint64_t *latest = rs_map_slot(&sites->changes, name + 1, 0);

    if (latest) *latest = (uint64_t)++sites->change_count << 32 | node;
}

static uint64_t
latest_change(rs_sites_t *sites, uint32_t name)
{
    const uint64_t *latest = name ? rs_map_find(&sites->changes, name + 1, 0) : NULL;

    return latest ? *latest : 0;
}

/* The cause is the latest of three: a change of that name, the mixing in of the method's module, and a prepend to the
 * receiver's class, which moves all its methods. */
void
rs_invalidations_blame(rs_sites_t *sites, ID name, VALUE owner, VALUE receiver_class)
{
    const uint32_t suspects[] = {rs_names_id(&sites->recording->names, name),
                                 name_of(sites, RB_TYPE_P(owner, T_ICLASS) ? RBASIC(owner)->klass : owner),
                                 name_of(sites, receiver_class)};
    uint64_t latest = 0;

    for (size_t i = 0; i < RS_LENGTH(suspects); i++) {
        if (latest_change(sites, suspects[i]) > latest) latest = latest_change(sites, suspects[i]);
    }
    if (latest) sites->recording->tree.nodes.items[(uint32_t)latest].amount++;
}

/* Returns the node of the stack. */
static uint32_t
note(rs_sites_t *sites, cause_t cause, VALUE subject, rs_frame_address_t innermost)
{
    rs_recording_t *recording = sites->recording;
    descent_t descent = {recording, sites->root};
    rs_vm_frame_t frame;

    rs_vm_each_label(rs_vm_inherited_entry(sites->fiber), enter_labels, &descent);

    uint32_t node = descent.node;
    for (rs_frame_address_t depth = rs_vm_outermost(sites->fiber); depth >= innermost; depth = rs_vm_callee_of(depth)) {
        if (!rs_vm_read_frame(depth, &frame)) continue;
        rs_vm_place_frame(&frame);
        node = rs_paths_descend(recording, node, &frame);
    }

    uint64_t *count = rs_map_slot(&sites->invalidations, node + 1, (uintptr_t)name_of(sites, subject) << 8 | cause);
    recording->tree.nodes.items[node].count++;
    if (count) ++*count;
    if (cause < CONSTANT_SET && cause != SINGLETON_CLASS) remember_change(sites, name_of(sites, subject), node);
    rs_names_make_weak(&recording->names);
    return node;
}

static cause_t
cause_for(watch_t watch, VALUE self)
{
    return watches[watch].cause == SINGLETON_METHOD && rs_vm_is_module(self) ? METHOD_DEFINITION : watches[watch].cause;
}

/* Called from inside the intercepted method. `target` is the module that something is mixed into, or nil. */
static void
note_call(watch_t watch, VALUE self, VALUE subject, VALUE target)
{
    rs_sites_t *sites = rs_recording_state_of(rs_session_recording(), &rs_site_recorder);

    if (!sites || !rs_sites_are_counting(sites)) return;

    rs_frame_address_t depth = rs_vm_innermost(sites->fiber);
    bool is_hook = watch < FIRST_REAL_METHOD;
    /* An override has been noted already. The hooks themselves say nothing in a stack. */
    if (is_hook && rs_vm_is_in_method(rs_vm_caller_of(depth), watches[watch].id)) return;

    uint64_t start_ns = rs_clock_monotonic_ns();
    uint32_t node = note(sites, cause_for(watch, self), subject, is_hook ? rs_vm_caller_of(depth) : depth);
    if (watches[watch].cause == PREPEND) remember_change(sites, name_of(sites, target), node);
    sites->unusual_ns += rs_clock_monotonic_ns() - start_ns;
}

#define ORIGINAL(watch, ...) ((VALUE(*)(__VA_ARGS__))(void (*)(void))watches[watch].intercept.original)

static VALUE
call_with_0(watch_t watch, VALUE self)
{
    bool is_new = !RB_SPECIAL_CONST_P(self) && !rs_vm_is_module(self) && !rs_vm_is_singleton(CLASS_OF(self));
    VALUE result = ORIGINAL(watch, VALUE)(self);

    if (is_new) note_call(watch, self, rb_class_real(result), Qnil);
    return result;
}

static VALUE
call_with_1(watch_t watch, VALUE self, VALUE argument)
{
    cause_t cause = watches[watch].cause;
    bool mixes_in = cause == INCLUDE || cause == PREPEND || cause == EXTEND;
    /* Including a module a second time changes nothing. */
    VALUE target = cause == EXTEND ? CLASS_OF(argument) : argument;
    bool repeated =
        mixes_in && cause != PREPEND && RB_TYPE_P(target, T_CLASS) && rb_class_inherited_p(target, self) == Qtrue;
    VALUE result = ORIGINAL(watch, VALUE, VALUE)(self, argument);

    if (!repeated || (cause == EXTEND && target != CLASS_OF(argument)))
        note_call(watch, self, mixes_in ? self : argument, target);
    return result;
}

static VALUE
call_with_2(watch_t watch, VALUE self, VALUE name, VALUE value)
{
    /* Setting a class variable that exists leaves its caches alone; and from 3.2 const_added tells of constants. */
    bool changes = watch == WATCH_const_set ? !watches[WATCH_const_added].intercept.original
                                            : SYMBOL_P(name) || RB_TYPE_P(name, T_STRING);
    if (changes && watch == WATCH_class_variable_set) {
        VALUE copy = name;
        ID id = rb_check_id(&copy);
        changes = !id || !RTEST(rb_cvar_defined(self, id));
    }

    VALUE result = ORIGINAL(watch, VALUE, VALUE, VALUE)(self, name, value);
    if (changes) note_call(watch, self, name, Qnil);
    return result;
}

static VALUE
call_with_any(watch_t watch, int argc, VALUE *argv, VALUE self)
{
    VALUE result = watches[watch].intercept.original(argc, argv, self);

    for (int i = 0; i < argc; i++) note_call(watch, self, argv[i], Qnil);
    return result;
}

#define PARAMETERS_0 VALUE self
#define PARAMETERS_1 VALUE self, VALUE first
#define PARAMETERS_2 VALUE self, VALUE first, VALUE second
#define PARAMETERS_any int argc, VALUE *argv, VALUE self
#define ARGUMENTS_0 self
#define ARGUMENTS_1 self, first
#define ARGUMENTS_2 self, first, second
#define ARGUMENTS_any argc, argv, self
#define AS_REPLACEMENT(name, home, count, cause)                                                                       \
    static VALUE replace_##name(PARAMETERS_##count)                                                                    \
    {                                                                                                                  \
        return call_with_##count(WATCH_##name, ARGUMENTS_##count);                                                     \
    }

WATCHED_METHODS(AS_REPLACEMENT)
AS_REPLACEMENT(main_using, IN_MAIN, 1, REFINEMENT)

static void
install(watch_t watch, const char *name, home_t home, int argument_count, cause_t cause, void (*replacement)(void))
{
    const VALUE homes[] = {rb_cModule, rb_cBasicObject, rb_mKernel, rb_singleton_class(rs_vm_main_object())};

    watches[watch].cause = cause;
    watches[watch].id = rb_intern(name);
    watches[watch].intercept = (rs_intercept_t){
        .replacement = (rs_variadic_t)replacement, .fixed = argument_count >= 0, .argument_count = argument_count};
    rs_vm_intercept(homes[home], name, &watches[watch].intercept);
}

void
rs_invalidations_watch(void)
{
    enum { any = -1 };

    if (watches[0].id) return;
#define AS_INSTALL(name, home, count, cause)                                                                           \
    install(WATCH_##name, #name, home, count, cause, (void (*)(void))replace_##name);
    WATCHED_METHODS(AS_INSTALL)
    install(WATCH_main_using, "using", IN_MAIN, 1, REFINEMENT, (void (*)(void))replace_main_using);
}

static watch_t
hook_named(ID name)
{
    int watch = 0;

    while (watch < FIRST_REAL_METHOD && watches[watch].id != name) watch++;
    return (watch_t)watch;
}

void
rs_invalidations_note_call(rs_sites_t *sites, ID name, VALUE self, rs_frame_address_t depth)
{
    watch_t watch = hook_named(name);

    if (watch < FIRST_REAL_METHOD)
        note(sites, cause_for(watch, self), rs_vm_first_argument(depth), rs_vm_caller_of(depth));
}

void
rs_invalidations_write(rs_sites_t *sites, rs_export_t *export, rs_buffer_t *doc)
{
    rs_doc_open(doc, "invalidations", RS_DOC_LIST);
    RS_MAP_EACH (&sites->invalidations, entry) {
        uint32_t node = (uint32_t)entry->first - 1;

        if (rs_export_stack(export, node) < 0) continue;
        /* No report shows what is defined once, such as a constant that holds a key. */
        if (entry->value > 1 || sites->recording->tree.nodes.items[node].amount)
            rs_export_source_of_stack(export, node);
        rs_doc_tag(doc, RS_DOC_MAP);
        rs_doc_put_integer(doc, "stack", rs_export_stack(export, node));
        rs_doc_put_integer(doc, "context", rs_export_context(export, node));
        rs_doc_put_text(doc, "cause", CAUSE_NAMES[entry->second & 0xFF]);
        rs_names_put(&sites->recording->names, doc, "name", (uint32_t)(entry->second >> 8));
        rs_doc_put_integer(doc, "times", (int64_t)entry->value);
        rs_doc_tag(doc, RS_DOC_END);
    }
    rs_doc_tag(doc, RS_DOC_END);
}
