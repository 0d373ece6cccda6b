#include "sample/gc_pauses.h"

#include "os/clock.h"
#include "sample/state.h"
#include "vm/hooks.h"

/* On those Rubies any GC hook also sends every allocation down a slow path. */
#define USES_HOOKS (!RS_VM_RACTORS_CRASH_GC_HOOKS)
#define MAX_LISTED_PAUSES 20000

typedef struct {
    uint64_t start_ns, duration_ns;
} pause_t;

static struct {
    rs_recording_t *recording;
    atomic_int heard_state;
    bool counting, hooked;
    size_t count_at_resume, earlier_collections, collections_seen;
    uint64_t total_ns, longest_ns;
    pause_t current;
    uint64_t own_ns;
    RS_VECTOR(pause_t) listed;
    uint64_t shortest_listed_ns; /* doubles when the list is full */
} gc;

static VALUE state_key, sweeping;

rs_state_t
rs_gc_state(void)
{
    if (!rb_during_gc()) return RS_STATE_NONE;
    return rb_gc_latest_gc_info(state_key) == sweeping ? RS_STATE_GC_SWEEP : RS_STATE_GC_MARK;
}

rs_state_t
rs_gc_heard_state(void)
{
    return USES_HOOKS ? (rs_state_t)gc.heard_state : rs_gc_state();
}

void
rs_gc_note_safepoint(void)
{
    if (atomic_exchange(&gc.heard_state, RS_STATE_NONE)) rs_vm_rearm_hooks();
}

static void
keep_longer_pauses(void)
{
    size_t kept = 0;

    gc.shortest_listed_ns *= 2;
    for (size_t i = 0; i < gc.listed.count; i++) {
        if (gc.listed.items[i].duration_ns >= gc.shortest_listed_ns) gc.listed.items[kept++] = gc.listed.items[i];
    }
    gc.listed.count = kept;
}

static void
end_pause(void)
{
    pause_t pause = gc.current;

    pause.duration_ns -= gc.own_ns < pause.duration_ns ? gc.own_ns : pause.duration_ns;
    gc.current = (pause_t){0};
    gc.own_ns = 0;
    gc.total_ns += pause.duration_ns;
    if (pause.duration_ns > gc.longest_ns) gc.longest_ns = pause.duration_ns;
    while (gc.listed.count >= MAX_LISTED_PAUSES) keep_longer_pauses();
    if (pause.duration_ns >= gc.shortest_listed_ns) (void)RS_APPEND(gc.listed, pause);
}

/* Inside the GC. */
static void
on_gc_event(VALUE unused, rb_trace_arg_t *event)
{
    rb_event_flag_t kind = rb_tracearg_event_flag(event);
    uint64_t now_ns = rs_clock_monotonic_ns() - gc.recording->started_ns;

    gc.heard_state = (int)(kind == RUBY_INTERNAL_EVENT_GC_EXIT       ? RS_STATE_NONE
                           : kind == RUBY_INTERNAL_EVENT_GC_END_MARK ? RS_STATE_GC_SWEEP
                           : kind == RUBY_INTERNAL_EVENT_GC_START    ? RS_STATE_GC_MARK
                                                                     : rs_gc_state());
    if (!gc.counting) return;
    if (kind == RUBY_INTERNAL_EVENT_GC_START) gc.collections_seen++;
    if (kind == RUBY_INTERNAL_EVENT_GC_ENTER) gc.current.start_ns = now_ns;
    if (kind != RUBY_INTERNAL_EVENT_GC_EXIT || !gc.current.start_ns) return;
    rs_sampler_lock_log();
    gc.current.duration_ns = now_ns - gc.current.start_ns;
    end_pause();
    rs_sampler_unlock_log();
}

void
rs_gc_note_tick(uint64_t start_ns, uint64_t end_ns, bool in_gc)
{
    if (USES_HOOKS) return;
    if (gc.current.duration_ns && start_ns > gc.current.start_ns + 2 * gc.current.duration_ns + (end_ns - start_ns))
        end_pause();
    if (in_gc && !gc.current.duration_ns) gc.current.start_ns = start_ns;
    if (in_gc) gc.current.duration_ns += end_ns - start_ns;
    if (!in_gc && gc.current.duration_ns) end_pause();
}

void
rs_gc_exclude(uint64_t own_ns)
{
    if (USES_HOOKS && gc.current.start_ns) gc.own_ns += own_ns;
}

static size_t
collections(void)
{
    return gc.earlier_collections + (gc.counting ? rb_gc_count() - gc.count_at_resume : 0);
}

void
rs_gc_set_counting(bool counting)
{
    rs_gc_note_tick(0, 0, false);
    gc.earlier_collections = collections();
    gc.count_at_resume = rb_gc_count();
    gc.counting = counting;
}

void
rs_gc_forget(void)
{
    RS_RELEASE(gc.listed);
    gc.earlier_collections = gc.collections_seen = gc.total_ns = gc.longest_ns = gc.own_ns = 0;
    gc.current = (pause_t){0};
    gc.counting = false;
    gc.shortest_listed_ns = 20000;
}

void
rs_gc_start(rs_recording_t *recording)
{
    state_key = ID2SYM(rb_intern("state"));
    sweeping = ID2SYM(rb_intern("sweeping"));
    gc.recording = recording;
    gc.heard_state = RS_STATE_NONE;
    gc.hooked = USES_HOOKS;
    if (!gc.hooked) return;
    rs_vm_add_hook(on_gc_event, RUBY_INTERNAL_EVENT_GC_START | RUBY_INTERNAL_EVENT_GC_END_MARK |
                                    RUBY_INTERNAL_EVENT_GC_ENTER | RUBY_INTERNAL_EVENT_GC_EXIT);
}

void
rs_gc_stop(void)
{
    if (gc.hooked) rs_vm_remove_hook(on_gc_event);
    gc.hooked = false;
}

void
rs_gc_write_details(rs_buffer_t *details)
{
    size_t count = collections();

    /* Our hooks do not hear of a collection that another Ractor runs. */
    if (USES_HOOKS && count > gc.collections_seen && !gc.counting) {
        gc.recording->losses[RS_LOSS_UNTIMED_COLLECTIONS] = count - gc.collections_seen;
    }
    rs_doc_put_integer(details, "gc_count", (int64_t)count);
    rs_doc_put_integer(details, "gc_total_ns", (int64_t)gc.total_ns);
    rs_doc_put_integer(details, "gc_longest_ns", (int64_t)gc.longest_ns);
    rs_doc_put_flag(details, "gc_exact", USES_HOOKS);
}

void
rs_gc_write_pauses(rs_export_t *export, rs_buffer_t *doc)
{
    size_t count = gc.listed.count;
    int64_t *column = calloc(count + 1, sizeof(*column));

    doc->failed |= !column;
    if (!column) return;
    rs_doc_open(doc, "gc_pauses", RS_DOC_MAP);
    rs_doc_put_column(doc, "process", column, count);
    for (size_t i = 0; i < count; i++) column[i] = (int64_t)gc.listed.items[i].start_ns;
    rs_doc_put_column(doc, "start_ns", column, count);
    for (size_t i = 0; i < count; i++) column[i] = (int64_t)gc.listed.items[i].duration_ns;
    rs_doc_put_column(doc, "duration_ns", column, count);
    rs_doc_tag(doc, RS_DOC_END);
    free(column);
}
