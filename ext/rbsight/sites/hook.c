/* The site recorder's event hook. It runs just after the VM has dispatched a call, so the calling site's cache is the
 * one that was used, and the call missed exactly if that is not the cache that the site had before. */
#include "os/clock.h"
#include "sites/state.h"
#include "vm/overflow.h"
#include "vm/private/event.h"
#include "vm/private/shapes.h"
#include "vm/ractors.h"

/* The slow path's cost varies too much to calibrate. A prime, so as not to fall into step with a loop. */
#define TIMED_ONE_IN 61
/* With fewer hits than this a cache is not warm, and a change that empties it may be part of loading. */
#define WARM_HITS 100

typedef struct {
    rs_frame_address_t depth, caller; /* `depth` is the callee's own frame, or 0 if it is C */
    VALUE self, klass;
    rs_method_key_t key;
    uintptr_t target;
    ID name;
} call_t;

RS_INLINE void
count(rs_sites_t *sites, rs_tally_t *tally, const rs_way_t *way, VALUE self)
{
    tally->calls++;
    tally->receivers.items[way->receiver].calls++;
    if (way->shapes && RB_TYPE_P(self, T_OBJECT) && rs_vm_shape_of(self) != way->shapes->last) {
        rs_sites_note_shape(sites, way->shapes, self);
    }
}

static uint32_t
function_called(rs_sites_t *sites, const call_t *call)
{
    rs_recording_t *recording = sites->recording;
    const uint64_t *cached = rs_map_find(&recording->frame_cache, call->key.object, call->key.name);
    rs_code_t code = {.kind = RS_CODE_C, .owner = call->key.object, .name = call->key.name, .path = Qnil};
    rs_vm_frame_t frame;

    if (cached) return (uint32_t)*cached;
    if (call->depth && !(rs_vm_read_frame(call->depth, &frame) && rs_vm_describe(&frame, &code))) return RS_TRUNCATED;

    uint32_t function = rs_names_function(&recording->names, &code);
    rs_recording_cache(recording, call->key.object, call->key.name, function, call->key.object, 0);
    return function;
}

static bool
widen(rs_tally_t *tally)
{
    rs_way_t *ways = tally->ways == &tally->only_way ? malloc(RS_WAYS * sizeof(*ways)) : NULL;

    if (ways) {
        ways[0] = tally->only_way;
        tally->ways = ways;
    }
    return tally->ways != &tally->only_way;
}

/* Moves the class to the front. Returns how far back it was, or RS_WAYS if it was not there. */
static uint32_t
promote(rs_tally_t *tally, VALUE klass)
{
    uint32_t at = 0;

    while (at < tally->way_count && tally->ways[at].klass != klass) at++;

    bool known = at < tally->way_count;
    rs_way_t way = known ? tally->ways[at] : (rs_way_t){.klass = klass};
    if (!known) {
        tally->classes += tally->classes <= RS_WAYS;
        if (!tally->way_count || (tally->way_count < RS_WAYS && widen(tally))) tally->way_count++;
    }
    for (uint32_t i = known ? at : tally->way_count - 1; i; i--) tally->ways[i] = tally->ways[i - 1];
    tally->ways[0] = way;
    return known ? at : RS_WAYS;
}

static bool
count_receiver(rs_sites_t *sites, rs_tally_t *tally, const call_t *call, uint32_t *distance)
{
    *distance = promote(tally, call->klass);

    rs_way_t *way = &tally->ways[0];
    if (way->target != call->target) {
        uint32_t function = function_called(sites, call);
        rs_vm_frame_t frame;

        way->receiver = rs_sites_receiver(sites, tally, call->klass, function);
        way->shapes =
            call->depth && rs_vm_read_frame(call->depth, &frame) ? rs_sites_shapes(sites, frame.iseq, function) : NULL;
        way->target = way->receiver == RS_NONE ? 0 : call->target;
        if (sites->recording->names.functions.items[function].visibility == RS_SHOWN_RACTOR_NEW) {
            way->target = 0; /* so that each call comes here */
            sites->recording->losses[RS_LOSS_RACTORS]++;
            rs_sites_stop_retiring(sites);
            rs_ractors_keep_next();
        }
        if (way->receiver == RS_NONE) return false;
    }
    count(sites, tally, way, call->self);
    return true;
}

static rs_miss_cause_t
cause_of_miss(const rs_site_record_t *record, VALUE klass, uint32_t distance)
{
    if (!record->last_class) return RS_MISS_COLD;
    /* The same class again: either its method changed, or the GC emptied the cache. */
    if (klass == record->last_class) return record->last_cache ? RS_MISS_INVALIDATION : RS_MISS_COLD;
    return distance == RS_WAYS && rs_sites_is_object_singleton(klass) ? RS_MISS_SINGLETON : RS_MISS_POLYMORPHISM;
}

static VALUE
owner_called(const call_t *call)
{
    rs_vm_frame_t frame;
    rs_code_t code;

    if (!call->depth) return call->key.object;
    return rs_vm_read_frame(call->depth, &frame) && rs_vm_describe(&frame, &code) ? code.owner : 0;
}

