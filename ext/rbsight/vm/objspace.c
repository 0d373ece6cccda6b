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
#define rb_objspace_reachable_objects_from_root(visit, data) ((void)(visit))
#define rb_objspace_each_objects(visit, data) ((void)(visit), (void)(data))
#endif

size_t
rs_heap_size_of(VALUE object)
{
    return rb_obj_memsize_of(object);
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

static int
visit_page(void *start, void *end, size_t stride, void *data)
{
    const visitor_t *visitor = data;

    for (VALUE object = (VALUE)start; object != (VALUE)end; object += stride) {
        enum ruby_value_type type = BUILTIN_TYPE(object);

        if (type != T_NONE && type != T_ZOMBIE && type != T_MOVED) visitor->visit(object, visitor->data);
    }
    return 0;
}

void
rs_heap_each_object(void (*visit)(VALUE object, void *data), void *data)
{
    visitor_t visitor = {visit, data};

    rb_objspace_each_objects(visit_page, &visitor);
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

/* Our own machine stack is left out: stale words on it would make objects look retained at random. */
static void
visit_root(const char *category, VALUE object, void *data)
{
    if (strcmp(category, "machine_context") != 0) visit(object, data);
}

bool
rs_heap_find_reachable(rs_address_set_t *reachable)
{
    walk_t walk = {.seen = reachable};

    rb_objspace_reachable_objects_from_root(visit_root, &walk);
    while (walk.pending.count)
        rb_objspace_reachable_objects_from(walk.pending.items[--walk.pending.count], visit, &walk);
    RS_RELEASE(walk.pending);
    return !reachable->failed;
}
