/* What the sampler's files share.
 *
 * A trigger says when. The capture function then copies raw frames into the thread's own ring, and nothing more. The
 * consumer has two steps. Collecting unwinds each capture, and logs how it differs from the thread's last. Naming
 * turns the log into the tree, and needs the VM to stand still: it runs as a GC marks, at a safepoint, or while nobody
 * holds the GVL. Every GC has the rings collected before it frees or moves anything.
 *
 * Locks, in the order in which they are taken: the tables, the log, a thread, Ruby's scheduler (only ever tried).
 * The GC only tries the first, and nothing that may wait for Ruby is done under the others. */
#ifndef RS_SAMPLE_STATE_H
#define RS_SAMPLE_STATE_H

#include <pthread.h>

#include "recording/recording.h"
#include "sample/native/machine_sample.h"
#include "tables/history.h"
#include "tables/interval.h"
#include "tables/lock_spans.h"
#include "tables/thread_clock.h"
#include "tables/weights.h"
#include "util/ring.h"
#include "vm/private/scheduler.h"
#include "vm/waiting.h"

typedef struct rs_sampler rs_sampler_t;

typedef enum {
    RS_EVENT_TIME,     /* only time, for earlier or later samples to share */
    RS_EVENT_RUNNING,  /* a sample */
    RS_EVENT_WAITING,  /* a sample of the waits that are too short to have a stack each, or whose ends are unknown */
    RS_EVENT_WAIT,     /* one wait, with its exact length */
    RS_EVENT_PAST_WAIT /* the same, found afterwards: its stack is to be believed only if it ends in a way to wait */
} rs_sample_kind_t;

typedef enum {
    RS_STACK_OWN,       /* of the calling thread, or of one that cannot run meanwhile */
    RS_STACK_ASLEEP,    /* of one that may wake at any moment */
    RS_STACK_SAME,      /* as the thread's last capture */
    RS_STACK_SAME_WAIT, /* as its last RS_EVENT_WAITING */
    RS_STACK_UNKNOWN
} rs_stack_source_t;

/* What an RS_EVENT_TIME says of the thread's samples since its `start_ns`. */
typedef enum { RS_MARK_NONE, RS_MARK_ENTRY, RS_MARK_FILE } rs_mark_t;

/* Times count from the start of the recording. */
typedef struct {
    rs_sample_kind_t kind;
    rs_stack_source_t stack;
    rs_state_t state;
    rs_tier_t tier;            /* set by the consumer */
    uint64_t start_ns, end_ns; /* only a wait knows its start */
    uint64_t weight_ns;        /* a sample's interval, or a wait's length */
    rs_spent_t spent;          /* by the thread since its last capture, besides such a wait */
    rs_mark_t mark;
    rs_jit_reason_t jit_reason; /* set by the consumer */
    union {
        rs_vm_waiting_t waiting; /* set by the capture of a sample */
        struct {
            uint64_t serial;              /* 0 unless it is kept singly */
            uint32_t labels;              /* of a request, in the table of entries; else RS_NONE */
            rs_execution_context_t fiber; /* NULL if it had the whole thread */
        } entry;
        uint32_t file_frame;
    };
} rs_sample_t;

/* A sample that has been named and not yet counted, as a mark may still move it. */
typedef struct {
    rs_sample_t sample;
    rs_execution_context_t fiber;
    uint32_t node;   /* 0 if it has no stack */
    uint32_t joined; /* the number of a thread, or 0 */
} rs_pending_sample_t;

/* In a ring. The frames follow, then whether each is an entry, and last the machine stack. */
typedef struct {
    rs_sample_t sample;
    uint32_t size, frame_count;
    bool cut, has_jit_return, has_registers;
    rs_execution_context_t fiber;
    rs_unwinder_t registers;
} rs_capture_t;

