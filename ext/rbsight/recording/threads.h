/* The threads that a recording has registered. The first few hundred get a group each; later ones share a group by
 * name, so that thread churn takes bounded memory. Nothing here allocates an object, unless it says so. */
#ifndef RS_RECORDING_THREADS_H
#define RS_RECORDING_THREADS_H

#include "recording/names.h"

typedef struct {
    uint32_t name;   /* a string */
    uint32_t number; /* 1 for the main thread; 0 for a shared group */
    uint64_t threads;
} rs_thread_group_t;

typedef struct {
    VALUE handle; /* pinned until the thread has ended */
    uint64_t serial;
    uint32_t group;
    uint32_t name; /* a string, from the last time that Ruby was asked; or 0 */
    bool ended;
    /* The recorder's own state follows, zeroed at first. */
} rs_thread_t;

typedef struct {
    rs_names_t *names;
    size_t record_size;
    rs_map_t by_handle;
    rs_map_t shared_groups; /* name + 1 => group + 1 */
    RS_VECTOR(rs_thread_group_t) groups;
    VALUE main;
    uint64_t registered;
    uint32_t numbered;
} rs_threads_t;

#define RS_EACH_THREAD(threads, type, thread) RS_MAP_EACH_POINTER (&(threads)->by_handle, type, thread)

/* Guards a recording's tables wherever a thread without the GVL may read them, as for a checkpoint. */
void rs_tables_lock(void);
bool rs_tables_try_lock(void);
void rs_tables_unlock(void);

/* For what is no Ruby thread. RS_NONE when memory runs out. */
uint32_t rs_threads_named_group(rs_threads_t *threads, const char *name);
/* For the threads of other tables. It is shared on demand, or if there are many. RS_NONE when memory runs out. */
uint32_t rs_threads_add_group(rs_threads_t *threads, uint32_t name, bool shared);
/* Finds or adds; NULL when memory runs out. */
rs_thread_t *rs_threads_register(rs_threads_t *threads, VALUE handle);
/* A frame for the root of the thread's part of the tree. */
uint32_t rs_threads_frame(rs_threads_t *threads, const rs_thread_t *thread);
bool rs_threads_has_ended(const rs_thread_t *thread);
/* Without RS_VM_FRAMES, a thread's name and end are known only by asking Ruby. Watching asks as threads come and go;
 * the other asks now, which allocates, and may raise or switch threads. Both do nothing with RS_VM_FRAMES. */
void rs_threads_watch(rs_threads_t *threads);
void rs_threads_stop_watching(void);
void rs_threads_ask_ruby(void);
void rs_threads_update_names(rs_threads_t *threads);
/* Forgets the threads that have ended, after passing each to `on_exit` if that is given, and marks the others. */
void rs_threads_mark(rs_threads_t *threads, void (*on_exit)(rs_thread_t *, void *), void *data);
/* Forgets all threads and groups. */
void rs_threads_clear(rs_threads_t *threads);

#endif
