/* The site recorder's tables, and their limits. */
#include "sites/state.h"
#include "vm/modules.h"
#include "vm/private/shapes.h"

enum { MAX_SITES = 500000, MAX_TALLIES = 500000, MAX_METHODS = 500000, MAX_RECEIVERS = 32, MAX_TARGETS = 512 };

static void
describe(rs_sites_t *sites, rs_site_record_t *record, const rs_vm_frame_t *caller, size_t position)
{
    rs_names_t *names = &sites->recording->names;
    rs_code_t code;

    record->hidden = !rs_vm_describe_site(caller->iseq, position, record->site, &record->info);
    if (!rs_vm_describe(caller, &code)) return;
    record->function = rs_names_function(names, &code);
    record->hidden |= names->functions.items[record->function].visibility == RS_HIDDEN_WITH_CALLEES;

    uint64_t *body = code.kind == RS_CODE_BODY ? rs_map_slot(&sites->bodies, record->function + 1, 0) : NULL;
    if (body && !*body) *body = caller->iseq;

    VALUE method_iseq = rs_vm_method_iseq_of(caller->iseq);
    if (record->info.name || code.name) {
        record->name = rs_names_id(names, record->info.name ? record->info.name : code.name);
    } else if (method_iseq && rs_vm_describe(&(rs_vm_frame_t){.iseq = method_iseq}, &code)) {
        record->name = rs_names_ruby_string(names, code.label);
    } else {
        record->name = rs_names_string(names, "super");
    }
}

rs_site_record_t *
rs_sites_record(rs_sites_t *sites, rs_site_t site, const rs_vm_frame_t *caller, size_t position)
{
    const uint64_t *found = rs_map_find(&sites->records, (uintptr_t)site, 0);

    if (found) return (rs_site_record_t *)(uintptr_t)*found;

    rs_site_record_t *record = sites->records.count < MAX_SITES ? calloc(1, sizeof(*record)) : NULL;
    uint64_t *slot = record ? rs_map_slot(&sites->records, (uintptr_t)site, 0) : NULL;
    if (!slot) {
        free(record);
        return NULL;
    }
    *slot = (uintptr_t)record;
    record->site = site;
    record->iseq = caller->iseq;
    describe(sites, record, caller, position);

    const uint64_t *warm = rs_map_find(&sites->warm, (uintptr_t)site, 0);
    /* That cache has not been kept alive, so it counts only if the site still has it. */
    if (warm && (uintptr_t)site->cache == *warm) record->last_cache = site->cache;
    return record;
}

rs_tally_t *
rs_sites_tally(rs_sites_t *sites, rs_site_record_t *record, ID called_from_c)
{
    uintptr_t key = (uintptr_t)called_from_c << 32 | sites->context;
    const uint64_t *found = rs_map_find(&sites->tallies, (uintptr_t)record, key);

    if (found) return (rs_tally_t *)(uintptr_t)*found;

    rs_tally_t *tally = sites->tallies.count < MAX_TALLIES ? calloc(1, sizeof(*tally)) : NULL;
    uint64_t *slot = tally ? rs_map_slot(&sites->tallies, (uintptr_t)record, key) : NULL;
    if (!slot) {
        free(tally);
        return NULL;
    }
    *slot = (uintptr_t)tally;
    tally->ways = &tally->only_way;
    tally->context = sites->context;
    tally->called_from_c = called_from_c;
    tally->name = called_from_c ? rs_names_id(&sites->recording->names, called_from_c) : record->name;
    return tally;
}

bool
rs_sites_is_object_singleton(VALUE klass)
{
    VALUE object = rs_vm_is_singleton(klass) ? rs_vm_attached_object(klass) : rb_cObject;

    return !rs_vm_is_module(object);
}

/* Singleton classes of plain objects go under the object's class. */
static uint32_t
class_function(rs_sites_t *sites, VALUE klass)
{
    enum { CLASS_KEY = 2 }; /* beside the cache's other keys, whose second word is 0, 1, an id or an address */
    rs_recording_t *recording = sites->recording;

    if (rs_sites_is_object_singleton(klass)) klass = rb_class_real(klass);

    const uint64_t *cached = rs_map_find(&recording->frame_cache, klass, CLASS_KEY);
    if (cached) return (uint32_t)*cached;

    uint32_t function = RB_TYPE_P(klass, T_CLASS) && RBASIC(klass)->klass
                            ? rs_names_class(&recording->names, klass)
                            : rs_names_pseudo_function(&recording->names, "(VM)");
    rs_recording_cache(recording, klass, CLASS_KEY, function, klass, 0);
    return function;
}

