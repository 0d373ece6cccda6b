/* Call sites and their inline caches. Everything here needs RS_VM_CALL_SITES. */
#ifndef RS_VM_PRIVATE_CALL_DATA_H
#define RS_VM_PRIVATE_CALL_DATA_H

#include "vm/private/frames.h"
#include "vm/private/headers.h"

/* vm_callinfo.h is not among the packaged headers, so these two mirror its structs, under the layout check. */
typedef struct {
    VALUE flags, klass;
    const void *method;
} rs_call_cache_t;

typedef struct {
    VALUE info;
    const rs_call_cache_t *cache;
} rs_call_data_t;

typedef const rs_call_data_t *rs_site_t;

/* Packed into a word when the low bit is set, else an object on the heap. */
static inline ID
rs_vm_site_name(rs_site_t site)
{
    return site->info & 1 ? site->info >> 32 : ((const VALUE *)site->info)[2];
}

typedef enum {
    RS_SITE_FIXED,
    RS_SITE_VARIADIC,
    RS_SITE_SEND,
    RS_SITE_SUPER,
    RS_SITE_ZSUPER,
    RS_SITE_RESPOND_TO,
    RS_SITE_KIND_OF,
    RS_SITE_METHOD_MISSING, /* known only from the calls themselves */
    RS_SITE_OPERATOR,       /* has an instruction of its own, which skips the cache for core classes */
    RS_SITE_KIND_COUNT
} rs_site_kind_t;

extern const char *const RS_SITE_KIND_NAMES[RS_SITE_KIND_COUNT];

/* What the source says of a site. */
typedef struct {
    ID name; /* 0 for super */
    rs_site_kind_t kind;
    int line, node_id;
    unsigned arguments;     /* their number, then a bit each for a block, a keyword splat, keywords and a splat */
    bool stores_cache_late; /* only once a C method has returned, as the instruction works on a copy of the site */
} rs_site_info_t;

typedef enum { RS_CACHE_EMPTY, RS_CACHE_VALID, RS_CACHE_STALE } rs_cache_state_t;

/* What its cache holds now. The rest is set only in a valid one. */
typedef struct {
    rs_cache_state_t state;
    VALUE klass, owner; /* nil where Ruby code must not see them */
    ID method;
    bool is_send, is_indirect; /* the method is Kernel#send; or an alias or the like, whose events bear another name */
} rs_cache_info_t;

#ifdef RS_PRIVATE_VM
RS_INLINE bool
rs_vm_is_site_of(const struct rb_iseq_constant_body *body, VALUE word)
{
    VALUE offset = word - (VALUE)body->call_data;

    return offset < body->ci_size * sizeof(rs_call_data_t) && !(offset % sizeof(rs_call_data_t));
}

/* What follows a site is a block's iseq or none; the next instruction would be an address in the VM's code. */
RS_INLINE bool
rs_vm_is_block_operand(VALUE word)
{
    return !word || rs_vm_is_imemo(word, imemo_iseq);
}

/* The site that the frame is calling from, or NULL. It is the instruction's last operand, or the one before. */
RS_INLINE rs_site_t
rs_vm_site_at(rs_frame_address_t depth)
{
    const rb_control_frame_t *cfp = (const rb_control_frame_t *)depth;

    if (!cfp->pc || !cfp->iseq) return NULL;

    const struct rb_iseq_constant_body *body = cfp->iseq->body;
    size_t position = (size_t)(cfp->pc - body->iseq_encoded);
    if (position < 2 || position > body->iseq_size) return NULL;
    if (rs_vm_is_site_of(body, cfp->pc[-1])) return (rs_site_t)cfp->pc[-1];
    /* In a short instruction, that word is the last of the one before. */
    return rs_vm_is_site_of(body, cfp->pc[-2]) && rs_vm_is_block_operand(cfp->pc[-1]) ? (rs_site_t)cfp->pc[-2] : NULL;
}

/* Where rs_vm_site_at() found `site`, as rs_vm_each_site() counts. */
static inline size_t
rs_vm_position_of(rs_frame_address_t depth, rs_site_t site)
{
    const rb_control_frame_t *cfp = (const rb_control_frame_t *)depth;

    return (size_t)(cfp->pc - cfp->iseq->body->iseq_encoded) - (cfp->pc[-1] == (VALUE)site ? 1 : 2);
}
#else
#define rs_vm_site_at(depth) ((rs_site_t)NULL)
#endif

/* Only then may the cache's class and method be followed: a cleared cache's are dangling. */
static inline bool
rs_vm_cache_is_filled(const rs_call_cache_t *cache)
{
    return cache && cache->klass && cache->klass != Qundef && cache->method;
}

bool rs_vm_site_calls_attribute(rs_site_t site, ID name);

/* Nothing below allocates an object, unless its `visit` does. */

void rs_vm_sites_init(void);
/* `position` is the site's place in the iseq. Yields and the VM's own calls, such as core#hash_merge_kwd, are no
 * method calls of the program: for those this is false. */
bool rs_vm_describe_site(VALUE iseq, size_t position, rs_site_t site, rs_site_info_t *info);
bool rs_vm_site_is_yield(rs_site_t site);
bool rs_vm_site_has_keyword_splat(rs_site_t site);
void rs_vm_describe_cache(rs_site_t site, rs_cache_info_t *info);
/* On 4.0 `Foo.new` calls `initialize` from the caller's own bytecode. Given that site, finds the one for `new`. */
rs_site_t rs_vm_inlined_new(VALUE iseq, size_t *position);

typedef void (*rs_site_visitor_t)(VALUE iseq, size_t position, rs_site_t site, void *data);
void rs_vm_each_site(VALUE iseq, rs_site_visitor_t visit, void *data);
/* These two walk the heap, so their `visit` must allocate no object. */
void rs_vm_each_iseq(void (*visit)(VALUE iseq, void *data), void *data);
/* The names of the methods that run without a call event: Proc#call, for one. */
void rs_vm_each_silent_method(bool c_calls_traced, void (*visit)(ID name));

VALUE rs_vm_iseq_of(VALUE instruction_sequence);
/* The method's iseq for a block inside it, else the iseq itself; 0 outside methods. */
VALUE rs_vm_method_iseq_of(VALUE iseq);
/* Whether C code, not a call instruction, entered the Ruby method in this frame. */
bool rs_vm_entered_from_c(rs_frame_address_t depth);
/* The first parameter of the Ruby method in this frame, or nil. */
VALUE rs_vm_first_argument(rs_frame_address_t depth);
ID rs_vm_called_name(VALUE method);

#endif