static void
count_direct(rs_sites_t *sites, rs_site_record_t *record, const call_t *call, bool missing)
{
    const rs_call_cache_t *cache = record->site->cache;
    bool current = record->tally && record->tally->context == sites->context;
    rs_tally_t *tally = current ? record->tally : rs_sites_tally(sites, record, 0);
    bool filled = !missing && rs_vm_cache_is_filled(cache);
    uint32_t distance;

    if (!tally || !count_receiver(sites, tally, call, &distance)) {
        sites->recording->losses[RS_LOSS_CALLS_PAST_SITE_LIMIT]++;
        return;
    }
    /* Where the cache is still that of the call before, only the class can tell. */
    bool late = !call->depth && record->info.stores_cache_late;
    bool same_class = record->last_class ? record->last_class == call->klass : record->last_cache != NULL;
    if (late ? same_class : filled && cache == record->last_cache) {
        tally->hits_at[0]++;
    } else {
        rs_miss_cause_t cause = missing ? RS_MISS_METHOD_MISSING : cause_of_miss(record, call->klass, distance);

        tally->misses[cause]++;
        if (cause == RS_MISS_INVALIDATION && tally->hits_at[0] >= WARM_HITS)
            rs_invalidations_blame(sites, call->name, owner_called(call), call->klass);
        /* Under labels, another label's calls may have come between. */
        if (cause == RS_MISS_POLYMORPHISM && distance < RS_WAYS) tally->hits_at[distance ? distance : 1]++;
    }
    record->tally = tally;
    record->last_cache = filled && !late ? cache : NULL;
    record->last_class = call->klass;
}

static rs_site_record_t *
record_at(rs_sites_t *sites, rs_frame_address_t depth, rs_site_t site)
{
    const uint64_t *found = rs_map_find(&sites->records, (uintptr_t)site, 0);
    rs_vm_frame_t caller;

    if (found) return (rs_site_record_t *)(uintptr_t)*found;
    if (!rs_vm_read_frame(depth, &caller)) return NULL;

    size_t position = rs_vm_position_of(depth, site);
    rs_site_record_t *record = rs_sites_record(sites, site, &caller, position);
    rs_site_t new_site =
        record && record->info.name == sites->id_initialize ? rs_vm_inlined_new(caller.iseq, &position) : NULL;
    if (new_site) record->inlined_new = rs_sites_record(sites, new_site, &caller, position);
    sites->recording->losses[RS_LOSS_CALLS_PAST_SITE_LIMIT] += !record;
    return record;
}

/* Ruby 4.0 fires no event for `new`, but the call of `initialize` tells of it. */
static void
count_inlined_new(rs_sites_t *sites, rs_site_record_t *record, VALUE object)
{
    VALUE klass = rb_class_real(CLASS_OF(object));
    call_t call = {
        .self = klass, .klass = CLASS_OF(klass), .key = {rb_cClass, record->info.name}, .target = record->info.name};

    count_direct(sites, record, &call, false);
}

/* An instruction may also call other methods than its site's, such as to_a for a splat or hash for Hash#[]. */
static bool
is_sites_own(rs_sites_t *sites, const rs_site_record_t *record, const call_t *call)
{
    rs_cache_info_t cache;

    if (call->depth && rs_vm_entered_from_c(call->depth)) return false;
    if (call->name == record->info.name || call->name == sites->id_method_missing) return true;
    if (rs_vm_site_is_yield(record->site)) return false;
    rs_vm_describe_cache(record->site, &cache);
    if (!record->info.name)
        return cache.method == call->name || cache.is_indirect || rs_vm_is_in_method(call->caller, call->name);
    return cache.is_send || (cache.is_indirect && record->site->cache->klass == call->klass);
}

/* Not if that is the method that the site names, or reaches through super or send. */
static bool
went_to_method_missing(rs_sites_t *sites, const rs_site_record_t *record, const call_t *call)
{
    return call->name == sites->id_method_missing && record->info.name != call->name &&
           record->info.kind != RS_SITE_SEND && (record->info.name || !rs_vm_cache_is_filled(record->site->cache));
}

/* Against the nearest Ruby frame that is calling from a site. */
static void
count_from_c(rs_sites_t *sites, const call_t *call)
{
    enum { MAX_FRAMES = 16 };
    rs_frame_address_t depth = call->caller, outermost = rs_vm_outermost(sites->fiber);
    rs_site_record_t *record = NULL;
    uint32_t distance;

    for (int i = 0; i < MAX_FRAMES && depth <= outermost && !record; i++, depth = rs_vm_caller_of(depth)) {
        rs_site_t site = rs_vm_site_at(depth);
        rs_vm_frame_t frame;

        if (site && !rs_vm_site_is_yield(site)) record = record_at(sites, depth, site);
        /* Ruby code that is not at a site, as in `def` or a string's interpolation, ends the search. */
        if (!site && rs_vm_read_frame(depth, &frame) && frame.iseq) break;
    }

    rs_tally_t *tally = record && call->name ? rs_sites_tally(sites, record, call->name) : NULL;
    if (tally) count_receiver(sites, tally, call, &distance);
    if (!call->depth) return;

    rs_vm_frame_t frame;
    if (!tally && rs_vm_read_frame(call->depth, &frame))
        rs_sites_shapes(sites, frame.iseq, function_called(sites, call));
    rs_invalidations_note_call(sites, call->name, call->self, call->depth);
}

