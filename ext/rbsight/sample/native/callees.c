/* Names the functions that machine code calls, as a listing on another machine could not. */
#include <stdio.h>

#include "os/probe.h"
#include "sample/native/machine_state.h"
#include "unwind/x86.h"

#if RS_CAN_UNWIND
enum { STUB_SIZE = 16 };

static rs_probe_t probe;
static rs_map_t known; /* a target => its name, plus two; one if it has none */

/* RS_NONE unless a function starts exactly there, or a linker's stub that leads to one. */
static uint32_t
name_of(rs_native_t *native, rs_x86_target_t target, bool through_stub)
{
    uint64_t address = target.address;
    uint8_t stub[STUB_SIZE];

    if (target.is_slot && !rs_probe_copy(&probe, (const void *)target.address, &address, sizeof(address)))
        return RS_NONE;

    uint32_t library = rs_libraries_find(&native->addresses.libraries, address);
    rs_symbols_t *symbols = library == RS_NONE ? NULL : rs_native_symbols(native, library);
    if (!symbols) return RS_NONE;

    uint64_t in_file = address - native->addresses.libraries.all.items[library].bias;
    const rs_symbol_t *symbol = rs_symbols_find(symbols, in_file);
    if (symbol) return symbol->address == in_file ? rs_native_symbol_name(native, symbol) : RS_NONE;
    if (!through_stub || !rs_symbols_is_stub(symbols, in_file)) return RS_NONE;
    if (!rs_probe_copy(&probe, (const void *)address, stub, sizeof(stub))) return RS_NONE;
    return name_of(native, rs_x86_target((rs_region_t){stub, sizeof(stub), address}), false);
}

static uint32_t
cached_name_of(rs_native_t *native, rs_x86_target_t target)
{
    uint64_t *slot = rs_map_slot(&known, target.address, target.is_slot);

    if (!slot) return RS_NONE;
    if (!*slot) *slot = (uint32_t)(name_of(native, target, true) + 1) + 1ULL;
    return (uint32_t)(*slot - 2);
}

/* Every offset is tried. Those where no instruction starts are never looked up. */
void
rs_callees_write(rs_native_t *native, rs_buffer_t *doc, rs_region_t code)
{
    char key[24];

    if (!probe.is_open) rs_probe_open(&probe);
    rs_doc_open(doc, "callees", RS_DOC_MAP);
    for (size_t offset = 0; offset < code.size; offset++) {
        rs_x86_target_t target = rs_x86_target(rs_cursor_at(code, code.address + offset).rest);
        uint32_t name = target.address ? cached_name_of(native, target) : RS_NONE;

        if (name == RS_NONE) continue;
        (void)snprintf(key, sizeof(key), "%zu", offset);
        rs_doc_put_text(doc, key, rs_names_text(&native->recording->names, name));
    }
    rs_doc_tag(doc, RS_DOC_END);
}

void
rs_callees_end(void)
{
    rs_probe_close(&probe);
    rs_map_free(&known);
}
#endif
