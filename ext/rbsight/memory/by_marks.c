/* The dead are found when marking ends. The sweep has not begun then, so they and all that they refer to can still be
 * measured, which is not so in a hook on freeing; and objects that are not tracked cost nothing. */
#include "memory/objects.h"

#include "vm/hooks.h"
#include "vm/private/heap.h"

typedef struct {
    VALUE object;
    uint32_t node;               /* that counted it */
    uint32_t original_allocator; /* the node that first made its contents, if it holds them for an older object; or 0 */
} tracked_t;

typedef struct {
    VALUE object;
    uint64_t size; /* as the recording began */
} older_t;

typedef RS_VECTOR(tracked_t) generation_t;
enum { OLD, YOUNG, GENERATIONS };

typedef struct {
    rs_recording_t *recording;
    generation_t generations[GENERATIONS];
    RS_VECTOR(older_t) older;
    rs_map_t
        original_allocators; /* during a pass: the address of contents => the node of the oldest object that has them */
    bool listening;
    size_t awaited_gc; /* the GC whose end of marking we are yet to hear of, by its count plus one; or 0 */
} objects_t;

#define EACH_TRACKED(objects, tracked)                                                                                 \
    for (generation_t *in = (objects)->generations; in < (objects)->generations + GENERATIONS; in++)                   \
        for (size_t at = 0; at < in->count; at++)                                                                      \
            for (tracked_t * (tracked) = &in->items[at]; (tracked); (tracked) = NULL)

static size_t
tracked_count(objects_t *objects)
{
    return objects->generations[YOUNG].count + objects->generations[OLD].count;
}

static void
reset(void *state)
{
    objects_t *objects = state;

    RS_RELEASE(objects->generations[YOUNG]);
    RS_RELEASE(objects->generations[OLD]);
    RS_RELEASE(objects->older);
    objects->awaited_gc = 0;
}

/* Another Ractor can switch our hooks off unseen. After a sweep that we missed, no address can be trusted. */
static void
reset_if_gc_was_missed(objects_t *objects)
{
    if (!objects->awaited_gc) return;
    objects->recording->losses[RS_LOSS_UNMEASURED_OBJECTS] += tracked_count(objects);
    reset(objects);
}

static void
join(objects_t *objects, int age, tracked_t tracked)
{
    if (!RS_APPEND(objects->generations[age], tracked)) objects->recording->losses[RS_LOSS_UNMEASURED_OBJECTS]++;
}

static void
track(void *state, VALUE object, uint32_t node)
{
    objects_t *objects = state;

    join(objects, YOUNG, (tracked_t){object, node, 0});
}

static void
track_older(void *state, VALUE object, uint64_t size)
{
    objects_t *objects = state;

    objects->recording->losses[RS_LOSS_OUT_OF_MEMORY] += !RS_APPEND(objects->older, (older_t){object, size});
}

/* When a string is copied or matched, or an array copied, Ruby hands its contents to a new hidden object for both to
 * share. Those bytes belong to the line that made the original. Call on the objects from oldest to youngest. */
static void
find_original_allocator(objects_t *objects, tracked_t *tracked)
{
    uintptr_t contents = rs_heap_large_contents(tracked->object);
    uint64_t *original_allocator = contents ? rs_map_slot(&objects->original_allocators, contents, 0) : NULL;

    if (!original_allocator) return;
    if (!*original_allocator) {
        *original_allocator = tracked->node;
    } else if (!tracked->original_allocator && rs_heap_size_of(tracked->object) >= RS_HEAP_LARGE_SIZE) {
        tracked->original_allocator = (uint32_t)*original_allocator;
    }
}

static uint32_t
owner_of_bytes(const tracked_t *tracked)
{
    return tracked->original_allocator ? tracked->original_allocator : tracked->node;
}

static void
add_size(objects_t *objects, const tracked_t *tracked)
{
    objects->recording->tree.nodes.items[owner_of_bytes(tracked)].amount += rs_heap_size_of(tracked->object);
}

/* An old object is made young again if C code takes its write barrier away. */
static void
account_freed(objects_t *objects, int age)
{
    enum { LOOK_AHEAD = 8 };
    generation_t *generation = &objects->generations[age];
    size_t kept = 0;

    for (size_t i = 0; i < generation->count; i++) {
        tracked_t tracked = generation->items[i];

        if (i + LOOK_AHEAD < generation->count) __builtin_prefetch((void *)generation->items[i + LOOK_AHEAD].object);
        find_original_allocator(objects, &tracked);
        if (!rs_heap_is_marked(tracked.object)) {
            add_size(objects, &tracked);
        } else if (rs_vm_is_old(tracked.object) == (age == OLD)) {
            generation->items[kept++] = tracked;
        } else {
            join(objects, age == OLD ? YOUNG : OLD, tracked);
        }
    }
    generation->count = kept;
}

