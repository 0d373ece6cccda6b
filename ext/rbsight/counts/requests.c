/* Middleware runs before a request's route is known. Its calls are listed, and go to the route as the request ends,
 * as its samples do. */
#include "counts/state.h"
#include "recording/paths.h"

/* Further calls of one request stay with the middleware. */
enum { MAX_LISTED_CALLS = 1 << 20 };
enum { OF_PATH = 1, OF_NODE };

static uintptr_t
own_fiber(void)
{
    return rs_vm_can_read(RS_VM_FRAMES) ? (uintptr_t)rs_vm_current_fiber() : rb_thread_current();
}

static rs_request_t *
own_request(const rs_counter_t *counter)
{
    const uint64_t *slot = rs_map_find(&counter->requests, own_fiber(), 0);

    return slot ? (rs_request_t *)(uintptr_t)*slot : NULL;
}

static void
free_request(rs_request_t *request)
{
    RS_RELEASE(request->calls);
    free(request);
}

void
rs_requests_begin(rs_counter_t *counter)
{
    uint64_t *slot = rs_map_slot(&counter->requests, own_fiber(), 0);

    if (slot && *slot) free_request((rs_request_t *)(uintptr_t)*slot);
    if (slot) *slot = (uintptr_t)calloc(1, sizeof(rs_request_t));
}

void
rs_requests_note_call(rs_counter_t *counter, uint32_t path)
{
    rs_request_t *request = own_request(counter);

    if (request && request->calls.count < MAX_LISTED_CALLS) (void)RS_APPEND(request->calls, path);
}

void
rs_requests_end(rs_counter_t *counter, uint32_t route)
{
    rs_request_t *request = own_request(counter);

    if (!request) return;
    pthread_mutex_lock(&rs_counting.sets->lock);
    for (size_t i = 0; route != RS_NONE && i < request->calls.count; i++) {
        uint64_t *calls = rs_map_slot(&counter->routed, request->calls.items[i],
                                      (uintptr_t)route << 2 | (i < request->nodes ? OF_NODE : OF_PATH));

        if (calls) ++*calls;
    }
    pthread_mutex_unlock(&rs_counting.sets->lock);
    rs_map_delete(&counter->requests, own_fiber(), 0);
    free_request(request);
}

/* The node with the same path as `node`, but with `frame` in the place of `from`; 0 if there is no room for it. */
static uint32_t
graft(rs_recording_t *recording, uint32_t node, uint32_t from, uint32_t frame)
{
    RS_VECTOR(uint32_t) frames = {0};
    uint32_t onto = recording->tree.nodes.items[from].parent;
    bool is_whole = true;

    for (; node != from; node = recording->tree.nodes.items[node].parent)
        is_whole &= RS_APPEND(frames, recording->tree.nodes.items[node].frame);
    is_whole &= RS_APPEND(frames, frame);
    while (is_whole && onto && frames.count) {
        frame = frames.items[--frames.count];
        onto = rs_counts_has_room(recording) ? rs_tree_child(&recording->tree, onto, frame)
                                             : rs_tree_find(&recording->tree, onto, frame);
    }
    RS_RELEASE(frames);
    return is_whole ? onto : 0;
}

/* Passes over the paths that have no name yet. */
static bool
move_to_route(const rs_map_entry_t *entry, void *data)
{
    rs_counter_t *counter = data;
    rs_recording_t *recording = counter->recording;
    const rs_call_paths_t *paths = rs_counting.sets;
    uint32_t node = (uint32_t)entry->first;

    if (entry->second & OF_PATH) {
        if (node >= paths->places.count) return false;
        node = paths->places.items[node].node;
    }

    uint32_t unrouted = rs_paths_unrouted_above(recording, node);
    uint32_t routed =
        unrouted ? graft(recording, node, unrouted, rs_paths_entry_frame(recording, (uint32_t)(entry->second >> 2)))
                 : 0;
    if (routed) {
        rs_counts_add(counter, node, -(int64_t)entry->value);
        rs_counts_add(counter, routed, (int64_t)entry->value);
    }
    return true;
}

void
rs_requests_fold(rs_counter_t *counter)
{
    rs_map_delete_if(&counter->routed, move_to_route, counter);
}

void
rs_requests_outlive_paths(rs_counter_t *counter)
{
    const rs_call_paths_t *paths = rs_counting.sets;

    RS_MAP_EACH_POINTER (&counter->requests, rs_request_t, request) {
        for (size_t i = request->nodes; i < request->calls.count; i++) {
            uint32_t path = request->calls.items[i];
            uint32_t node = path < paths->places.count ? paths->places.items[path].node : 0;

            if (node) request->calls.items[request->nodes++] = node;
        }
        request->calls.count = request->nodes;
    }
}

void
rs_requests_clear(rs_counter_t *counter)
{
    RS_MAP_EACH_POINTER (&counter->requests, rs_request_t, request) free_request(request);
    rs_map_free(&counter->requests);
    rs_map_free(&counter->routed);
}
