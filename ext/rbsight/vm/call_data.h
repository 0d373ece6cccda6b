/* Call sites and their inline caches. Everything here needs RS_VM_CALL_SITES. */
#ifndef RS_VM_CALL_DATA_H
#define RS_VM_CALL_DATA_H

#include "vm/frames.h"
#include "vm/private.h"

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

#ifdef RS_PRIVATE_VM
RS_INLINE bool
rs_vm_is_site_of(const struct rb_iseq_constant_body *body, VALUE word)
{
    VALUE offset = word - (VALUE)body->call_data;

    return offset < body->ci_size * sizeof(rs_call_data_t) && !(offset % sizeof(rs_call_data_t));
}

/* The site that the frame is calling from, or NULL. It is the instruction's last operand, or the one before. */
RS_INLINE rs_site_t
rs_vm_site_at(rs_depth_t depth)
{
    const rb_control_frame_t *cfp = (const rb_control_frame_t *)depth;

    if (!cfp->pc || !cfp->iseq) return NULL;

    const struct rb_iseq_constant_body *body = cfp->iseq->body;
    size_t position = (size_t)(cfp->pc - body->iseq_encoded);
    if (position < 2 || position > body->iseq_size) return NULL;
    if (rs_vm_is_site_of(body, cfp->pc[-1])) return (rs_site_t)cfp->pc[-1];
    return rs_vm_is_site_of(body, cfp->pc[-2]) ? (rs_site_t)cfp->pc[-2] : NULL;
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

#endif
