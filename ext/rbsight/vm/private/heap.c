#include "vm/private/heap.h"

#include "vm/private/frames.h"
#include "vm/private/headers.h"

#include "internal/gc.h"
#include "vm/backend.h"

#if RS_RUBY_SERIES < 303
/* Exported for the objspace extension, and declared in a header that these Rubies' gem lacks. */
int rb_objspace_marked_object_p(VALUE object);
#endif

#if RS_RUBY_SERIES >= 400
/* Exported, and declared in vm_sync.h. */
VALUE rb_vm_lock_with_barrier(VALUE (*function)(void *), void *data);
#endif

static ID id_marked;
static bool is_alone;

static const rb_execution_context_t *
current_context(void)
{
    return rs_private_current_fiber();
}

void
rs_heap_init(void)
{
    id_marked = rb_intern("marked");
    rs_heap_is_marked(rb_cObject); /* the first call interns symbols, which a later one inside the GC could not */
}

bool
rs_heap_is_marked(VALUE object)
{
#if RS_RUBY_SERIES >= 400
    for (const struct rb_gc_object_metadata_entry *entry = rb_gc_object_metadata(object); entry->name; entry++) {
        if (entry->name == id_marked) return true;
    }
    return false;
#elif RS_RUBY_SERIES == 304
    ID flags[8];

    for (size_t i = rb_obj_gc_flags(object, flags, RS_LENGTH(flags)); i--;) {
        if (flags[i] == id_marked) return true;
    }
    return false;
#else
    return rb_objspace_marked_object_p(object);
#endif
}

/* No hook of the GC runs inside another (rb_exec_event_hooks() in vm_trace.c), and Ruby removes them all before it runs
 * the last finalizers (rb_ec_teardown() in eval.c). Before 4.0 they belong to a Ractor. */
bool
rs_heap_gc_is_heard(void)
{
    const rb_execution_context_t *ec = current_context();

    if (!ec->cfp || (ec->trace_arg && ec->trace_arg->event & RUBY_INTERNAL_EVENT_MASK)) return false;
#if RS_RUBY_SERIES >= 400
    return rb_ec_hooks(ec, RUBY_INTERNAL_EVENT_GC_END_MARK)->events & RUBY_INTERNAL_EVENT_GC_END_MARK;
#else
    return ec->thread_ptr->ractor == ec->thread_ptr->vm->ractor.main_ractor &&
           rb_ec_ractor_hooks(ec)->events & RUBY_INTERNAL_EVENT_GC_END_MARK;
#endif
}

bool
rs_private_other_ractors_run(void)
{
    return !is_alone && current_context()->thread_ptr->vm->ractor.cnt > 1;
}

#if RS_RUBY_SERIES >= 400
typedef struct {
    void (*work)(void *);
    void *data;
    bool is_done;
} task_t;

static VALUE
run_task(void *data)
{
    task_t *task = data;

    is_alone = true;
    task->work(task->data);
    is_alone = false;
    task->is_done = true;
    return Qnil;
}

static VALUE
run_behind_barrier(VALUE task)
{
    return rb_vm_lock_with_barrier(run_task, (void *)task);
}
#endif

/* No interrupt may land meanwhile: a switch of threads with the VM's lock held would hang. */
void
rs_private_run_alone(void (*work)(void *), void *data)
{
#if RS_RUBY_SERIES >= 400
    if (rs_private_other_ractors_run()) {
        task_t task = {work, data, false};

        rs_vm_call_unseen(run_behind_barrier, (VALUE)&task);
        if (!task.is_done) is_alone = false; /* by now, another Ractor may be alone */
        return;
    }
#endif
    work(data);
}