static void
drop_freed_older(objects_t *objects)
{
    size_t kept = 0;

    for (size_t i = 0; i < objects->older.count; i++) {
        if (rs_heap_is_marked(objects->older.items[i].object)) objects->older.items[kept++] = objects->older.items[i];
    }
    objects->older.count = kept;
}

/* Inside the GC. */
static void
on_end_of_marking(VALUE data, rb_trace_arg_t *event)
{
    objects_t *objects = rs_hook_state(data);

    objects->awaited_gc = 0;
    if (rs_recording_gc_is_major()) account_freed(objects, OLD);
    account_freed(objects, YOUNG);
    drop_freed_older(objects);
    rs_map_free(&objects->original_allocators);
}

/* In a GC that we will not hear of, the objects live on until the next. */
static void
mark(void *state)
{
    objects_t *objects = state;

    if (!rb_during_gc()) return;
    if (objects->awaited_gc != rb_gc_count() + 1) reset_if_gc_was_missed(objects);
    objects->awaited_gc = objects->listening && rs_heap_gc_is_heard() ? rb_gc_count() + 1 : 0;
    if (objects->awaited_gc) return;
    EACH_TRACKED (objects, tracked) rb_gc_mark_movable(tracked->object);
    for (size_t i = 0; i < objects->older.count; i++) rb_gc_mark_movable(objects->older.items[i].object);
}

static void
update_addresses(void *state)
{
    objects_t *objects = state;

    reset_if_gc_was_missed(objects);
    EACH_TRACKED (objects, tracked) tracked->object = rb_gc_location(tracked->object);
    for (size_t i = 0; i < objects->older.count; i++)
        objects->older.items[i].object = rb_gc_location(objects->older.items[i].object);
}

static rs_failure_t
start(void *state, rs_recording_t *recording)
{
    objects_t *objects = state;

    objects->recording = recording;
    rs_heap_init();
    rs_vm_add_hook_with(on_end_of_marking, RUBY_INTERNAL_EVENT_GC_END_MARK, objects);
    objects->listening = true;
    if (!rs_heap_gc_is_heard()) return (rs_failure_t){0, "rbsight: the GC's hooks are not where the VM headers say"};
    return (rs_failure_t){0};
}

static void
stop_listening(void *state)
{
    objects_t *objects = state;

    if (objects->listening) rs_vm_remove_hook(on_end_of_marking);
    objects->listening = false;
}

static void
free_all(void *state)
{
    objects_t *objects = state;

    stop_listening(objects);
    reset(objects);
}

static void
drop_if_hooks_lost(void *state)
{
    objects_t *objects = state;

    if (!objects->listening) RS_RELEASE(objects->older);
    if (objects->listening || !tracked_count(objects)) return;

    /* This also finishes a collection that is under way. */
    bool was_enabled = !RTEST(rb_gc_disable());
    reset_if_gc_was_missed(objects);
    EACH_TRACKED (objects, tracked) add_size(objects, tracked);
    objects->recording->losses[RS_LOSS_UNKNOWN_RETENTION] += tracked_count(objects);
    reset(objects);
    if (was_enabled) rb_gc_enable();
}

static void
add_survivor(objects_t *objects, tracked_t *tracked, bool retained, rs_survivors_t *by_node)
{
    int64_t size = (int64_t)rs_heap_size_of(tracked->object);

    find_original_allocator(objects, tracked);
    by_node[owner_of_bytes(tracked)].bytes += size;
    by_node[owner_of_bytes(tracked)].retained_bytes += retained ? size : 0;
    by_node[tracked->node].retained_objects += retained;
}

static rs_survivors_t *
measure_live(void *state, rs_reachable_t reachable)
{
    objects_t *objects = state;
    rs_survivors_t *by_node = calloc(objects->recording->tree.nodes.count, sizeof(*by_node));

    reset_if_gc_was_missed(objects);
    if (by_node && tracked_count(objects)) {
        objects->recording->losses[RS_LOSS_UNKNOWN_RETENTION] = reachable.has ? 0 : tracked_count(objects);
        EACH_TRACKED (objects, tracked) {
            add_survivor(objects, tracked, reachable.has && reachable.has(tracked->object, reachable.data), by_node);
        }
    }
    rs_map_free(&objects->original_allocators);
    return by_node;
}

static void
each_tracked(void *state, rs_tracked_visitor_t visit, void *data)
{
    objects_t *objects = state;

    EACH_TRACKED (objects, tracked) visit(tracked->object, owner_of_bytes(tracked), 0, data);
    for (size_t i = 0; i < objects->older.count; i++)
        visit(objects->older.items[i].object, 0, objects->older.items[i].size, data);
}

const rs_objects_t rs_objects_by_marks = {
    .state_size = sizeof(objects_t),
    .start = start,
    .track = track,
    .track_older = track_older,
    .each_tracked = each_tracked,
    .stop_listening = stop_listening,
    .job = drop_if_hooks_lost,
    .mark = mark,
    .compact = update_addresses,
    .reset = reset,
    .free = free_all,
    .measure_live = measure_live,
};
