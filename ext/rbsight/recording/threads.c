#include "recording/threads.h"

#include <pthread.h>

#include "util/text.h"
#include "vm/hooks.h"
#include "vm/modules.h"
#include "vm/thread_states.h"

enum { MAX_OWN_GROUPS = 256, MAX_SHARED_GROUPS = 256 };

static pthread_mutex_t tables_lock = PTHREAD_MUTEX_INITIALIZER;

void
rs_tables_lock(void)
{
    pthread_mutex_lock(&tables_lock);
}

bool
rs_tables_try_lock(void)
{
    return !pthread_mutex_trylock(&tables_lock);
}

void
rs_tables_unlock(void)
{
    pthread_mutex_unlock(&tables_lock);
}

static void
add_origin(rs_buffer_t *name, const rs_code_t *code)
{
    const char *path = RSTRING_PTR(code->path), *file = RSTRING_END(code->path);
    char line[16];

    while (file > path && file[-1] != '/') file--;
    (void)snprintf(line, sizeof(line), ":%d", code->line);
    rs_buffer_add_text(name, "thread at ");
    rs_text_add(name, file, (size_t)(RSTRING_END(code->path) - file), NULL);
    rs_buffer_add_text(name, line);
}

static uint32_t
name_of(rs_threads_t *threads, VALUE handle)
{
    rs_buffer_t *name = &threads->names->scratch;
    bool readable = rs_vm_can_read(RS_VM_FRAMES);
    rs_code_t origin;

    if (readable && RB_TYPE_P(rs_vm_thread_name(handle), T_STRING)) {
        rs_vm_add_string(name, rs_vm_thread_name(handle));
    } else if (handle == threads->main) {
        rs_buffer_add_text(name, "main");
    } else if (readable && rs_vm_thread_origin(handle, &origin)) {
        add_origin(name, &origin);
    } else {
        rs_buffer_add_text(name, "thread");
    }
    return rs_names_take_scratch(threads->names);
}

static uint32_t
add_group(rs_threads_t *threads, uint32_t name, uint32_t number)
{
    return RS_APPEND(threads->groups, (rs_thread_group_t){name, number, 0}) ? threads->groups.count - 1 : RS_NONE;
}

static uint32_t
shared_group(rs_threads_t *threads, VALUE handle, const char *given_name)
{
    if (threads->shared_groups.count >= MAX_SHARED_GROUPS) given_name = "other threads";
    if (given_name) rs_text_add(&threads->names->scratch, given_name, strlen(given_name), NULL);

    uint32_t name = given_name ? rs_names_take_scratch(threads->names) : name_of(threads, handle);
    uint64_t *group = rs_map_slot(&threads->shared_groups, name + 1, 0);

    if (!group) return RS_NONE;
    if (!*group) *group = (uint32_t)(add_group(threads, name, 0) + 1);
    return (uint32_t)*group - 1;
}

uint32_t
rs_threads_named_group(rs_threads_t *threads, const char *name)
{
    uint32_t group = shared_group(threads, 0, name);

    if (group != RS_NONE) threads->groups.items[group].threads++;
    return group;
}

uint32_t
rs_threads_add_group(rs_threads_t *threads, uint32_t name, bool shared)
{
    if (shared || threads->numbered == MAX_OWN_GROUPS)
        return shared_group(threads, 0, rs_names_text(threads->names, name));
    return add_group(threads, name, ++threads->numbered + 1);
}

static uint32_t
group_for(rs_threads_t *threads, VALUE handle)
{
    if (handle == threads->main) return add_group(threads, name_of(threads, handle), 1);
    if (threads->numbered == MAX_OWN_GROUPS) return shared_group(threads, handle, NULL);
    return add_group(threads, name_of(threads, handle), ++threads->numbered + 1);
}

rs_thread_t *
rs_threads_register(rs_threads_t *threads, VALUE handle)
{
    uint64_t *slot = rs_map_slot(&threads->by_handle, handle, 0);

    if (!slot || *slot) return slot ? (rs_thread_t *)(uintptr_t)*slot : NULL;

    uint32_t group = group_for(threads, handle);
    rs_thread_t *thread = group == RS_NONE ? NULL : calloc(1, threads->record_size);
    if (!thread) {
        rs_map_delete(&threads->by_handle, handle, 0);
        return NULL;
    }
    *thread = (rs_thread_t){.handle = handle, .serial = ++threads->registered, .group = group};
    threads->groups.items[group].threads++;
    *slot = (uintptr_t)thread;
    return thread;
}

