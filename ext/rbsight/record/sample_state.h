/* What the sampler's files share.
 *
 * A sample goes through three hands. The ticker thread, or a signal handler on its behalf, copies raw frames. The
 * ticker logs how they differ from that thread's previous sample. Later the log is drained into the tree, which
 * means naming methods, and so needs the VM to stand still: at the start of a GC, at a safepoint, in JIT code or while
 * nobody holds the GVL. As every GC drains the log before it frees or moves anything, the log needs no marking.
 *
 * `lock` guards all of this and the recording's tables. It is taken before the scheduler's lock. */
#ifndef RS_SAMPLE_STATE_H
#define RS_SAMPLE_STATE_H

#include "record/machine_sample.h"
#include "record/recording.h"
#include "vm/scheduler.h"
#include "vm/stack_copy.h"

/* A run of ticks. Times count from the start of the recording. */
typedef struct {
    uint64_t start_ns, end_ns;
    uint64_t weight_ns;
    uint32_t samples;
    rs_state_t state;
    rs_tier_t tier;
    bool is_blind; /* the ticker was away, and only the outer frames of the stack are known to have stayed */
    uint32_t known_frames;
} rs_run_t;

typedef struct {
    rs_thread_t base;
    rs_vm_thread_t vm;
    uint64_t born_ns;

    /* As the kernel sees it. */
    pthread_t native;
    long kernel_id;
    uint64_t cpu_ns, counted_cpu_ns; /* at the last look, and at the last sample that was weighed by it */
    bool runnable, on_cpu, weighed;

    /* The ticker's view. */
    RS_VECTOR(rs_vm_frame_t) stack; /* of the last sample */
    uint64_t stack_epoch;           /* after a GC, equal addresses no longer mean equal code */
    rs_tier_t tier;                 /* of the last sample */
    size_t steady_frames;           /* how many have stayed since the last run, plus one; 0 if all have */
    uint64_t fingerprint;
    uint32_t still_ticks, next_close_look; /* both count ticks since it last moved */
    size_t roster_slot;
    uint64_t sampled_until_ns, sampled_until_tick;
    bool has_stack, in_blocking_region, waits_for_gvl;
    bool stack_is_tentative; /* `unseen` is for the stack that it has, unless a signal gets through first */
    rs_run_t run;            /* with that stack, not logged yet */
    rs_run_t unseen;         /* for which no stack could be had yet */
    rs_run_t asleep;         /* M:N threads only: without the GVL, since its stack was last read */
    uint64_t dropped_ns;

    /* The drain's view: the tree node of each frame of the last logged stack. */
    RS_VECTOR(uint32_t) path;
    uint32_t path_root;
    bool path_is_cut;
} rs_sampled_thread_t;

/* Apart from the threads' own records, so that a tick passes over idle ones without touching their memory. */
typedef struct {
    rs_sampled_thread_t *thread;
    rs_vm_thread_t vm;
    uint64_t due_tick;
} rs_roster_entry_t;

typedef struct {
    rs_recording_t *recording;
    RS_VECTOR(rs_roster_entry_t) roster;
    pthread_mutex_t lock;
    rs_stack_copy_t *copy; /* scratch */
    rs_buffer_t snapshot;  /* scratch */
    rs_buffer_t log;
    uint64_t epoch;      /* counts the GC's marks */
    bool may_be_moving;  /* the GC has marked since a tick last found it idle, and may be compacting */
    bool signal_is_lent; /* the program is inside `trap` */
    bool mn_threads, wants_drain;
    uint64_t ticks, last_tick_ns, drains;
    uint64_t blind_until_ns;    /* the end of the last checkpoint that kept the ticker from several ticks */
    uint64_t patient_from_tick; /* until then, no signal goes to a thread that has neither the GVL nor a CPU */
    uint64_t cost_ns;           /* spent on the program's own threads, or in their place */
    bool took_holders_core;     /* the last tick did */
} rs_sampling_t;

extern rs_sampling_t rs_sampling;

#define RS_EACH_SAMPLED_THREAD(thread) RS_EACH_THREAD (&rs_sampling.recording->threads, rs_sampled_thread_t, thread)

static inline rs_sampled_thread_t *
rs_sampled_thread(VALUE handle)
{
    const uint64_t *found = rs_map_find(&rs_sampling.recording->threads.by_handle, handle, 0);

    return found ? (rs_sampled_thread_t *)(uintptr_t)*found : NULL;
}

/* The GC marks, and so waits for our lock, before it moves anything. */
static inline bool
rs_stacks_are_readable(rs_state_t gc_state)
{
    return gc_state == RS_STATE_NONE || !rs_sampling.may_be_moving;
}

/* sample_signal.c */

typedef struct {
    bool has_stack; /* in the scratch copy */
    rs_state_t gc_state;
    rs_tier_t tier;
    uint64_t held_up_ns;
    bool is_displaced; /* a system call that began after the tick has collected the signal */
    bool shares_core;  /* with the ticker, which has thus kept it from running */
} rs_answer_t;

/* Both are false if the thread did not answer in time. */
bool rs_signal_holder(const rs_sampled_thread_t *thread, rs_answer_t *answer);
bool rs_signal_without_gvl(const rs_sampled_thread_t *thread, rs_answer_t *answer);

/* sample_log.c */

/* Makes the scratch copy the thread's current stack. False if that is the stack it already had. */
bool rs_log_stack(rs_sampled_thread_t *thread);
/* Adds ticks to the thread's current stack. */
void rs_log_run(rs_sampled_thread_t *thread, rs_run_t run);
/* Names what is logged and adds it to the tree. The VM must stand still. */
void rs_log_drain(void);
/* Adds the thread's open run too. It names nothing, but the log must be empty. */
void rs_log_settle_thread(rs_sampled_thread_t *thread);

/* sample_tick.c */

/* Samples every thread. Returns how long it held up the program. */
uint64_t rs_sample_tick(uint64_t now_ns);
/* Logs the ticks that passed over a thread while it was idle. */
void rs_sample_catch_up(rs_sampled_thread_t *thread);
/* With the GVL: samples an M:N thread that has not run since the ticks that found it without. */
void rs_sample_sleeper(rs_sampled_thread_t *thread);
/* Samples the calling Ruby thread, if it is one of ours, for the ticks that could not. */
void rs_sample_own_stack(void);

/* ticker.c */

void rs_ticker_init(void);
/* Returns 0 or an errno. */
int rs_ticker_start(void);
/* Once paused, the ticker touches nothing, and has no checkpoint under way. */
void rs_ticker_set_ticking(bool ticking);
void rs_ticker_stop(void);
uint64_t rs_ticker_cpu_ns(void);

#endif
