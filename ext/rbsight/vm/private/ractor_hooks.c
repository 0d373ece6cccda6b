#include "vm/private/ractor_hooks.h"

#include <ruby/thread.h>

#include "os/clock.h"
#include "vm/private/headers.h"

#include "ractor_core.h"
#include "vm/backend.h"

#if RS_RUBY_SERIES >= 303
#define HOLDER threads.sched.running
#else
#define HOLDER threads.running_ec
#endif

/* The start of rb_event_hook_t, which only vm_trace.c declares. */
struct rs_loose_hook {
    rb_event_hook_flag_t flags;
    rb_event_flag_t events;
    rs_hook_t function;
    VALUE data;
    rs_loose_hook_t *next;
};

static rb_ractor_t *
ractor_struct(VALUE ractor)
{
    return RTYPEDDATA_DATA(ractor);
}

static rb_ractor_t *
own_ractor(void)
{
    return rs_vm_thread_struct(rb_thread_current())->ractor;
}

static rs_loose_hook_t **
first_hook(rb_ractor_t *ractor)
{
    return (rs_loose_hook_t **)&ractor->pub.hooks.hooks;
}

static void
prepend(rb_ractor_t *ractor, rs_loose_hook_t *hook)
{
    hook->next = *first_hook(ractor);
    *first_hook(ractor) = hook;
}

static bool
take_out(rb_ractor_t *ractor, const rs_loose_hook_t *hook)
{
    rs_loose_hook_t **link = first_hook(ractor);

    while (*link && *link != hook) link = &(*link)->next;
    if (!*link) return false;
    *link = hook->next;
    ractor->pub.hooks.events = 0;
    for (hook = *first_hook(ractor); hook; hook = hook->next) ractor->pub.hooks.events |= hook->events;
    return true;
}

typedef struct {
    rs_hook_t function;
    rb_event_flag_t events;
    void *state;
    bool must_wait;
} addition_t;

static int
find_half_made_code(void *start, void *end, size_t stride, void *found)
{
    for (VALUE object = (VALUE)start; object != (VALUE)end; object += stride) {
        if (rs_vm_is_imemo(object, imemo_iseq) && !((const rb_iseq_t *)object)->body) *(bool *)found = true;
    }
    return *(bool *)found;
}

static void
add_unless_code_is_half_made(void *data)
{
    addition_t *addition = data;

    addition->must_wait = false;
    rb_objspace_each_objects(find_half_made_code, &addition->must_wait);
    if (!addition->must_wait) rs_vm_add_hook_with(addition->function, addition->events, addition->state);
}

void
rs_vm_add_hook_beside_ractors(rs_hook_t function, rb_event_flag_t events, void *state)
{
    enum { TRIES = 1000 };
    addition_t addition = {function, events, state, true};

    for (int tries = 0; tries < TRIES && rs_vm_can_hook_ractors() && rs_heap_other_ractors_run(); tries++) {
        rs_heap_run_alone(add_unless_code_is_half_made, &addition);
        if (!addition.must_wait) return;
        rs_clock_sleep(100000);
    }
    rs_vm_add_hook_with(function, events, state);
}

rs_loose_hook_t *
rs_vm_new_loose_hook(rs_hook_t function, rb_event_flag_t events, void *state)
{
    rb_ractor_t *own = own_ractor();
    const rs_loose_hook_t *before = *first_hook(own);

    rs_vm_add_hook_with(function, events, state);

    rs_loose_hook_t *hook = *first_hook(own);
    /* The hook that rs_vm_add_hook_with() puts between them stays until the list is no longer being run. */
    bool is_as_expected = hook && hook->events == events && hook->function == function &&
                          rs_hook_state(hook->data) == state && (hook->next == before || own->pub.hooks.need_clean);
    if (is_as_expected && take_out(own, hook)) return hook;
    rs_vm_remove_hook_with(function, state);
    return NULL;
}

void
rs_vm_attach_hook(rs_loose_hook_t *hook, VALUE ractor)
{
    prepend(ractor_struct(ractor), hook);
    ractor_struct(ractor)->pub.hooks.events |= hook->events;
}

/* Ruby counts its hooks, so it must be the one to remove this. */
void
rs_vm_free_loose_hook(rs_loose_hook_t *hook, VALUE ractor)
{
    if (ractor && !take_out(ractor_struct(ractor), hook)) return;
    prepend(own_ractor(), hook);
    rs_vm_remove_hook_with(hook->function, rs_hook_state(hook->data));
}

VALUE
rs_vm_current_ractor(void)
{
    return own_ractor()->pub.self;
}

/* Round the list, from the caller's. NULL after the last. */
static const rb_ractor_t *
next_ractor(const rb_ractor_t *ractor)
{
    __auto_type node = ractor->vmlr_node.next;

    if (node == &rs_vm_thread_struct(rb_thread_current())->vm->ractor.set.n) node = node->next;
    ractor = (const rb_ractor_t *)((const char *)node - offsetof(rb_ractor_t, vmlr_node));
    return ractor == own_ractor() ? NULL : ractor;
}

void
rs_vm_each_other_ractor(void (*visit)(VALUE ractor))
{
    for (const rb_ractor_t *each = next_ractor(own_ractor()); each; each = next_ractor(each)) visit(each->pub.self);
}

static bool
is_in_ractor_new(const rb_thread_t *thread)
{
    rs_vm_frame_t frame;
    rs_code_t code;

    if (!rs_vm_has_stack(thread)) return false;
    for (rs_frame_address_t depth = rs_vm_innermost(thread->ec); depth < rs_vm_outermost(thread->ec);
         depth = rs_vm_caller_of(depth)) {
        if (rs_vm_read_frame(depth, &frame) && rs_vm_describe(&frame, &code) && code.owner == CLASS_OF(rb_cRactor) &&
            code.name == rb_intern("new"))
            return true;
    }
    return false;
}

void
rs_vm_each_thread_in_ractor_new(void (*visit)(VALUE thread))
{
    for (const rb_ractor_t *each = own_ractor(); each; each = next_ractor(each)) {
        for (__auto_type node = each->threads.set.n.next; node != &each->threads.set.n; node = node->next) {
            const rb_thread_t *thread = (const rb_thread_t *)((const char *)node - offsetof(rb_thread_t, lt_node));

            if (is_in_ractor_new(thread)) visit(thread->self);
        }
    }
}

bool
rs_vm_ractor_has_ended(VALUE ractor)
{
    return ractor_struct(ractor)->status_ == ractor_terminated;
}

bool
rs_vm_ractor_is_running(VALUE ractor)
{
    return !rs_vm_ractor_has_ended(ractor) && __atomic_load_n(&ractor_struct(ractor)->HOLDER, __ATOMIC_RELAXED);
}

#if RS_RUBY_SERIES >= 303
static void (*the_listener)(VALUE ractor);

static void
on_thread_start(rb_event_flag_t event, const rb_internal_thread_event_data_t *data, void *unused)
{
    const rb_thread_t *thread = rs_vm_thread_struct(data->thread);

    if (thread->invoke_type == thread_invoke_type_ractor_proc) the_listener(thread->ractor->pub.self);
}
#endif

/* The hook is never removed: see rs_vm_watch_ractors(). */
void
rs_vm_before_each_ractor(void (*listener)(VALUE ractor))
{
#if RS_RUBY_SERIES >= 303
    bool is_first = !the_listener;

    the_listener = listener;
    if (is_first) rb_internal_thread_add_event_hook(on_thread_start, RUBY_INTERNAL_THREAD_EVENT_STARTED, NULL);
#endif
}
