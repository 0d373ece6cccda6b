/* memory/objects.h through the public API, which tells of a death only as the sweep frees the object. What it
 * refers to may be gone by then, so only types whose size lies in themselves are measured there. The others are
 * measured at the first safepoint of their lives. */
#include "memory/objects.h"
#include "recording/session.h"
#include "vm/hooks.h"
#include "vm/private/heap.h"

typedef struct {
    rs_recording_t *recording;
    rs_map_t tracked;             /* object => its node, and above that its early size */
    RS_VECTOR(VALUE) unmeasured;  /* kept alive until the job */
    bool listening, hears_the_gc; /* the second, during a step of the GC that our hooks were told of */
} objects_t;

static bool
can_be_measured_dead(VALUE object)
{
    switch (BUILTIN_TYPE(object)) {
    case T_STRING:
    case T_ARRAY:
    case T_HASH:
    case T_OBJECT:
    case T_STRUCT:
    case T_BIGNUM:
    case T_FLOAT:
    case T_RATIONAL:
    case T_COMPLEX:
        return true;
    default:
        return false;
    }
}

static uint64_t
last_size(VALUE object, uint64_t entry)
{
    return can_be_measured_dead(object) ? rs_heap_size_of(object) : entry >> 32;
}

static uint64_t *
bytes_of_node(objects_t *objects, uint64_t entry)
{
    return &objects->recording->tree.nodes.items[(uint32_t)entry].amount;
}

static void
track(void *state, VALUE object, uint32_t node)
{
    objects_t *objects = state;
    uint64_t *entry = rs_map_slot(&objects->tracked, object, 0);

    if (entry) *entry = node;
    if (entry && can_be_measured_dead(object)) return;
    objects->recording->losses[RS_LOSS_UNMEASURED_OBJECTS] += !entry || !RS_APPEND(objects->unmeasured, object);
    rs_vm_trigger_job();
}

static void
measure_newcomers(void *state)
{
    objects_t *objects = state;

    for (size_t i = 0; i < objects->unmeasured.count; i++) {
        uint64_t size = rs_heap_size_of(objects->unmeasured.items[i]);
        uint64_t *entry = rs_map_find(&objects->tracked, objects->unmeasured.items[i], 0);

        if (entry) *entry = (uint32_t)*entry | (size < UINT32_MAX ? size : UINT32_MAX) << 32;
    }
    objects->unmeasured.count = 0;
}

/* Inside the GC. */
static void
on_free(VALUE data, rb_trace_arg_t *event)
{
    objects_t *objects = rs_hook_state(data);
    VALUE object = rb_tracearg_object(event);
    const uint64_t *entry = rs_map_find(&objects->tracked, object, 0);

    if (!entry) return;
    *bytes_of_node(objects, *entry) += last_size(object, *entry);
    rs_map_delete(&objects->tracked, object, 0);
}

static void
on_gc_step(VALUE data, rb_trace_arg_t *event)
{
    objects_t *objects = rs_hook_state(data);

    objects->hears_the_gc = rb_tracearg_event_flag(event) == RUBY_INTERNAL_EVENT_GC_ENTER;
}

/* In a GC that we do not hear of, the objects live on until the next. */
static void
mark(void *state)
{
    objects_t *objects = state;

    if (!rb_during_gc()) return;
    for (size_t i = 0; i < objects->unmeasured.count; i++) rb_gc_mark(objects->unmeasured.items[i]);
    if (objects->hears_the_gc) return;
    RS_MAP_EACH (&objects->tracked, entry) rb_gc_mark_movable(entry->first);
}

static void
update_addresses(void *state)
{
    objects_t *objects = state;
    rs_map_t moved = {0};

    RS_MAP_EACH (&objects->tracked, entry) {
        uint64_t *slot = rs_map_slot(&moved, rb_gc_location(entry->first), 0);

        if (slot) *slot = entry->value;
        objects->recording->losses[RS_LOSS_UNMEASURED_OBJECTS] += !slot;
    }
    rs_map_free(&objects->tracked);
    objects->tracked = moved;
}

