#include "vm/private/call_data.h"
#include "vm/backend.h"

const char *const RS_SITE_KIND_NAMES[RS_SITE_KIND_COUNT] = {
    "fixed", "variadic", "send", "super", "zsuper", "respond_to", "kind_of", "method_missing", "operator",
};

/* Exported, but missing from some versions of iseq.h. */
int rb_iseq_node_id(const rb_iseq_t *iseq, size_t position);

/* enum vm_call_flag_bits in vm_callinfo.h. Ruby 3.3 dropped a bit below the keywords, and 3.4 added forwarding. */
enum {
    SHIFT = RS_RUBY_SERIES < 303,
    SPLAT = 1,
    BLOCK_ARGUMENT = 2,
    SIMPLE = 0x10,
    KEYWORDS = 0x20 << SHIFT,
    KEYWORD_SPLAT = 0x40 << SHIFT,
    SUPER = 0x100 << SHIFT,
    ZSUPER = 0x200 << SHIFT,
    FORWARDING = RS_RUBY_SERIES >= 304 ? 0x2000 : 0
};

enum { ANY_COUNT = -1 };

/* The operators are those of iseq_specialized_instruction() in compile.c. */
static struct {
    const char *name;
    rs_site_kind_t kind;
    int argument_count;
    ID id;
} special_names[] = {
#define NAMED(name, kind)                                                                                              \
    {                                                                                                                  \
        name, kind, ANY_COUNT, 0                                                                                       \
    }
#define OPERATOR(name, count)                                                                                          \
    {                                                                                                                  \
        name, RS_SITE_OPERATOR, count, 0                                                                               \
    }
    NAMED("send", RS_SITE_SEND),
    NAMED("__send__", RS_SITE_SEND),
    NAMED("public_send", RS_SITE_SEND),
    NAMED("respond_to?", RS_SITE_RESPOND_TO),
    NAMED("is_a?", RS_SITE_KIND_OF),
    NAMED("kind_of?", RS_SITE_KIND_OF),
    NAMED("instance_of?", RS_SITE_KIND_OF),
    OPERATOR("length", 0),
    OPERATOR("size", 0),
    OPERATOR("empty?", 0),
    OPERATOR("nil?", 0),
    OPERATOR("succ", 0),
    OPERATOR("!", 0),
    OPERATOR("+", 1),
    OPERATOR("-", 1),
    OPERATOR("*", 1),
    OPERATOR("/", 1),
    OPERATOR("%", 1),
    OPERATOR("==", 1),
    OPERATOR("!=", 1),
    OPERATOR("=~", 1),
    OPERATOR("<", 1),
    OPERATOR("<=", 1),
    OPERATOR(">", 1),
    OPERATOR(">=", 1),
    OPERATOR("<<", 1),
    OPERATOR("[]", 1),
    OPERATOR("&", 1),
    OPERATOR("|", 1),
    OPERATOR("[]=", 2),
};

static ID id_new;

void
rs_vm_sites_init(void)
{
    for (size_t i = 0; i < RS_LENGTH(special_names); i++) special_names[i].id = rb_intern(special_names[i].name);
    id_new = rb_intern("new");
}

static unsigned
flags_of(rs_site_t site)
{
    return (unsigned)(site->info & 1 ? site->info >> 16 & 0xFFFF : ((const VALUE *)site->info)[3]);
}

static unsigned
argument_count_of(rs_site_t site)
{
    return (unsigned)(site->info & 1 ? site->info >> 1 & 0x7FFF : ((const VALUE *)site->info)[4]);
}

static rs_site_kind_t
kind_of(rs_site_t site)
{
    unsigned flags = flags_of(site);

    if (flags & SUPER) return flags & ZSUPER ? RS_SITE_ZSUPER : RS_SITE_SUPER;
    for (size_t i = 0; i < RS_LENGTH(special_names); i++) {
        int count = special_names[i].argument_count;

        if (special_names[i].id != rs_vm_site_name(site)) continue;
        if (count == ANY_COUNT || (flags & SIMPLE && count == (int)argument_count_of(site)))
            return special_names[i].kind;
    }
    return flags & (SPLAT | KEYWORD_SPLAT | FORWARDING) ? RS_SITE_VARIADIC : RS_SITE_FIXED;
}

bool
rs_vm_site_is_yield(rs_site_t site)
{
    return !(flags_of(site) & SUPER) && !rs_vm_site_name(site);
}

bool
rs_vm_site_has_keyword_splat(rs_site_t site)
{
    return flags_of(site) & KEYWORD_SPLAT;
}