/* These are reused and never freed, so a late signal or hook finds at worst that one is not the thread's any more. */
typedef struct rs_sampled_thread {
    atomic_bool is_locked; /* whoever has locked it may write to the ring */
    _Atomic(rs_sampler_t *) sampler;
    VALUE handle;      /* pinned; 0 if it is no Ruby thread */
    rs_vm_thread_t vm; /* NULL then, and on the public API */
    char name[40];     /* if it is no Ruby thread */

    /* Under its own lock. */
    rs_ring_t ring;
    rs_thread_clock_t clock;
    long kernel_id;
    const void *home; /* stands for the native thread on which it last ran */
    bool is_sampled, shares_native_thread;
    atomic_bool is_suspended, has_ended;
    uint64_t suspended_ns;
    _Atomic uint64_t ready_ns; /* since when it has been in the GVL's queue, or 0 */
    uint64_t random;
    uint64_t sampled_until_ns, compiled_ns; /* when it was last sampled, and last compiled a file */
    int64_t until_sample_ns, until_wait_sample_ns;
    rs_sample_t deferred_waits[2]; /* blocked and queued, until a safepoint gives them a stack */

    /* Of the triggers. */
    struct rs_native_thread *native;
    _Atomic uint64_t due_ns[RS_STATE_COUNT];
    struct {
        uint64_t at_ns, cpu_ns, since_ns, unreported_ns, fingerprint;
        rs_state_t state; /* RS_STATE_NONE unless it was asleep */
        bool is_queued;
    } polled;
    VALUE fiber; /* the one that it runs under a scheduler, or 0 */
    rs_execution_context_t fiber_context;

    /* Under the log's lock: the last stack that was logged. */
    RS_VECTOR(rs_vm_frame_t) stack;
    uint64_t stack_epoch; /* after a GC, equal addresses no longer mean equal code */
    bool has_stack;

    /* Under the tables' lock. */
    uint32_t group;           /* plus one */
    RS_VECTOR(uint32_t) path; /* the node of each frame of that stack */
    uint32_t path_root;
    bool has_path, path_is_cut;
    rs_batch_t running, waiting;
    uint64_t cpu_wait_ns, all_cpu_ns;
    rs_span_t last_span;
    RS_VECTOR(rs_pending_sample_t) pending;
    rs_pending_sample_t last_wait; /* the last RS_EVENT_WAITING */
    rs_history_t history;
} rs_sampled_thread_t;

/* Says when to sample. Every function is optional. */
typedef struct {
    /* With the GVL, as sampling starts or resumes, and as it pauses or ends; and in the GC. The log is locked. */
    void (*start)(rs_sampler_t *sampler);
    void (*stop)(rs_sampler_t *sampler);
    void (*mark)(rs_sampler_t *sampler);
    /* With the log locked. */
    void (*thread_started)(rs_sampled_thread_t *thread);
    void (*thread_ended)(rs_sampled_thread_t *thread);
    /* On the thread itself, which is new on this native thread. Nothing is locked. */
    void (*thread_moved)(rs_sampled_thread_t *thread);
    /* On the thread itself, which is locked, as it lets go of the GVL and when it has it back. */
    void (*thread_suspended)(rs_sampled_thread_t *thread);
    void (*thread_resumed)(rs_sampled_thread_t *thread, uint64_t ran_ns);
    /* On the sampler's own thread, with the log locked. Returns the most time that may pass until the next call. */
    uint64_t (*poll)(rs_sampler_t *sampler);
    /* At a safepoint of the main Ractor. Nothing is locked. */
    void (*job)(rs_sampler_t *sampler);
} rs_trigger_t;

/* The samples of threads that had the same origin, and each ended too soon to be sure of one. */
typedef struct {
    rs_batch_t running, waiting;
    uint32_t fallback; /* the node of their block */
} rs_brief_threads_t;

struct rs_sampler {
    rs_recording_t *recording;
    const rs_trigger_t *triggers[5];         /* the first samples running time; NULL ends them */
    rs_reading_t *fake_clocks, fake_reading; /* in a test */
    rs_machine_t *machine;                   /* NULL without timers or an unwinder */
    int start_error;
    rs_interval_t interval;
    bool has_timers, hears_of_waits, can_poll, measures_waits;

    _Atomic uint64_t epoch, settled_epoch; /* count the GC's markings, and those after which it has moved all it will */
    atomic_uint capturing;
    _Atomic uint64_t running_samples, dropped_samples, cost_ns;

