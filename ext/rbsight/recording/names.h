/* A recording's strings, functions and frames. They hold no Ruby object, so they outlive what they name.
 * Nothing here allocates an object unless it says so. */
#ifndef RS_RECORDING_NAMES_H
#define RS_RECORDING_NAMES_H

#include "format/document.h"
#include "util/map.h"
#include "util/pool.h"
#include "vm/private/frames.h"
#include "vm/weak.h"

#define RS_MAX_FUNCTIONS 500000
#define RS_MAX_LABEL_SETS 10000

typedef enum { RS_FUNCTION_RUBY, RS_FUNCTION_C, RS_FUNCTION_VM, RS_FUNCTION_NATIVE } rs_function_kind_t;

/* What reports need to know of a function beyond its kind; a profile calls it the role. */
typedef enum { RS_CATEGORY_PLAIN, RS_CATEGORY_JIT, RS_CATEGORY_LOOKUP, RS_CATEGORY_UNNAMED } rs_function_category_t;

typedef enum {
    RS_SHOWN,
    RS_HIDDEN_WITH_CALLEES, /* rbsight's: left out of the profile, with all that it calls */
    RS_HIDDEN_WITH_CALLERS, /* runs the block of Rbsight.profile: the profile starts below it */
    RS_HIDDEN_ALONE,        /* only the frame is left out, as for Rbsight.label, which runs the program's block */
    RS_SHOWN_RACTOR_NEW
} rs_visibility_t;

typedef struct {
    uint32_t name, file; /* strings; string 0 is empty */
    int32_t line;
    uint32_t kind;
    uint32_t library, category; /* a string, for native code; an rs_function_category_t */
    uint32_t unnamed_class;     /* keeps apart the methods of modules that have no name yet */
} rs_function_key_t;

typedef struct {
    rs_function_key_t key;
    uint32_t final_name;
    const rs_weak_t *owner; /* where `key.unnamed_class` is set */
    int32_t last_line;
    uint32_t path;        /* a string: the bytes of the file's name, which need not be text */
    bool is_in_method;    /* a method, or a block in one */
    uint64_t named_at_ns; /* of the epoch: a file that changed later no longer holds this code */
    rs_visibility_t visibility;
    bool is_attribute, has_block_as_body; /* known to the tracer only */
    bool is_core, lacks_probe;            /* written in Ruby as part of Ruby; as in rs_code_t */
} rs_function_t;

/* Tree nodes are code, or say in what context the nodes below them ran. A clause, of rescue or ensure, is only a
 * line: it never gets into the tree. */
typedef enum {
    RS_FRAME_CODE,
    RS_FRAME_NATIVE, /* the subject is a code address, which the recorder names at the export */
    RS_FRAME_THREAD,
    RS_FRAME_LABELS,
    RS_FRAME_STATE,
    RS_FRAME_CLASS, /* of new objects; the subject is from rs_names_class() */
    RS_FRAME_CLAUSE
} rs_frame_kind_t;

typedef enum {
    RS_STATE_NONE,
    RS_STATE_RUNNING,
    RS_STATE_GVL_WAIT,
    RS_STATE_BLOCKED,
    RS_STATE_CPU_WAIT,
    RS_STATE_GC_MARK,
    RS_STATE_GC_SWEEP,
    RS_STATE_COUNT
} rs_state_t;

/* What kind of machine code a running thread is in. */
typedef enum {
    RS_TIER_NONE,
    RS_TIER_JIT,
    RS_TIER_INTERPRETER,
    RS_TIER_SIDE_EXIT, /* the interpreter, in a frame that JIT code gave up on */
    RS_TIER_VM,
    RS_TIER_LOOKUP,
    RS_TIER_EXTENSION,
    RS_TIER_COMPILER,
    RS_TIER_COUNT
} rs_tier_t;

/* Why a running thread is not in JIT code, though a JIT is on. docs/jit.md lists them. */
typedef enum {
    RS_JIT_REASON_NONE,
    RS_JIT_REASON_CALLED_ONCE,
    RS_JIT_REASON_FEW_CALLS,
    RS_JIT_REASON_WARMING_UP,
    RS_JIT_REASON_REFUSED,
    RS_JIT_REASON_NOT_COMPILED,
    RS_JIT_REASON_JIT_OFF,
    RS_JIT_REASON_TRACED,
    RS_JIT_REASON_RESCUE,
    RS_JIT_REASON_SIDE_EXIT,
    RS_JIT_REASON_OVERFLOW,
    RS_JIT_REASON_BIG_INTEGER,
    RS_JIT_REASON_KEYWORD_SPLAT,
    RS_JIT_REASON_MEGAMORPHIC,
    RS_JIT_REASON_METHOD_MISSING,
    RS_JIT_REASON_DYNAMIC_CALL,
    RS_JIT_REASON_YIELD,
    RS_JIT_REASON_INSTANCE_VARIABLE,
    RS_JIT_REASON_ESCAPE,
    RS_JIT_REASON_COMPILING,
    RS_JIT_REASON_STALE_CONSTANT,
    RS_JIT_REASON_CHANGES_CONSTANT,
    RS_JIT_REASON_CHANGES_METHOD,
    RS_JIT_REASON_INVALIDATES,
    RS_JIT_REASON_COUNT
} rs_jit_reason_t;

