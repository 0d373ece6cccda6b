#include "counts/paths.h"

#include "recording/paths.h"
#include "vm/hooks.h"
#include "vm/overflow.h"

enum { FIRST_BUCKETS = 256, MAX_PATHS = 8 * RS_MANY_PATHS };

static uint32_t *
bucket_of(const rs_call_paths_t *paths, uint32_t parent, VALUE iseq, VALUE method)
{
    /* Paths made at about the same time get nearby buckets. */
    return &paths->buckets[(parent + rs_hash(iseq + (method << 1))) & paths->bucket_mask];
}

static uint32_t *
own_bucket(const rs_call_paths_t *paths, const rs_call_path_t *path)
{
    return bucket_of(paths, path->parent, path->iseq, path->method);
}

static void
link_path(rs_call_paths_t *paths, uint32_t id)
{
    uint32_t *bucket = own_bucket(paths, &paths->paths.items[id]);

    paths->paths.items[id].next_in_bucket = *bucket;
    *bucket = id;
}

static bool
rehash(rs_call_paths_t *paths, size_t bucket_count)
{
    uint32_t *buckets = calloc(bucket_count, sizeof(*buckets));

    if (!buckets) return false;
    free(paths->buckets);
    paths->buckets = buckets;
    paths->bucket_mask = (uint32_t)(bucket_count - 1);
    for (uint32_t id = 1; id < paths->paths.count; id++) {
        if (paths->paths.items[id].parent != RS_RETIRED_PATH) link_path(paths, id);
    }
    return true;
}

bool
rs_call_paths_init(rs_call_paths_t *paths)
{
    if (!RS_RESERVE(paths->paths, 1) || !rehash(paths, FIRST_BUCKETS)) return false;
    rs_call_paths_clear(paths);
    return true;
}

void
rs_call_paths_clear(rs_call_paths_t *paths)
{
    rs_call_paths_void_stamps(paths);
    memset(paths->buckets, 0, ((size_t)paths->bucket_mask + 1) * sizeof(*paths->buckets));
    paths->paths.items[0] = (rs_call_path_t){.parent = RS_RETIRED_PATH};
    paths->paths.count = paths->aged = 1;
    paths->places.count = paths->roots.count = paths->last = 0;
    rs_pool_free(&paths->labels);
}

void
rs_call_paths_free(rs_call_paths_t *paths)
{
    rs_call_paths_void_stamps(paths);
    RS_RELEASE(paths->paths);
    RS_RELEASE(paths->places);
    RS_RELEASE(paths->roots);
    rs_pool_free(&paths->labels);
    free(paths->buckets);
    paths->buckets = NULL;
}

void
rs_call_paths_retire(rs_call_paths_t *paths, uint32_t id)
{
    rs_call_path_t *path = &paths->paths.items[id];
    uint32_t *link = own_bucket(paths, path);

    while (*link != id) link = &paths->paths.items[*link].next_in_bucket;
    *link = path->next_in_bucket;
    path->parent = RS_RETIRED_PATH;
}

static bool
is_unrouted(const rs_call_paths_t *paths, const rs_call_path_t *path)
{
    const char *labels = FIXNUM_P(path->method) ? rs_pool_at(&paths->labels, (uint32_t)FIX2LONG(path->method)) : "";

    return rs_paths_is_route(labels) ? rs_paths_is_unrouted(labels) : paths->paths.items[path->parent].is_unrouted;
}

/* An overflow of the machine stack must not jump out of malloc, or out of the lock. */
static bool
lock_to_add(rs_call_paths_t *paths)
{
    if (rs_vm_nears_overflow()) return false;
    if (!paths->is_shared) pthread_mutex_lock(&paths->lock);
    return true;
}

static void
unlock_after_adding(rs_call_paths_t *paths)
{
    if (!paths->is_shared) pthread_mutex_unlock(&paths->lock);
}

static uint32_t
add(rs_call_paths_t *paths, rs_call_path_t path)
{
    uint32_t id = (uint32_t)paths->paths.count;

    if (id == MAX_PATHS || !lock_to_add(paths)) return 0;
    path.is_unrouted = is_unrouted(paths, &path);
    /* Failing to rehash only makes the chains longer. */
    if (id > paths->bucket_mask / 2) rehash(paths, ((size_t)paths->bucket_mask + 1) * 2);
    if (RS_RESERVE(paths->paths, id + 1) && (path.parent || RS_APPEND(paths->roots, id))) {
        paths->paths.items[paths->paths.count++] = path;
        link_path(paths, id);
    } else {
        id = 0;
    }
    unlock_after_adding(paths);
    if (id >= RS_MANY_PATHS && !paths->is_shared) rs_vm_trigger_job();
    return id;
}

uint32_t
rs_call_paths_look_up(rs_call_paths_t *paths, uint32_t parent, VALUE iseq, VALUE method)
{
    uint32_t id = *bucket_of(paths, parent, iseq, method);

    while (id && !rs_call_path_is(&paths->paths.items[id], parent, iseq, method))
        id = paths->paths.items[id].next_in_bucket;
    if (!id) id = add(paths, (rs_call_path_t){.iseq = iseq, .method = method, .parent = parent});
    return paths->paths.items[paths->last].next = id;
}

uint32_t
rs_call_paths_labels(rs_call_paths_t *paths, uint32_t parent, VALUE labels)
{
    if (!lock_to_add(paths)) return 0;

    uint32_t id = rs_pool_intern(&paths->labels, RSTRING_PTR(labels), (size_t)RSTRING_LEN(labels));
    unlock_after_adding(paths);
    return id == RS_NONE ? 0 : rs_call_paths_child(paths, parent, 0, LONG2FIX(id));
}
