/* Counts a call from the real frames. Each frame is stamped with its path, so a call needs no more than its caller's
 * stamp and one look-up, and nothing happens on return, on an exception or on a switch of fibers. */
#include "counts/state.h"
#include "vm/hooks.h"
#include "vm/label_entries.h"
#include "vm/overflow.h"
#include "vm/private/frame_stamps.h"
#include "vm/private/probes.h"

typedef const rb_control_frame_t *frame_t;

typedef struct {
    rs_call_paths_t *paths;
    uint32_t path;
} caller_t;

/* 0 if the stamp is from before the paths were last cleared. Stamps wrap around, hence the second test. */
RS_INLINE uint32_t
stamped_path(const rs_call_paths_t *paths, frame_t cfp)
{
    uint32_t id = rs_vm_stamp_of(cfp) - paths->first_stamp;

    return id < paths->paths.count && paths->paths.items[id].iseq == (VALUE)cfp->iseq && rs_vm_stamp_of(cfp) ? id : 0;
}

static void
enter_labels(VALUE labels, void *data)
{
    caller_t *caller = data;

    if (caller->path) caller->path = rs_call_paths_labels(caller->paths, caller->path, labels);
}

/* Stamps the frames that have no probe, and those that began before the paths were cleared. */
static uint32_t
find_caller(rs_call_paths_t *paths, const rb_execution_context_t *ec)
{
    frame_t end = RUBY_VM_END_CONTROL_FRAME(ec), cfp = ec->cfp + 1;
    caller_t caller = {.paths = paths};
    rs_vm_frame_t frame;

    while (cfp < end && !(caller.path = stamped_path(paths, cfp))) cfp++;
    if (!caller.path) {
        caller.path = rs_call_paths_child(paths, 0, 0, ec->thread_ptr->self);
        rs_vm_each_label(rs_vm_entry_in(end - 1), enter_labels, &caller);
    }
    while (--cfp > ec->cfp) {
        if (!rs_vm_read_control_frame(cfp, (rs_relocation_t){0}, &frame)) continue;
        caller.path = rs_call_paths_below(paths, caller.path, &frame);
        rs_vm_stamp(cfp, paths->first_stamp + caller.path);
    }
    return caller.path;
}

static __attribute__((noinline)) uint32_t
find_path(rs_call_paths_t *paths, const rb_execution_context_t *ec, VALUE method)
{
    uint32_t caller = stamped_path(paths, ec->cfp + 1);

    if (!caller) caller = find_caller(paths, ec);
    return caller ? rs_call_paths_child(paths, caller, (VALUE)ec->cfp->iseq, method) : 0;
}

RS_INLINE void
count_in(rs_counter_t *counter, rs_call_paths_t *paths, const rb_execution_context_t *ec, VALUE method)
{
    frame_t cfp = ec->cfp;
    uint32_t caller = rs_vm_stamp_of(cfp + 1) - paths->first_stamp, id = rs_call_paths_guess(paths);

    /* A guess that has this caller and this method bears the stamp out. */
    if (RS_LIKELY(caller < paths->paths.count &&
                  rs_call_path_is(&paths->paths.items[id], caller, (VALUE)cfp->iseq, method))) {
        paths->last = id;
    } else {
        id = find_path(paths, ec, method);
    }
    rs_vm_stamp(cfp, paths->first_stamp + id);
    rs_counts_count(counter, paths, id);
}

static RS_COLD void
count_elsewhere(const rb_execution_context_t *ec, VALUE method)
{
    const struct rb_ractor_pub *ractor = (const void *)ec->thread_ptr->ractor;

    if (ractor == rs_counting.main_ractor || rs_counting.has_forked) {
        rs_counter_t *counter = rs_counts_after_fork();

        if (counter) count_in(counter, rs_counting.sets, ec, method);
        return;
    }

    rs_call_paths_t *paths = &rs_counting.sets[1 + ractor->id % (RS_PATH_SETS - 1)];
    if (rs_vm_nears_overflow()) return;
    pthread_mutex_lock(&paths->lock);
    if (rs_counting.counter) count_in(NULL, paths, ec, method);
    pthread_mutex_unlock(&paths->lock);
}

RS_INLINE void
count(const rb_execution_context_t *ec, VALUE method)
{
    rs_counter_t *counter = atomic_load_explicit(&rs_counting.counter, memory_order_relaxed);

    if (RS_LIKELY(counter && (const void *)ec->thread_ptr->ractor == rs_counting.main_ractor)) {
        count_in(counter, rs_counting.sets, ec, method);
    } else if (counter || rs_counting.has_forked) {
        count_elsewhere(ec, method);
    }
}

static VALUE
on_probe(rs_execution_context_t fiber, VALUE self)
{
    const rb_execution_context_t *ec = fiber;
    const VALUE *ep = ec->cfp->ep;

    /* The block of a method may also be called as a block. */
    if (ep[VM_ENV_DATA_INDEX_FLAGS] & (VM_ENV_FLAG_LOCAL | VM_FRAME_FLAG_BMETHOD))
        count(ec, ep[VM_ENV_DATA_INDEX_ME_CREF]);
    return Qnil;
}

static void
on_call(VALUE unused, rb_trace_arg_t *event)
{
    rs_vm_guard_call(event, RUBY_EVENT_CALL);
    count(event->ec, rs_vm_method_entry_at(event->ec->cfp->ep, (rs_relocation_t){0}));
}

static bool
add_probes(void)
{
    return rs_probes_add(on_probe);
}

static bool
add_hook(void)
{
    rs_vm_add_hook(on_call, RUBY_EVENT_CALL);
    return true;
}

static void
remove_hook(void)
{
    rs_vm_remove_hook(on_call);
}

static void
note_main_ractor(void)
{
    rs_counting.main_ractor = rs_vm_thread_struct(rb_thread_current())->ractor;
}

const rs_call_source_t rs_probe_source = {.start = add_probes,
                                          .begin = note_main_ractor,
                                          .stop = rs_probes_stop_adding,
                                          .mark = rs_probes_mark,
                                          .restore_code = rs_probes_remove};
const rs_call_source_t rs_frame_hook_source = {.start = add_hook, .begin = note_main_ractor, .stop = remove_hook};