uint32_t
rs_threads_frame(rs_threads_t *threads, const rs_thread_t *thread)
{
    return rs_names_frame(threads->names, (rs_frame_t){.kind = RS_FRAME_THREAD, .subject = thread->group});
}

static void
update_name(rs_threads_t *threads, const rs_thread_t *thread)
{
    rs_thread_group_t *group = &threads->groups.items[thread->group];

    if (group->number) group->name = thread->name ? thread->name : name_of(threads, thread->handle);
}

void
rs_threads_update_names(rs_threads_t *threads)
{
    RS_EACH_THREAD (threads, rs_thread_t, thread) update_name(threads, thread);
}

bool
rs_threads_has_ended(const rs_thread_t *thread)
{
    return thread->ended || (rs_vm_can_read(RS_VM_FRAMES) && rs_vm_thread_has_ended(thread->handle));
}

static rs_threads_t *watched;
static size_t ask_at_count;

/* Anything may happen while Ruby answers, even the end of the recording. */
static void
ask_about(VALUE handle, bool is_ending)
{
    VALUE name = rs_vm_ask_thread_name(handle);
    bool lives = !is_ending && rs_vm_ask_if_thread_lives(handle);
    const uint64_t *found = watched ? rs_map_find(&watched->by_handle, handle, 0) : NULL;
    rs_thread_t *thread = found ? (rs_thread_t *)(uintptr_t)*found : NULL;

    if (!thread) return;
    rs_tables_lock();
    thread->name = RB_TYPE_P(name, T_STRING) ? rs_names_ruby_string(watched->names, name) : 0;
    rs_tables_unlock();
    thread->ended |= !lives;
}

void
rs_threads_ask_ruby(void)
{
    if (!watched) return;

    VALUE handles = rb_ary_tmp_new((long)watched->by_handle.count);
    RS_EACH_THREAD (watched, rs_thread_t, thread) {
        if (!thread->ended) rb_ary_push(handles, thread->handle);
    }
    for (long i = 0; i < RARRAY_LEN(handles); i++) ask_about(RARRAY_AREF(handles, i), false);
    RB_GC_GUARD(handles);
}

/* A thread that is killed or raises fires no event, so all are asked about again after enough new ones. */
static void
on_thread_event(VALUE unused, rb_trace_arg_t *event)
{
    enum { FEWEST = 32 };

    if (rb_tracearg_event_flag(event) == RUBY_EVENT_THREAD_END) {
        ask_about(rb_thread_current(), true);
    } else if (watched->registered >= ask_at_count) {
        ask_at_count = watched->registered + watched->by_handle.count / 2 + FEWEST;
        rs_threads_ask_ruby();
    }
}

void
rs_threads_watch(rs_threads_t *threads)
{
    if (rs_vm_can_read(RS_VM_FRAMES)) return;
    watched = threads;
    ask_at_count = 0;
    rs_vm_add_hook(on_thread_event, RUBY_EVENT_THREAD_BEGIN | RUBY_EVENT_THREAD_END);
}

void
rs_threads_stop_watching(void)
{
    if (watched) rs_vm_remove_hook(on_thread_event);
    watched = NULL;
}

typedef struct {
    rs_threads_t *threads;
    void (*on_exit)(rs_thread_t *, void *);
    void *data;
} sweep_t;

static bool
drop_if_ended(const rs_map_entry_t *entry, void *data)
{
    rs_thread_t *thread = (rs_thread_t *)(uintptr_t)entry->value;
    const sweep_t *sweep = data;

    /* Another Ractor's GC may have stopped a hook in the middle of a name. */
    if (sweep->threads->names->scratch.size) return false;
    if (thread->handle == sweep->threads->main || !rs_threads_has_ended(thread)) return false;
    update_name(sweep->threads, thread);
    if (sweep->on_exit) sweep->on_exit(thread, sweep->data);
    free(thread);
    return true;
}

void
rs_threads_mark(rs_threads_t *threads, void (*on_exit)(rs_thread_t *, void *), void *data)
{
    rs_map_delete_if(&threads->by_handle, drop_if_ended, &(sweep_t){threads, on_exit, data});
    RS_EACH_THREAD (threads, rs_thread_t, thread) rb_gc_mark(thread->handle);
    rb_gc_mark(threads->main);
}

void
rs_threads_clear(rs_threads_t *threads)
{
    RS_EACH_THREAD (threads, rs_thread_t, thread) free(thread);
    rs_map_free(&threads->by_handle);
    rs_map_free(&threads->shared_groups);
    RS_RELEASE(threads->groups);
    threads->numbered = 0;
}
