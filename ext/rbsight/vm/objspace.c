/* The part of vm/private/heap.h that needs no private header. */
#include "vm/modules.h"
#include "vm/private/heap.h"

#if RS_HEAP_IS_OPEN
size_t rb_obj_memsize_of(VALUE object);
void rb_objspace_reachable_objects_from(VALUE object, void (*visit)(VALUE, void *), void *data);
void rb_objspace_reachable_objects_from_root(void (*visit)(const char *, VALUE, void *), void *data);
#else
#define rb_obj_memsize_of(object) 0
#define rb_objspace_reachable_objects_from(object, visit, data) ((void)(visit), (void)(object))
#define rb_objspace_reachable_objects_from_root(visit, data) ((void)(visit), (void)(data))
#define rb_objspace_each_objects(visit, data) ((void)(visit), (void)(data))
#endif

size_t
rs_heap_size_of(VALUE object)
{
    return rb_obj_memsize_of(object);
}

uintptr_t
rs_heap_large_contents(VALUE object)
{
    if (BUILTIN_TYPE(object) == T_STRING && FL_TEST_RAW(object, RSTRING_NOEMBED))
        return RSTRING_LEN(object) >= RS_HEAP_LARGE_SIZE ? (uintptr_t)RSTRING(object)->as.heap.ptr : 0;
    if (BUILTIN_TYPE(object) == T_ARRAY && !FL_TEST_RAW(object, RARRAY_EMBED_FLAG))
        return RARRAY_LEN(object) * sizeof(VALUE) >= RS_HEAP_LARGE_SIZE ? (uintptr_t)RARRAY(object)->as.heap.ptr : 0;
    return 0;
}

static void
keep_first_module(VALUE object, void *first)
{
    if (!*(VALUE *)first && (rs_vm_is_module(object) || RB_TYPE_P(object, T_ICLASS))) *(VALUE *)first = object;
}

VALUE
rs_heap_first_module_of(VALUE object)
{
    VALUE first = 0;

    rb_objspace_reachable_objects_from(object, keep_first_module, &first);
    return first;
}

typedef struct {
    void (*visit)(VALUE object, void *data);
    void *data;
} visitor_t;

typedef struct {
    void (*visit)(VALUE object, size_t size, void *data);
    void *data;
} slot_visitor_t;

static int
visit_page(void *start, void *end, size_t stride, void *data)
{
    const slot_visitor_t *visitor = data;

    for (VALUE object = (VALUE)start; object != (VALUE)end; object += stride) {
        enum ruby_value_type type = BUILTIN_TYPE(object);

        visitor->visit(type == T_NONE || type == T_ZOMBIE || type == T_MOVED ? 0 : object, stride, visitor->data);
    }
    return 0;
}

void
rs_heap_each_slot(void (*visit)(VALUE object, size_t size, void *data), void *data)
{
    rb_objspace_each_objects(visit_page, (&(slot_visitor_t){visit, data}));
}

static void
visit_if_used(VALUE object, size_t size, void *data)
{
    const visitor_t *visitor = data;

    if (object) visitor->visit(object, visitor->data);
}

void
rs_heap_each_object(void (*visit)(VALUE object, void *data), void *data)
{
    rs_heap_each_slot(visit_if_used, &(visitor_t){visit, data});
}

/* Our own machine stack is left out: stale words on it would make objects look retained at random. */
static void
visit_root(const char *category, VALUE object, void *data)
{
    const visitor_t *visitor = data;

    if (strcmp(category, "machine_context") != 0) visitor->visit(object, visitor->data);
}

void
rs_heap_each_root(void (*visit)(VALUE object, void *data), void *data)
{
    visitor_t visitor = {visit, data};

    rb_objspace_reachable_objects_from_root(visit_root, &visitor);
}

void
rs_heap_each_reference(VALUE object, void (*visit)(VALUE target, void *data), void *data)
{
    rb_objspace_reachable_objects_from(object, visit, data);
}

typedef struct {
    rs_address_set_t *seen;
    RS_VECTOR(VALUE) pending;
} walk_t;

static void
visit(VALUE object, void *data)
{
    walk_t *walk = data;

    if (rs_address_set_add(walk->seen, object)) walk->seen->failed |= !RS_APPEND(walk->pending, object);
}

bool
rs_heap_find_reachable(rs_address_set_t *reachable)
{
    walk_t walk = {.seen = reachable};

    rs_heap_each_root(visit, &walk);
    while (walk.pending.count)
        rb_objspace_reachable_objects_from(walk.pending.items[--walk.pending.count], visit, &walk);
    RS_RELEASE(walk.pending);
    return !reachable->failed;
}
