#include "vm/private/headers.h"

#include "os/probe.h"
#include "vm/backend.h"

static char reasons[RS_VM_LAYOUT_COUNT][320];
static bool checked;

/* Layouts change even between patch releases, and the headers come from a gem when the extension is built. */
#define REMEDY                                                                                                         \
    "Run `bundle update datadog-ruby_core_source rbsight`, then `bundle pristine rbsight` to rebuild it (without "     \
    "Bundler: gem update, gem pristine)"

const char *
rs_vm_unavailable_reason(rs_vm_layout_t layout)
{
    if (!checked) return "the layout check has not run";
    return reasons[layout][0] ? reasons[layout] : NULL;
}

static void
refuse_all(const char *reason)
{
    for (int i = 0; i < RS_VM_LAYOUT_COUNT; i++) (void)snprintf(reasons[i], sizeof(reasons[i]), "%s", reason);
}

#ifdef RS_PRIVATE_VM
static rs_probe_t memory_probe;

bool
rs_vm_start_peeking(void)
{
    return rs_probe_open(&memory_probe);
}

void
rs_vm_stop_peeking(void)
{
    rs_probe_close(&memory_probe);
}

bool
rs_vm_peek(const void *address, void *copy, size_t size)
{
    return rs_probe_copy(&memory_probe, address, copy, size);
}

static bool
passes(rs_vm_layout_t layout, const char *field)
{
    if (field) {
        (void)snprintf(reasons[layout], sizeof(reasons[layout]), "%s is not where the VM headers say. " REMEDY, field);
    }
    return !field;
}

static void
check_all(VALUE receiver, VALUE (*probe)(VALUE))
{
    if (ruby_api_version[0] * 100 + ruby_api_version[1] != RS_RUBY_SERIES) {
        refuse_all("the extension was built for another Ruby. Rebuild it (bundle pristine rbsight, or gem pristine)");
    } else if (!rs_vm_start_peeking()) {
        refuse_all("no file descriptor was free for the layout check");
    } else {
        if (passes(RS_VM_FRAMES, rs_vm_check_frames(receiver, probe))) {
            passes(RS_VM_SCHEDULER, rs_vm_check_scheduler());
            passes(RS_VM_CALL_SITES, rs_vm_check_call_sites(receiver));
            passes(RS_VM_EXECUTION, rs_vm_check_execution());
        } else {
            for (int i = RS_VM_FRAMES + 1; i < RS_VM_LAYOUT_COUNT; i++)
                memcpy(reasons[i], reasons[0], sizeof(reasons[i]));
        }
        rs_vm_stop_peeking();
    }
}
#elif defined(RS_LACKS_HEADERS)
#define check_all(receiver, probe)                                                                                     \
    refuse_all("the extension was built without private VM headers for this Ruby. " REMEDY)
#else
#define check_all(receiver, probe) refuse_all("the extension was built without private VM headers for this Ruby")
#endif

void
rs_vm_check_layouts(VALUE receiver, VALUE (*probe)(VALUE))
{
    const char *forced = getenv("RBSIGHT_PUBLIC_API");

    if (forced && !strcmp(forced, "1")) {
        refuse_all("RBSIGHT_PUBLIC_API is set");
    } else {
        check_all(receiver, probe);
    }
    checked = true;
    rs_vm_choose_backend();
}