    /* Under the log's lock. */
    bool is_running;
    RS_VECTOR(rs_sampled_thread_t *) threads;
    rs_map_t by_handle;
    rs_stack_copy_t *copy;
    rs_buffer_t snapshot;
    rs_buffer_t log, log_being_named;
    rs_sampled_thread_t *fibers; /* the row of those that wait under a scheduler */
    rs_map_t waiting_fibers;     /* under that row's lock */
    uint64_t log_epoch;          /* counts the markings before which the rings were collected */
    VALUE first_threads;         /* while starting, on the public API */
    uint64_t resumed_ns, polled_ns, alert_until_ns;
    _Atomic uint64_t rest_until_ns;
    uint64_t naming_asked_ns; /* 0 once that has been done */
    struct {
        pthread_t thread;
        pthread_cond_t wake;
        bool exists, stopping;
        _Atomic uint64_t cpu_ns;
    } background;

    /* Under the tables' lock. */
    rs_map_t brief_threads; /* by the frame of their origin */
    rs_lock_spans_t locks;
};

#define RS_EACH_SAMPLED_THREAD(sampler, thread)                                                                        \
    for (size_t at_ = 0; at_ < (sampler)->threads.count; at_++)                                                        \
        for (rs_sampled_thread_t * (thread) = (sampler)->threads.items[at_]; (thread); (thread) = NULL)

#define RS_CALL_TRIGGERS(sampler, function, ...)                                                                       \
    for (const rs_trigger_t *const *each_ = (sampler)->triggers; *each_; each_++)                                      \
        if ((*each_)->function) (*each_)->function(__VA_ARGS__)

/* locks.c: these belong to the process, since Ruby's thread hooks cannot be removed. */

void rs_sampler_lock_log(void);
void rs_sampler_unlock_log(void);
/* Gives up the log's lock until the condition is signalled, or for so long. */
void rs_sampler_wait(pthread_cond_t *condition, uint64_t duration_ns);
/* The one that is recording, or NULL. It stays valid while the log is locked, and under the main Ractor's GVL. */
rs_sampler_t *rs_sampler_current(void);
void rs_sampler_set_current(rs_sampler_t *sampler);
void rs_sampled_thread_lock(rs_sampled_thread_t *thread);

static inline bool
rs_sampled_thread_try(rs_sampled_thread_t *thread)
{
    return !atomic_exchange_explicit(&thread->is_locked, true, memory_order_acquire);
}

static inline void
rs_sampled_thread_unlock(rs_sampled_thread_t *thread)
{
    atomic_store_explicit(&thread->is_locked, false, memory_order_release);
}

/* threads.c, with the log locked. */

rs_sampled_thread_t *rs_sampled_threads_find(const rs_sampler_t *sampler, VALUE handle);
/* Finds or adds a Ruby thread; NULL when memory runs out. */
rs_sampled_thread_t *rs_sampled_threads_add(rs_sampler_t *sampler, VALUE handle);
rs_sampled_thread_t *rs_sampled_threads_add_other(rs_sampler_t *sampler, const char *name, long kernel_id);
/* Counts its time from now, or no longer. */
void rs_sampled_thread_set_sampled(rs_sampled_thread_t *thread, bool sampled);
void rs_sampled_thread_end(rs_sampled_thread_t *thread);
void rs_sampled_threads_end_killed(rs_sampler_t *sampler);
void rs_sampled_thread_free_ring(rs_sampled_thread_t *thread);
/* Also needs the tables, and an empty log. */
void rs_sampled_threads_drop_ended(rs_sampler_t *sampler);
void rs_sampled_threads_clear(rs_sampler_t *sampler);

/* capture.c, with the thread locked. All is safe in a signal handler, but for stacks on the public API. */

uint64_t rs_sampler_now_ns(const rs_sampler_t *sampler);
uint64_t rs_sampler_own_sleeps(const rs_sampler_t *sampler);
rs_reading_t rs_sampler_read_own_clocks(const rs_sampler_t *sampler);
/* `context` holds the registers if a signal has interrupted the thread; `fiber` is NULL for the one that it runs.
 * False if the sample is lost, and then its time is left to other samples. */
bool rs_capture(rs_sampled_thread_t *thread, rs_sample_t sample, const void *context, rs_execution_context_t fiber);
/* As the GC marks: lets the captures in progress end, and if it may move objects, begins no other until it is done. */
void rs_capture_exclude_gc(rs_sampler_t *sampler, bool may_move);