bool
rs_vm_describe_site(VALUE iseq, size_t position, rs_site_t site, rs_site_info_t *info)
{
    unsigned flags = flags_of(site);

    *info = (rs_site_info_t){
        .name = flags & SUPER ? 0 : rs_vm_site_name(site),
        .kind = kind_of(site),
        .line = (int)rb_iseq_line_no((const rb_iseq_t *)iseq, position),
        .node_id = rb_iseq_node_id((const rb_iseq_t *)iseq, position),
        .arguments = argument_count_of(site) << 4 | !!(flags & BLOCK_ARGUMENT) << 3 | !!(flags & KEYWORD_SPLAT) << 2 |
                     !!(flags & KEYWORDS) << 1 | !!(flags & (SPLAT | FORWARDING)),
        .stores_cache_late = flags & FORWARDING || (RS_RUBY_SERIES >= 400 && flags & SUPER),
    };

    VALUE name = info->name ? rb_id2str(info->name) : Qfalse;
    return flags & SUPER || (RTEST(name) && (RSTRING_LEN(name) < 5 || memcmp(RSTRING_PTR(name), "core#", 5) != 0));
}

static VALUE
visible(VALUE klass)
{
    if (RB_TYPE_P(klass, T_ICLASS)) klass = RBASIC(klass)->klass;
    return (RB_TYPE_P(klass, T_CLASS) || RB_TYPE_P(klass, T_MODULE)) && RBASIC(klass)->klass ? klass : Qnil;
}

void
rs_vm_describe_cache(rs_site_t site, rs_cache_info_t *info)
{
    const rs_call_cache_t *cache = site->cache;
    const rb_callable_method_entry_t *method = rs_vm_cache_is_filled(cache) ? cache->method : NULL;

    *info = (rs_cache_info_t){
        .state = cache && cache->method ? RS_CACHE_STALE : RS_CACHE_EMPTY, .klass = Qnil, .owner = Qnil};
    if (!method || METHOD_ENTRY_INVALIDATED(method)) return;

    int type = method->def->type;
    *info = (rs_cache_info_t){
        .state = RS_CACHE_VALID,
        .klass = visible(cache->klass),
        .owner = visible(method->owner),
        .method = method->called_id,
        .is_send = type == VM_METHOD_TYPE_OPTIMIZED && method->def->body.optimized.type == OPTIMIZED_METHOD_TYPE_SEND,
        .is_indirect = type == VM_METHOD_TYPE_ALIAS || type == VM_METHOD_TYPE_ZSUPER || type == VM_METHOD_TYPE_REFINED,
    };
}

rs_site_t
rs_vm_inlined_new(VALUE iseq, size_t *position)
{
    enum { NEAREST = 3, FARTHEST = 4 }; /* opt_new SITE LABEL, then a send with its site and perhaps a block */

    if (RS_RUBY_SERIES < 400) return NULL;

    const struct rb_iseq_constant_body *body = ((const rb_iseq_t *)iseq)->body;
    for (size_t back = NEAREST; back <= FARTHEST && back < *position; back++) {
        VALUE word = body->iseq_encoded[*position - back];

        if (!rs_vm_is_site_of(body, word) || rs_vm_site_name((rs_site_t)word) != id_new) continue;
        *position -= back;
        return (rs_site_t)word;
    }
    return NULL;
}

void
rs_vm_each_site(VALUE iseq, rs_site_visitor_t visit, void *data)
{
    const struct rb_iseq_constant_body *body = ((const rb_iseq_t *)iseq)->body;

    for (size_t i = 1; i < body->iseq_size; i++) {
        if (rs_vm_is_site_of(body, body->iseq_encoded[i])) visit(iseq, i, (rs_site_t)body->iseq_encoded[i], data);
    }
}

typedef struct {
    void (*visit)(VALUE iseq, void *data);
    void *data;
} iseq_search_t;

static int
visit_iseqs(void *start, void *end, size_t stride, void *data)
{
    const iseq_search_t *search = data;

    for (VALUE object = (VALUE)start; object != (VALUE)end; object += stride) {
        const rb_iseq_t *iseq = (const rb_iseq_t *)object;

        if (!rs_vm_is_imemo(object, imemo_iseq) || !ISEQ_EXECUTABLE_P(iseq)) continue;
        if (iseq->body && iseq->body->iseq_encoded && iseq->body->call_data) search->visit(object, search->data);
    }
    return 0;
}