/* A call that raises before it starts, for a missing method or wrong arguments, fires no event of its own. */
static void
note_raise(rs_sites_t *sites, rs_frame_address_t depth)
{
    rs_site_t site = rs_vm_site_at(depth);
    rs_site_record_t *record = site ? record_at(sites, depth, site) : NULL;

    if (record) record->ran_unseen = true;
}

static __attribute__((noinline)) void
on_unusual_event(rs_sites_t *sites, rb_trace_arg_t *event)
{
    rb_event_flag_t kind = rs_event_kind(event);
    rs_names_t *names = &sites->recording->names;
    call_t call = {
        .self = rs_event_self(event), .klass = CLASS_OF(rs_event_self(event)), .caller = rs_event_depth(event)};

    if (kind & RUBY_EVENT_SCRIPT_COMPILED)
        rs_sources_note_compiled(&sites->recording->sources, names, rs_event_data(event));
    if (kind & (RUBY_EVENT_FIBER_SWITCH | RUBY_EVENT_THREAD_BEGIN)) sites->fiber = NULL;
    if (!(kind & (RUBY_EVENT_CALL | RUBY_EVENT_C_CALL | RUBY_EVENT_RAISE))) return;
    if (rs_event_fiber(event) != sites->fiber && !rs_sites_are_counting(sites)) return;
    if (kind & RUBY_EVENT_RAISE) {
        note_raise(sites, call.caller);
        return;
    }

    rs_vm_frame_t frame;
    if (kind & RUBY_EVENT_C_CALL) {
        call.key = rs_event_c_key(event);
        call.target = call.key.name;
        call.name = rs_event_c_called_name(event);
    } else if (rs_vm_read_frame(rs_event_depth(event), &frame)) {
        /* Only its misses would be seen. */
        if (!sites->recording->options.c_calls && rs_vm_is_inlined_builtin(frame.iseq)) return;
        call.depth = rs_event_depth(event);
        call.caller = rs_event_caller_depth(event);
        call.key = (rs_method_key_t){frame.method, 0};
        call.target = frame.method;
        call.name = rs_vm_called_name(frame.method);
    }

    rs_site_t site = rs_vm_site_at(call.caller);
    rs_site_record_t *record = site ? record_at(sites, call.caller, site) : NULL;
    if (record && is_sites_own(sites, record, &call)) {
        count_direct(sites, record, &call, went_to_method_missing(sites, record, &call));
        if (record->inlined_new) count_inlined_new(sites, record->inlined_new, call.self);
    } else if (record || !site) {
        count_from_c(sites, &call);
    }
    if (names->weak_count < names->unnamed_classes.count) rs_names_make_weak(names);
}

/* The fast path is a hit: the same cache, class and method as at the site's last call. */
void
rs_sites_hook(VALUE data, rb_trace_arg_t *event)
{
    rs_sites_t *sites = rs_hook_state(data);
    bool is_c = rs_event_kind(event) & RUBY_EVENT_C_CALL;
    bool is_call =
        rs_event_kind(event) & (RUBY_EVENT_CALL | RUBY_EVENT_C_CALL) && rs_event_fiber(event) == sites->fiber;
    rs_site_t site = is_call ? rs_vm_site_at(is_c ? rs_event_depth(event) : rs_event_caller_depth(event)) : NULL;
    const uint64_t *found = site ? rs_map_find(&sites->records, (uintptr_t)site, 0) : NULL;
    const rs_site_record_t *record = found ? (const rs_site_record_t *)(uintptr_t)*found : NULL;
    rs_tally_t *tally = record && site->cache == record->last_cache && !record->inlined_new ? record->tally : NULL;

    rs_vm_guard_call(event, RUBY_EVENT_CALL | RUBY_EVENT_C_CALL);
    sites->events++;
    if (RS_LIKELY(tally && tally->context == sites->context)) {
        uintptr_t target = is_c ? rs_event_c_key(event).name : rs_event_ruby_key(event).object;

        if (RS_LIKELY(tally->ways->target == target && tally->ways->klass == CLASS_OF(rs_event_self(event)))) {
            tally->hits_at[0]++;
            count(sites, tally, tally->ways, rs_event_self(event));
            return;
        }
    }
    if (++sites->unusual_events % TIMED_ONE_IN) {
        on_unusual_event(sites, event);
        return;
    }

    uint64_t start_ns = rs_clock_monotonic_ns();
    bool was_counting = sites->fiber != NULL;
    on_unusual_event(sites, event);
    if (was_counting) sites->unusual_ns += (rs_clock_monotonic_ns() - start_ns) * TIMED_ONE_IN;
}