/* waits.c, with the thread locked unless it says otherwise. */

/* With the GVL and nothing locked. False if this Ruby does not tell of them. */
bool rs_waits_watch(bool by_hand);
/* With nothing locked, on a thread that has the GVL: adds it if it is new. */
rs_sampled_thread_t *rs_waits_own_thread(VALUE handle);
void rs_waits_end_own_thread(rs_sampled_thread_t *thread);
void rs_waits_suspend(rs_sampled_thread_t *thread);
void rs_waits_resume(rs_sampled_thread_t *thread, bool has_moved);
/* Captures a wait if it is long, or its turn has come. Returns whether it did. */
bool rs_waits_count(rs_sampled_thread_t *thread, rs_sample_t wait, uint64_t interval_ns, rs_execution_context_t fiber);
/* Brings any thread's time up to this moment. Without the GVL, only that of a thread that is suspended. */
void rs_waits_flush(rs_sampled_thread_t *thread, bool has_gvl);

/* collect.c, with the log locked. */

/* In the log. If the stack has changed, its new frames follow. */
typedef struct {
    rs_sampled_thread_t *thread;
    rs_sample_t sample;
    rs_execution_context_t fiber;
    uint32_t kept_frames, new_frames;
    bool cut;
} rs_log_entry_t;

#define RS_EACH_LOG_ENTRY(log, entry)                                                                                  \
    for (const rs_log_entry_t *(entry) = (const void *)(log)->bytes;                                                   \
         (log)->size && (const uint8_t *)(entry) < (log)->bytes + (log)->size;                                         \
         (entry) = (const void *)((const rs_vm_frame_t *)((entry) + 1) + (entry)->new_frames))

void rs_collect(rs_sampler_t *sampler);
/* For a GC that cannot have the log named. */
void rs_collect_mark_logs(const rs_sampler_t *sampler);

/* consumer.c, with the tables locked. */

/* With the log locked, too. On a Ruby thread outside the GC naming may wait for Ruby, so it must be `unlocking`. */
void rs_consumer_name_log(rs_sampler_t *sampler, bool unlocking);
/* Gives every sample its weight. The log must be locked. */
void rs_consumer_flush(rs_sampler_t *sampler);
void rs_consumer_flush_ended(rs_sampled_thread_t *thread);
void rs_consumer_clear(rs_sampler_t *sampler);

/* marks.c */

/* On the thread itself, with the GVL and nothing locked. The second takes the data of a script_compiled event. */
void rs_marks_end_entry(rs_sampler_t *sampler, const rs_ended_entry_t *entry);
void rs_marks_compile_file(rs_sampler_t *sampler, VALUE iseq);
/* With the tables locked. They move pending samples: from middleware to the route, and from `loader` to the file. */
void rs_marks_apply_route(rs_sampled_thread_t *thread, const rs_sample_t *mark);
void rs_marks_apply_file(rs_sampled_thread_t *thread, const rs_sample_t *mark, uint32_t loader);
/* How many of the last pending samples a checkpoint should leave, as their request will soon have a route. */
size_t rs_marks_count_unsettled(const rs_sampled_thread_t *thread);

/* wait_causes.c, with the tables locked. */

rs_cause_t rs_wait_cause(const rs_recording_t *recording, const rs_sample_t *sample);
uint32_t rs_wait_joined_number(const rs_recording_t *recording, const rs_sample_t *sample);
void rs_wait_note_locks(rs_sampler_t *sampler, const rs_pending_sample_t *pending, uint64_t start_ns);
void rs_wait_write_locks(const rs_sampler_t *sampler, const rs_export_t *export, rs_buffer_t *doc);

/* hook.c and gc_marking.c, with the GVL and nothing locked. */

void rs_sampler_add_hook(void);
void rs_sampler_remove_hook(void);
void rs_sampler_mark(void *state);

/* background.c */

/* With nothing locked. Returns 0 or an errno. */
int rs_background_start(rs_sampler_t *sampler);
void rs_background_stop(rs_sampler_t *sampler);
/* Off Ruby's threads, with both locks. True once all that was logged at the first call has been named. */
bool rs_background_have_log_named(rs_sampler_t *sampler, uint64_t *asked_ns);

#endif