static uint32_t
find_receiver(const rs_tally_t *tally, rs_receiver_t wanted)
{
    for (uint32_t i = 0; i < tally->receivers.count; i++) {
        const rs_receiver_t *receiver = &tally->receivers.items[i];
        if (receiver->klass == wanted.klass && receiver->target == wanted.target &&
            receiver->singleton == wanted.singleton)
            return i;
    }
    return RS_NONE;
}

/* Past the first limit classes are lumped together, but each target still gets a row: --target relies on them. */
uint32_t
rs_sites_receiver_row(rs_sites_t *sites, rs_tally_t *tally, rs_receiver_t receiver)
{
    uint32_t row = find_receiver(tally, receiver);

    receiver.calls = 0;
    if (row == RS_NONE && tally->receivers.count >= MAX_RECEIVERS) {
        receiver.klass = rs_names_pseudo_function(&sites->recording->names, "(other classes)");
        receiver.singleton = false;
        row = find_receiver(tally, receiver);
    }
    if (row == RS_NONE && tally->receivers.count >= MAX_TARGETS) {
        receiver.target = RS_TRUNCATED;
        row = find_receiver(tally, receiver);
    }
    return row != RS_NONE || !RS_APPEND(tally->receivers, receiver) ? row : (uint32_t)tally->receivers.count - 1;
}

uint32_t
rs_sites_receiver(rs_sites_t *sites, rs_tally_t *tally, VALUE klass, uint32_t target)
{
    return rs_sites_receiver_row(
        sites, tally, (rs_receiver_t){class_function(sites, klass), target, rs_sites_is_object_singleton(klass), 0});
}

rs_shapes_t *
rs_sites_shapes(rs_sites_t *sites, VALUE iseq, uint32_t function)
{
    const uint64_t *found = rs_map_find(&sites->shapes, iseq, 0);

    if (found) return (rs_shapes_t *)(uintptr_t)*found;

    uint64_t *slot = sites->shapes.count < MAX_METHODS ? rs_map_slot(&sites->shapes, iseq, 0) : NULL;
    int line = slot ? rs_vm_first_variable_line(iseq) : 0;
    rs_shapes_t *shapes = line ? calloc(1, sizeof(*shapes)) : NULL;
    sites->methods_lost |= !slot;
    if (!shapes) return NULL;
    *shapes = (rs_shapes_t){.function = function, .line = line, .last = RS_NONE};
    *slot = (uintptr_t)shapes;
    return shapes;
}

void
rs_sites_note_shape(rs_sites_t *sites, rs_shapes_t *shapes, VALUE object)
{
    uint32_t shape = rs_vm_shape_of(object),
             known = shapes->distinct < RS_MAX_SHAPES ? shapes->distinct : RS_MAX_SHAPES;
    bool too_complex = rs_vm_is_too_complex(object);

    /* No cache serves an object that is too complex, so each call counts. */
    shapes->changes += shapes->distinct || too_complex;
    shapes->last = too_complex ? RS_NONE : shape;
    for (uint32_t i = 0; i < known; i++) {
        if (shapes->seen[i] == shape) return;
    }
    if (known < RS_MAX_SHAPES) shapes->seen[known] = shape;
    shapes->distinct = known + 1;
    if (!shapes->too_complex) shapes->klass = class_function(sites, CLASS_OF(object));
    shapes->too_complex |= too_complex;
}

void
rs_sites_free_tally(rs_tally_t *tally)
{
    if (tally->ways != &tally->only_way) free(tally->ways);
    free(tally->receivers.items);
    free(tally);
}

void
rs_sites_free_table(rs_sites_t *sites)
{
    RS_MAP_EACH_POINTER (&sites->tallies, rs_tally_t, tally) rs_sites_free_tally(tally);
    RS_MAP_EACH_POINTER (&sites->retired, rs_site_record_t, record) free(record);
    RS_MAP_EACH_POINTER (&sites->retired_shapes, rs_shapes_t, shapes) free(shapes);
    RS_EACH_SITE_RECORD (sites, record) free(record);
    RS_MAP_EACH_POINTER (&sites->shapes, rs_shapes_t, shapes) free(shapes);
    rs_map_free(&sites->tallies);
    rs_map_free(&sites->records);
    rs_map_free(&sites->shapes);
    rs_map_free(&sites->warm);
    rs_map_free(&sites->bodies);
    rs_map_free(&sites->retired);
    rs_map_free(&sites->retired_shapes);
    rs_map_free(&sites->changes);
    rs_map_free(&sites->invalidations);
}
