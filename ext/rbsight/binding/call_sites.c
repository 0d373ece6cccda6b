/* Native.call_sites: the sites of one instruction sequence, with their caches as they are now. */
#include "binding/binding.h"
#include "vm/private/call_data.h"

static VALUE
symbol(ID id)
{
    return id && RTEST(rb_id2str(id)) ? ID2SYM(id) : Qnil;
}

static void
add_site(VALUE iseq, size_t position, rs_site_t site, void *list)
{
    static const char *const STATES[] = {"empty", "valid", "stale"};
    rs_site_info_t info;
    rs_cache_info_t cache;

    if (rs_vm_site_is_yield(site)) return;
    rs_vm_describe_site(iseq, position, site, &info);
    rs_vm_describe_cache(site, &cache);

    VALUE row =
        rb_ary_new_from_args(9, symbol(info.name), ID2SYM(rb_intern(RS_SITE_KIND_NAMES[info.kind])), INT2NUM(info.line),
                             INT2NUM(info.node_id), UINT2NUM(info.arguments), ID2SYM(rb_intern(STATES[cache.state])),
                             cache.klass, cache.owner, symbol(cache.method));
    rb_ary_push((VALUE)list, row);
}

/* Rbsight::SiteFinder names the fields of each row. */
static VALUE
call_sites(VALUE self, VALUE instruction_sequence)
{
    VALUE list = rb_ary_new();

    if (!rs_vm_can_read(RS_VM_CALL_SITES)) rs_raise("Error", "%s", rs_vm_unavailable_reason(RS_VM_CALL_SITES));
    if (!RTEST(rb_obj_is_kind_of(instruction_sequence, rb_path2class("RubyVM::InstructionSequence")))) {
        rb_raise(rb_eTypeError, "not an instruction sequence");
    }
    /* A cache does not keep its class alive, so it may name one that is dead. This finishes the sweep, which clears
     * such caches. */
    bool was_enabled = !RTEST(rb_gc_disable());
    rs_vm_each_site(rs_vm_iseq_of(instruction_sequence), add_site, (void *)list);
    if (was_enabled) rb_gc_enable();
    RB_GC_GUARD(instruction_sequence);
    return list;
}

void
rs_define_call_sites(void)
{
    rs_vm_sites_init();
    rb_define_singleton_method(rs_native_module, "call_sites", call_sites, 1);
}