/* What a blocked thread waits for, where the VM tells. */
typedef enum { RS_CAUSE_NONE, RS_CAUSE_LOCK, RS_CAUSE_JOIN, RS_CAUSE_IO, RS_CAUSE_COUNT } rs_cause_t;

typedef struct {
    uint32_t kind;
    uint32_t subject; /* a function, a thread group, a string of labels or a state */
    int32_t line;     /* beside a state, tier + RS_TIER_COUNT * JIT reason; or if it is blocked, the cause */
} rs_frame_t;

/* A function whose owner may yet get a name. */
typedef struct {
    rs_weak_t *owner;
    uint32_t function, name_start, name_size;
} rs_unnamed_class_t;

typedef struct {
    rs_pool_t strings, function_keys, frames;
    RS_VECTOR(rs_function_t) functions;
    RS_VECTOR(rs_unnamed_class_t) unnamed_classes;
    size_t weak_count; /* the unnamed classes from here on keep their owners alive */
    rs_map_t holders;  /* unnamed module => its reference, while that is strong */
    rs_buffer_t scratch;
    const char *own_folder;
    bool keeps_first_names; /* a class that has none yet stays anonymous */
    size_t label_sets;
    uint64_t lost_functions, lost_label_sets;
} rs_names_t;

/* Where the limits above or the memory run out, these give function 0 and frame 0, which are "(truncated)". */
#define RS_TRUNCATED 0

bool rs_names_init(rs_names_t *names, const char *own_folder);
void rs_names_free(rs_names_t *names);

uint32_t rs_names_string(rs_names_t *names, const char *text);
/* Interns the scratch buffer, and empties it. */
uint32_t rs_names_take_scratch(rs_names_t *names);
uint32_t rs_names_ruby_string(rs_names_t *names, VALUE string);
uint32_t rs_names_function(rs_names_t *names, const rs_code_t *code);
/* A stand-in whose name is a class's, so that this too is as it stands when recording ends. */
uint32_t rs_names_class(rs_names_t *names, VALUE klass);
uint32_t rs_names_id(rs_names_t *names, ID id);
/* A function that stands for no code, such as "(thread)". */
uint32_t rs_names_pseudo_function(rs_names_t *names, const char *name);
/* One that is not Ruby's. Its source is shown only if it has not changed since `built_at_ns`. */
uint32_t rs_names_foreign_function(rs_names_t *names, const rs_function_key_t *key, uint64_t built_at_ns);
uint32_t rs_names_frame(rs_names_t *names, rs_frame_t frame);
/* `labels` holds a NUL after each key and each value. */
uint32_t rs_names_labels_frame(rs_names_t *names, VALUE labels);
uint32_t rs_names_labels_frame_of(rs_names_t *names, const char *labels, size_t size);

void rs_names_mark(const rs_names_t *names);
/* Lets go of the unnamed owners seen so far. Allocates objects. */
void rs_names_make_weak(rs_names_t *names);
/* Gives their present names to the owners that had none. Call rs_weak_finish_sweep() first. */
void rs_names_update(rs_names_t *names);

/* What is not UTF-8 has yet to be converted: see util/text.h. */
static inline const char *
rs_names_text(const rs_names_t *names, uint32_t string)
{
    return rs_pool_at(&names->strings, string);
}

/* Writes a string as an entry of a document's map. */
void rs_names_put(const rs_names_t *names, rs_buffer_t *doc, const char *key, uint32_t string);
/* Likewise, any text from a buffer with `defers_conversion`. */
void rs_names_put_deferred(rs_buffer_t *doc, const char *key, const char *text, size_t size);

static inline rs_frame_t
rs_names_frame_at(const rs_names_t *names, uint32_t frame)
{
    return *(const rs_frame_t *)rs_pool_at(&names->frames, frame);
}

static inline uint32_t
rs_names_code_frame(rs_names_t *names, uint32_t function, int line)
{
    return rs_names_frame(names, (rs_frame_t){.kind = RS_FRAME_CODE, .subject = function, .line = line});
}

/* NULL for a frame that is no code. */
static inline const rs_function_t *
rs_names_function_of(const rs_names_t *names, uint32_t frame)
{
    rs_frame_t found = rs_names_frame_at(names, frame);

    return found.kind == RS_FRAME_CODE ? &names->functions.items[found.subject] : NULL;
}

#endif
