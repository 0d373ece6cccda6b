/* What the tracer's files share. Everything runs with the GVL of the tracer's Ractor. */
#ifndef RS_TRACE_STATE_H
#define RS_TRACE_STATE_H

#include <pthread.h>

#include "recording/recording.h"
#include "vm/hooks.h"

/* Keys that no method has: for Rbsight.label, the top level of a file, and on the public API any block. */
enum { RS_KEY_LABEL = 1, RS_KEY_FILE = 2, RS_KEY_BLOCK = 3 };

typedef struct {
    rs_frame_address_t depth;
    uintptr_t key; /* the iseq or C method's id, which the return event must repeat */
    uint32_t node;
} rs_shadow_frame_t;

/* The clock is read inside the hook, so one part of a call's cost lands in the callee and the rest in the caller. */
typedef struct {
    double in_callee, in_caller;
} rs_call_cost_t;

enum { RS_CALL_KINDS = 8 };

/* By the kinds of call in overhead.c. */
typedef struct {
    rs_call_cost_t traced[RS_CALL_KINDS];
    /* What such a call takes untraced when the callee does nothing. No estimate of the cost may eat into this. */
    rs_call_cost_t least[RS_CALL_KINDS];
} rs_costs_t;

/* The calls in progress on one fiber. Frame 0 is the fiber's root and is never popped. */
typedef struct {
    RS_VECTOR(rs_shadow_frame_t) frames; /* `count` is stale while this is the current one: see `top` */
    rs_execution_context_t fiber;
    uint64_t serial; /* its thread's; for ruby-prof, the fiber's object id */
    uint64_t suspended_at;
    VALUE inherited; /* an entry of vm/label_entries.h, whose labels stand above frame 0; or nil */
} rs_shadow_t;

typedef struct {
    rs_thread_t base;
    rs_shadow_t *shadow; /* of the fiber that it ran last */
    uint64_t left_at;    /* the clock when another thread took over */
    pthread_t native;    /* whose clock that was, if each has its own */
    bool clock_shared;   /* another Ruby thread has since used the same native one */
    bool finished;
} rs_traced_thread_t;

/* Object ids. */
typedef struct {
    uint64_t thread, fiber;
} rs_fiber_ids_t;

typedef struct {
    pthread_t native;
    uint64_t clock, wall_ns, cpu_ns;
    int64_t times_blocked;
} rs_cpu_reading_t;

/* A call that was seen lately. */
typedef struct {
    rs_method_key_t method;
    uint64_t caller; /* its node, plus the tracer's `epoch` */
    uint32_t node;
} rs_recent_call_t;

enum { RS_RECENT_CALLS = 4096 };

typedef struct {
    /* The hook's fast path reads only these. */
    rs_execution_context_t fiber; /* NULL sends the next event down the slow path */
    rs_shadow_frame_t *top, *last_frame;
    uint64_t last; /* the clock at the previous event */
    rs_recording_t *recording;
    uint64_t (*now)(void);
    uint64_t long_step;        /* a time between two events in which the thread may have lost its CPU */
    uint64_t epoch;            /* see rs_trace_forget_recent_calls() */
    uintptr_t safe_stack_page; /* these two only on another Ractor */
    volatile bool is_busy;     /* in the hook */

    rs_traced_thread_t *thread;
    rs_map_t shadows;                       /* by fiber */
    rs_map_t waited, suspended, cpu_waited; /* by node */
    rs_cpu_reading_t cpu_reading;           /* after the last long step */
    uint64_t resumed_at;                    /* the clock when recording last started or resumed */
    bool clock_per_thread;
    bool skipped_returns; /* on the public API, since the last call: its caller may be gone too */
    bool awaits_body;     /* on the public API: the next block is the body of the method that was just called */
    bool reads_frames;    /* RS_VM_FRAMES */

    rb_event_flag_t events;
    rs_hook_t hook; /* while it is installed */
    uint64_t start_ns, start_tsc;
    rs_execution_context_t base_fiber;
    bool counts_allocations, follows_files;
    rs_costs_t costs;

    rs_recent_call_t recent_calls[RS_RECENT_CALLS];

    bool for_ruby_prof; /* else the rest stays empty */
    RS_VECTOR(rs_fiber_ids_t) fibers;
    rs_map_t fiber_numbers;         /* by object id */
    rs_map_t calling_lines;         /* by node: the function in the high half, and the line in the low */
    RS_VECTOR(uint32_t) open_calls; /* each fiber's innermost node at the last flush */
} rs_trace_t;

static inline void
rs_trace_charge(rs_trace_t *trace, uint64_t now)
{
    trace->recording->tree.nodes.items[trace->top->node].amount += now - trace->last;
    trace->last = now;
}

/* When their methods may be freed, or their nodes. */
static inline void
rs_trace_forget_recent_calls(rs_trace_t *trace)
{
    trace->epoch += (uint64_t)1 << 32;
}

/* cpu_waits.c */

RS_COLD void rs_trace_note_long_step(rs_trace_t *trace, uint64_t now);

/* In a hook, if the current fiber's last event was the one before. */
RS_INLINE void
rs_trace_check_step(rs_trace_t *trace, uint64_t now)
{
    if (RS_UNLIKELY(now - trace->last > trace->long_step)) rs_trace_note_long_step(trace, now);
}

/* shadow_stack.c */

typedef enum { RS_SWITCH_UNANNOUNCED, RS_SWITCH_THREAD_BEGIN, RS_SWITCH_FIBER } rs_switch_cause_t;

