#include "vm/private/code_census.h"

#include "vm/backend.h"

/* As in vm_backtrace.c, whose structures are in no header. */
typedef struct {
    VALUE type_or_method;
    const rb_iseq_t *iseq;
    const VALUE *pc;
#if RS_RUBY_SERIES < 304
    ID name;
#endif
} location_t;

#if RS_RUBY_SERIES < 303
typedef struct {
    location_t *locations;
    int count;
} backtrace_t;

#define backtrace_of(object) ((backtrace_t *)RTYPEDDATA_DATA(object))
#else
typedef struct {
    int count;
    VALUE strings, objects;
    location_t locations[];
} backtrace_t;

#define backtrace_of(object) ((backtrace_t *)RTYPEDDATA_GET_DATA(object))
#endif

static bool
is_data(VALUE object, const char *type)
{
    return RB_TYPE_P(object, T_DATA) && RTYPEDDATA_P(object) &&
           !strcmp(RTYPEDDATA_TYPE(object)->wrap_struct_name, type);
}

static void
note_running(VALUE object, void *data)
{
    rs_code_census_t *census = data;

    if (rs_vm_is_imemo(object, imemo_iseq)) rs_address_set_add(&census->running, object);
}

static void
note_stack(rs_code_census_t *census, const rb_execution_context_t *ec)
{
    if (!ec || !ec->vm_stack || !ec->cfp) return;
    for (const rb_control_frame_t *cfp = ec->cfp; cfp < RUBY_VM_END_CONTROL_FRAME(ec); cfp++) {
        if (cfp->iseq) rs_address_set_add(&census->running, (uintptr_t)cfp->iseq);
    }
}

/* Each fiber holds its execution context at the same offset as the running one does. */
static void
note_fiber(rs_code_census_t *census, const char *fiber)
{
    const rb_execution_context_t *own = rs_private_current_fiber();

    if (fiber) note_stack(census, (const void *)(fiber + ((const char *)own - (const char *)own->fiber_ptr)));
}

static void
note_backtrace(rs_code_census_t *census, backtrace_t *backtrace)
{
    for (int i = 0; backtrace && i < backtrace->count; i++) {
        location_t *location = &backtrace->locations[i];
        const struct rb_iseq_constant_body *body = location->iseq && location->pc ? location->iseq->body : NULL;

        if (!body || location->pc < body->iseq_encoded || location->pc > body->iseq_encoded + body->iseq_size) continue;
        census->failed |=
            !RS_APPEND(census->places, (rs_backtrace_place_t){&location->pc, location->iseq,
                                                              body->iseq_encoded + body->iseq_size - location->pc});
    }
}

static void
note_method(rs_code_census_t *census, const rb_method_entry_t *method)
{
    if (!method->def || method->def->type != VM_METHOD_TYPE_BMETHOD || !RTEST(method->def->body.bmethod.proc)) return;

    const rb_iseq_t *iseq = vm_proc_iseq(method->def->body.bmethod.proc);
    if (iseq) rs_address_set_add(&census->methods, (uintptr_t)iseq);
}

static void
note_object(VALUE object, void *data)
{
    rs_code_census_t *census = data;

    if (rs_vm_is_imemo(object, imemo_iseq)) {
        census->failed |= ((const rb_iseq_t *)object)->body && !RS_APPEND(census->iseqs, (rb_iseq_t *)object);
    } else if (rs_vm_is_imemo(object, imemo_ment)) {
        note_method(census, (const rb_method_entry_t *)object);
    } else if (is_data(object, "backtrace")) {
        note_backtrace(census, backtrace_of(object));
    } else if (is_data(object, "fiber")) {
        note_fiber(census, RTYPEDDATA_DATA(object));
    } else if (is_data(object, "VM/thread")) {
        note_stack(census, rs_vm_thread_struct(object) ? rs_vm_thread_struct(object)->ec : NULL);
    } else if (is_data(object, "continuation")) {
        rs_heap_each_reference(object, note_running, census);
    }
}

void
rs_code_census_take(rs_code_census_t *census)
{
    *census = (rs_code_census_t){0};
    rs_heap_each_object(note_object, census);
    census->failed |= census->running.failed || census->methods.failed;
}

void
rs_code_census_update_backtraces(const rs_code_census_t *census)
{
    for (size_t i = 0; i < census->places.count; i++) {
        const rs_backtrace_place_t *place = &census->places.items[i];
        const struct rb_iseq_constant_body *body = place->iseq->body;

        *place->pc = body->iseq_encoded + (place->from_end < body->iseq_size ? body->iseq_size - place->from_end : 0);
    }
}

void
rs_code_census_free(rs_code_census_t *census)
{
    RS_RELEASE(census->iseqs);
    RS_RELEASE(census->places);
    rs_address_set_free(&census->running);
    rs_address_set_free(&census->methods);
}

static void
find_backtrace(VALUE object, void *data)
{
    if (is_data(object, "backtrace")) *(VALUE *)data = object;
}

bool
rs_code_census_reads_backtrace(VALUE location, const rb_iseq_t *inner, const rb_iseq_t *outer)
{
    VALUE object = 0;
    backtrace_t head;
    location_t frames[2];

    rs_heap_each_reference(location, find_backtrace, &object);
    if (!object || !RS_PEEK(backtrace_of(object), head) || head.count != 2) return false;
    return RS_PEEK(backtrace_of(object)->locations, frames) && frames[0].iseq == inner && frames[1].iseq == outer &&
           (size_t)(frames[0].pc - inner->body->iseq_encoded) <= inner->body->iseq_size;
}

typedef struct {
    rs_iseqs_t *iseqs;
    rs_address_set_t seen;
    bool failed;
} listing_t;

static void
list_if_new(VALUE object, void *data)
{
    listing_t *listing = data;

    if (rs_vm_is_imemo(object, imemo_iseq) && rs_address_set_add(&listing->seen, object))
        listing->failed |= !RS_APPEND(*listing->iseqs, (rb_iseq_t *)object);
}

bool
rs_code_list_within(rb_iseq_t *root, rs_iseqs_t *iseqs)
{
    listing_t listing = {.iseqs = iseqs};

    /* Code refers to what it is within, too. */
    for (const rb_iseq_t *outer = root->body->parent_iseq; outer; outer = outer->body->parent_iseq)
        rs_address_set_add(&listing.seen, (uintptr_t)outer);
    list_if_new((VALUE)root, &listing);
    for (size_t i = 0; i < iseqs->count && !listing.seen.failed; i++)
        rs_heap_each_reference((VALUE)iseqs->items[i], list_if_new, &listing);

    bool is_whole = !listing.failed && !listing.seen.failed;
    rs_address_set_free(&listing.seen);
    return is_whole;
}