static void
reset(void *state)
{
    objects_t *objects = state;

    rs_map_free(&objects->tracked);
    RS_RELEASE(objects->unmeasured);
}

/* A sweep that is under way would free objects unseen, so all are let go at once. */
static void
stop_listening(void *state)
{
    objects_t *objects = state;

    if (!objects->listening) return;
    rs_vm_remove_hook(on_free);
    rs_vm_remove_hook(on_gc_step);
    objects->listening = false;
    RS_MAP_EACH (&objects->tracked, entry)
        *bytes_of_node(objects, entry->value) += last_size(entry->first, entry->value);
    objects->recording->losses[RS_LOSS_UNKNOWN_RETENTION] += objects->tracked.count;
    reset(objects);
}

static void
free_all(void *state)
{
    objects_t *objects = state;

    reset(objects);
    stop_listening(objects);
}

/* Ruby removes all hooks before the finalizer that saves the profile, and no sweep should be under way then. */
static void
finish_sweep_at_exit(VALUE unused)
{
    if (rs_session_recording()) rs_weak_finish_sweep();
}

static rs_failure_t
start(void *state, rs_recording_t *recording)
{
    objects_t *objects = state;
    static bool awaits_exit;

    if (!awaits_exit) rb_set_end_proc(finish_sweep_at_exit, Qnil);
    awaits_exit = true;
    objects->recording = recording;
    objects->listening = true;
    rs_vm_add_hook_with(on_free, RUBY_INTERNAL_EVENT_FREEOBJ, objects);
    rs_vm_add_hook_with(on_gc_step, RUBY_INTERNAL_EVENT_GC_ENTER | RUBY_INTERNAL_EVENT_GC_EXIT, objects);
    return (rs_failure_t){0};
}

typedef struct {
    const rs_map_t *tracked;
    rs_survivors_t *by_node;
    rs_reachable_t reachable;
    size_t found;
} heap_walk_t;

static void
add_if_tracked(VALUE object, void *data)
{
    heap_walk_t *walk = data;
    const uint64_t *entry = rs_map_find(walk->tracked, object, 0);

    if (!entry) return;

    rs_survivors_t *survivors = &walk->by_node[(uint32_t)*entry];
    int64_t size = (int64_t)rs_heap_size_of(object);
    bool retained = walk->reachable.has && walk->reachable.has(object, walk->reachable.data);
    survivors->bytes += size;
    survivors->retained_bytes += retained ? size : 0;
    survivors->retained_objects += retained;
    walk->found++;
}

/* Only what a walk of the heap finds is touched, in case a sweep has gone unheard after all. */
static rs_survivors_t *
measure_live(void *state, rs_reachable_t reachable)
{
    objects_t *objects = state;
    uint64_t *losses = objects->recording->losses;
    heap_walk_t walk = {.tracked = &objects->tracked,
                        .reachable = reachable,
                        .by_node = calloc(objects->recording->tree.nodes.count, sizeof(rs_survivors_t))};

    if (walk.by_node && objects->tracked.count) {
        rs_heap_each_object(add_if_tracked, &walk);
        losses[RS_LOSS_UNKNOWN_RETENTION] = reachable.has ? 0 : walk.found;
        losses[RS_LOSS_UNMEASURED_OBJECTS] += objects->tracked.count - walk.found;
    }
    return walk.by_node;
}

static void
each_tracked(void *state, rs_tracked_visitor_t visit, void *data)
{
    const objects_t *objects = state;

    RS_MAP_EACH (&objects->tracked, entry) visit(entry->first, (uint32_t)entry->value, 0, data);
}

const rs_objects_t rs_objects_by_sweeps = {
    .state_size = sizeof(objects_t),
    .start = start,
    .track = track,
    .each_tracked = each_tracked,
    .stop_listening = stop_listening,
    .job = measure_newcomers,
    .mark = mark,
    .compact = update_addresses,
    .reset = reset,
    .free = free_all,
    .measure_live = measure_live,
};