/* Makes this the current fiber and charges the time up to `now`. A fiber met for the first time gets the real frames
 * above `floor`. False while paused, or when memory runs out. */
bool rs_trace_switch(rs_trace_t *trace, rs_execution_context_t fiber, rs_switch_cause_t cause, rs_frame_address_t floor,
                     uint64_t now);
rs_execution_context_t rs_trace_current_fiber(rs_trace_t *trace);
/* Replaces the current shadow stack by the real frames above `floor`. */
void rs_trace_rebuild(rs_trace_t *trace, rs_frame_address_t floor);
bool rs_trace_push(rs_trace_t *trace, rs_frame_address_t depth, uintptr_t key, uint32_t frame);
bool rs_trace_has_finished(rs_trace_t *trace, const rs_traced_thread_t *thread);
/* Charges the threads that are not running with their wait so far. */
void rs_trace_flush_waits(rs_trace_t *trace, uint64_t now);
/* Moves the calls in progress out from under the inherited labels whose blocks have ended. */
void rs_trace_drop_ended_labels(rs_trace_t *trace);
void rs_trace_mark_shadows(rs_trace_t *trace);
void rs_trace_drop_thread(rs_thread_t *thread, void *state);
void rs_trace_drop_shadows(rs_trace_t *trace);

/* frame_hook.c, which needs RS_VM_FRAMES, and public_hook.c */

rs_hook_t rs_trace_frame_hook(rs_trace_t *trace);
void rs_trace_ractor_hook(VALUE data, rb_trace_arg_t *event);
void rs_trace_public_hook(VALUE data, rb_trace_arg_t *event);

/* calls.c: what both hooks do off their fast paths. */

#define RS_TRACE_CALLS (RUBY_EVENT_CALL | RUBY_EVENT_C_CALL | RUBY_EVENT_B_CALL)
#define RS_TRACE_RETURNS (RUBY_EVENT_RETURN | RUBY_EVENT_C_RETURN | RUBY_EVENT_B_RETURN)
#define RS_TRACE_C_EVENTS (RUBY_EVENT_C_CALL | RUBY_EVENT_C_RETURN)
#define RS_TRACE_BLOCK_EVENTS (RUBY_EVENT_B_CALL | RUBY_EVENT_B_RETURN)

#define RS_BLOCK_PREFIX "block in "

static inline bool
rs_trace_is_block(const char *name)
{
    return !strncmp(name, RS_BLOCK_PREFIX, strlen(RS_BLOCK_PREFIX));
}

rs_function_t *rs_trace_function_of(rs_trace_t *trace, uint32_t frame);
uint32_t rs_trace_name_and_cache(rs_trace_t *trace, rs_method_key_t key, VALUE other_object, const rs_code_t *code);
const uint64_t *rs_trace_cached(rs_trace_t *trace, rs_method_key_t key);
uint32_t rs_trace_c_frame_of(rs_trace_t *trace, rs_method_key_t key);
/* `node` is the one that `frame` has got, below its fiber's `root`. */
void rs_trace_count_calls(rs_recording_t *recording, uint32_t root, uint32_t node, uint32_t frame, uint64_t calls);
void rs_trace_count_call(rs_trace_t *trace, uint32_t frame);
void rs_trace_call(rs_trace_t *trace, rs_frame_address_t depth, uintptr_t key, uint32_t frame);
void rs_trace_exclude_bookkeeping(rs_trace_t *trace);
void rs_trace_switch_context(rs_trace_t *trace, rs_execution_context_t fiber, rb_event_flag_t kind,
                             rs_frame_address_t floor, uint64_t now);
/* The frame of a method or a block, named now if the cache does not have it. */
uint32_t rs_trace_frame_of(rs_trace_t *trace, const rs_vm_frame_t *frame, bool is_block);

/* files.c, which needs RS_VM_FRAMES and the events of C methods. */

void rs_trace_on_compiled(VALUE data, rb_trace_arg_t *event);
/* False unless the code is a file's top level, and the innermost call is loading it. */
bool rs_trace_push_file(rs_trace_t *trace, rs_frame_address_t depth, const rs_code_t *code);

/* ruby_prof.c */

/* Counts from 1, and stands as the line in the frame of the fiber's root. 0 past the node limit. */
int32_t rs_trace_number_fiber(rs_trace_t *trace, uint64_t fiber_id, VALUE thread);
/* For the innermost call. */
void rs_trace_note_calling_line(rs_trace_t *trace);
void rs_trace_note_open_calls(rs_trace_t *trace);
void rs_trace_write_for_ruby_prof(void *state, rs_export_t *export, rs_buffer_t *doc);
void rs_trace_forget_for_ruby_prof(rs_trace_t *trace);

/* snapshot.c */

/* Looks at no real frame, and charges the time as the next event would. */
void rs_trace_charge_until_now(rs_trace_t *trace);
void rs_trace_zero_figures(rs_trace_t *trace);
void rs_trace_before_snapshot(void *state, rs_snapshot_kind_t kind);
void rs_trace_after_snapshot(void *state, rs_snapshot_kind_t kind);

/* tracer.c */

uint64_t rs_trace_tsc(void);
void rs_trace_flush(void *state);
/* Sets the figures to zero. */
void rs_trace_calibrate_again(rs_trace_t *trace, VALUE probes);
void rs_trace_note_ractor_start(rs_trace_t *trace);

#endif
