#include "vm/call_data.h"

#ifdef RS_PRIVATE_VM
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
    const rb_control_frame_t *cfp = (const rb_control_frame_t *)rs_vm_innermost(rs_vm_current_fiber());
    const struct rb_iseq_constant_body *body = cfp[1].iseq->body;
    rs_call_cache_t cache;
    rs_call_data_t site;

    if (body->ci_size != 1 || sizeof(VALUE) != 8) return "body.ci_size";
    if (!RS_PEEK(body->call_data, site) || rs_vm_site_at((rs_depth_t)&cfp[1]) != (rs_site_t)body->call_data) {
        return "body.call_data";
    }
    if (!(site.info & 1) || rs_vm_site_name(&site) != rb_frame_this_func()) return "call_data.ci";
    if (!RS_PEEK(site.cache, cache) || cache.klass != CLASS_OF(receiver)) return "callcache.klass";
    return (VALUE)cache.method == cfp->ep[VM_ENV_DATA_INDEX_ME_CREF] ? NULL : "callcache.cme";
}
#endif