void
rs_vm_each_iseq(void (*visit)(VALUE iseq, void *data), void *data)
{
    rb_objspace_each_objects(visit_iseqs, &(iseq_search_t){visit, data});
}

typedef struct {
    bool c_calls_traced;
    void (*visit)(ID name);
} silent_search_t;

static int
visit_methods(void *start, void *end, size_t stride, void *data)
{
    const silent_search_t *search = data;

    for (VALUE object = (VALUE)start; object != (VALUE)end; object += stride) {
        const rb_method_entry_t *method = (const rb_method_entry_t *)object;
        if (!rs_vm_is_imemo(object, imemo_ment) || !method->def) continue;

        int type = method->def->type;
        bool in_c =
            type == VM_METHOD_TYPE_CFUNC || type == VM_METHOD_TYPE_IVAR || type == VM_METHOD_TYPE_ATTRSET ||
            type == VM_METHOD_TYPE_ALIAS || type == VM_METHOD_TYPE_NOTIMPLEMENTED ||
            (type == VM_METHOD_TYPE_ISEQ && rs_private_is_inlined_builtin((VALUE)method->def->body.iseq.iseqptr));
        if (type == VM_METHOD_TYPE_OPTIMIZED || (in_c && !search->c_calls_traced)) search->visit(method->called_id);
    }
    return 0;
}

void
rs_vm_each_silent_method(bool c_calls_traced, void (*visit)(ID name))
{
    rb_objspace_each_objects(visit_methods, &(silent_search_t){c_calls_traced, visit});
}

VALUE
rs_vm_iseq_of(VALUE instruction_sequence)
{
    return (VALUE)rb_iseqw_to_iseq(instruction_sequence);
}

VALUE
rs_vm_method_iseq_of(VALUE iseq)
{
    const rb_iseq_t *local = ((const rb_iseq_t *)iseq)->body->local_iseq;

    return local && (int)local->body->type == ISEQ_TYPE_METHOD ? (VALUE)local : 0;
}

bool
rs_vm_entered_from_c(rs_frame_address_t depth)
{
    const rb_control_frame_t *cfp = (const rb_control_frame_t *)depth;

    /* A method made by define_method always gets a VM loop of its own. */
    return VM_FRAME_FINISHED_P(cfp) && !VM_FRAME_BMETHOD_P(cfp);
}

VALUE
rs_vm_first_argument(rs_frame_address_t depth)
{
    const rb_control_frame_t *cfp = (const rb_control_frame_t *)depth;
    const struct rb_iseq_constant_body *body = cfp->iseq->body;

    return body->param.lead_num ? cfp->ep[-(long)(body->local_table_size + VM_ENV_DATA_SIZE - 1)] : Qnil;
}

ID
rs_vm_called_name(VALUE method)
{
    return rs_vm_is_imemo(method, imemo_ment) ? ((const rb_callable_method_entry_t *)method)->called_id : 0;
}

bool
rs_vm_site_calls_attribute(rs_site_t site, ID name)
{
    if (!rs_vm_cache_is_filled(site->cache)) return false;

    const rb_method_definition_t *definition = ((const rb_callable_method_entry_t *)site->cache->method)->def;
    return definition->original_id == name &&
           (definition->type == VM_METHOD_TYPE_IVAR || definition->type == VM_METHOD_TYPE_ATTRSET);
}

/* Probes.layout has one site, and is calling from it. */
const char *
rs_vm_check_call_sites(VALUE receiver)
{
    const rb_control_frame_t *cfp = (const rb_control_frame_t *)rs_private_innermost(rs_private_current_fiber());
    const struct rb_iseq_constant_body *body = cfp[1].iseq->body;
    rs_call_cache_t cache;
    rs_call_data_t site;

    if (body->ci_size != 1 || sizeof(VALUE) != 8) return "body.ci_size";
    if (!RS_PEEK(body->call_data, site) || rs_vm_site_at((rs_frame_address_t)&cfp[1]) != (rs_site_t)body->call_data) {
        return "body.call_data";
    }
    if (!(site.info & 1) || rs_vm_site_name(&site) != rb_frame_this_func()) return "call_data.ci";
    if (flags_of(&site) != SIMPLE || argument_count_of(&site)) return "callinfo.flag";
    if (body->local_iseq != cfp[1].iseq) return "body.local_iseq";
    if (!RS_PEEK(site.cache, cache) || cache.klass != CLASS_OF(receiver)) return "callcache.klass";
    return (VALUE)cache.method == cfp->ep[VM_ENV_DATA_INDEX_ME_CREF] ? NULL : "callcache.cme";
}
