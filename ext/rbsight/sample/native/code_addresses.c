#include "sample/native/code_addresses.h"

#include "unwind/rust_demangle.h"
#include "vm/private/execution.h"

#if RS_CAN_UNWIND
enum { MAX_PLACES = 1000000 };

static rs_vm_function_kind_t
landmark_named(const char *symbol)
{
    static const struct {
        const char *name;
        rs_vm_function_kind_t landmark;
    } NAMES[] = {
        {"vm_exec", RS_VM_FUNCTION_RUN},
        {"rb_vm_exec", RS_VM_FUNCTION_RUN},
        {"vm_exec_core", RS_VM_FUNCTION_INTERPRETER},
        {"vm_search_cc", RS_VM_FUNCTION_LOOKUP},
        {"vm_search_method_slowpath0", RS_VM_FUNCTION_LOOKUP},
        {"rb_vm_search_method_slowpath", RS_VM_FUNCTION_LOOKUP},
    };

    /* Both JITs are Rust crates, but for YJIT on 3.1. Their helpers for running code have C names. */
    if (*symbol == '_')
        return strstr(symbol, "4yjit") || strstr(symbol, "4zjit") ? RS_VM_FUNCTION_COMPILER : RS_VM_FUNCTION_NONE;
    if (!strcmp(symbol, "branch_stub_hit") || strstr(symbol, "jit_compile_iseq")) return RS_VM_FUNCTION_COMPILER;
    for (size_t i = 0; i < RS_LENGTH(NAMES); i++) {
        size_t size = strlen(NAMES[i].name);

        if (!strncmp(symbol, NAMES[i].name, size) && rs_symbol_stem(symbol) == size) return NAMES[i].landmark;
    }
    return RS_VM_FUNCTION_NONE;
}

static void
add_landmark(rs_code_addresses_t *places, uint64_t start, uint64_t size, rs_vm_function_kind_t landmark)
{
    if (RS_APPEND(places->landmarks, (rs_vm_function_range_t){start, size, landmark}))
        places->knows_run |= landmark == RS_VM_FUNCTION_RUN;
}

static void
note_symbol(const rs_symbol_t *symbol, void *data)
{
    rs_code_addresses_t *places = data;
    rs_vm_function_kind_t landmark = landmark_named(symbol->name);

    if (landmark)
        add_landmark(places, places->libraries.all.items[places->ruby_library].bias + symbol->address, symbol->size,
                     landmark);
}

static void
survey(rs_code_addresses_t *places)
{
    rs_unwind_rule_t interpreter;
    rs_symbols_t symbols;

    places->is_surveyed = true;
    places->own_library = rs_libraries_find(&places->libraries, (uintptr_t)survey);
    places->ruby_library = rs_libraries_find(&places->libraries, rs_vm_interpreter_address());
    if (places->ruby_library == RS_NONE) return;

    rs_library_t *ruby = &places->libraries.all.items[places->ruby_library];
    rs_eh_frame_find(rs_library_tables(ruby), rs_vm_interpreter_address(), &interpreter);
    add_landmark(places, interpreter.function_start, interpreter.function_size, RS_VM_FUNCTION_INTERPRETER);
    rs_symbols_open(&symbols, ruby, places->debug_folder);
    places->ruby_has_symbols = rs_symbols_each(&symbols, note_symbol, places);
    rs_symbols_close(&symbols);
}

static bool
is_stale(const rs_map_entry_t *entry, void *data)
{
    const rs_code_addresses_t *places = data;
    uint32_t library = places->all.items[entry->value].library;

    if (library == RS_NONE) return rs_libraries_find(&places->libraries, entry->first) != RS_NONE;
    return !places->libraries.all.items[library].is_loaded;
}

void
rs_code_addresses_refresh(rs_code_addresses_t *places)
{
    if (rs_libraries_refresh(&places->libraries)) rs_map_delete_if(&places->by_address, is_stale, places);
    if (!places->is_surveyed) survey(places);
}

static rs_vm_function_kind_t
landmark_at(const rs_code_addresses_t *places, const rs_code_address_t *place)
{
    if (place->library == RS_NONE) return RS_VM_FUNCTION_NONE;
    if (place->library == places->own_library) return RS_VM_FUNCTION_OWN;
    for (size_t i = 0; place->library == places->ruby_library && i < places->landmarks.count; i++) {
        const rs_vm_function_range_t *range = &places->landmarks.items[i];

        if (place->address - range->start < range->size) return range->landmark;
    }
    return RS_VM_FUNCTION_NONE;
}

rs_code_address_t *
rs_code_addresses_at(rs_code_addresses_t *places, uint64_t address)
{
    uint64_t *id = rs_map_find(&places->by_address, address, 0);

    if (id) return &places->all.items[*id];
    if (!address || places->all.count == MAX_PLACES || !RS_RESERVE(places->all, places->all.count + 1)) return NULL;
    id = rs_map_slot(&places->by_address, address, 0);
    if (!id) return NULL;
    *id = places->all.count++;

    rs_code_address_t *place = &places->all.items[*id];
    *place = (rs_code_address_t){.address = address, .library = rs_libraries_find(&places->libraries, address)};
    place->landmark = landmark_at(places, place);
    if (place->library != RS_NONE)
        place->has_rule =
            rs_eh_frame_find(rs_library_tables(&places->libraries.all.items[place->library]), address, &place->rule);
    return place;
}

void
rs_code_addresses_learn_run(rs_code_addresses_t *places, const rs_code_address_t *caller_of_interpreter)
{
    const rs_unwind_rule_t rule = caller_of_interpreter->rule;

    if (caller_of_interpreter->library != places->ruby_library || !rule.function_size) return;
    add_landmark(places, rule.function_start, rule.function_size, RS_VM_FUNCTION_RUN);
    for (size_t i = 0; i < places->all.count; i++) {
        if (places->all.items[i].rule.function_start == rule.function_start)
            places->all.items[i].landmark = RS_VM_FUNCTION_RUN;
    }
}

bool
rs_code_addresses_in_ruby(const rs_code_addresses_t *places, uint64_t address)
{
    const rs_library_t *ruby =
        places->ruby_library == RS_NONE ? NULL : &places->libraries.all.items[places->ruby_library];

    return ruby && address >= ruby->start && address < ruby->end;
}

void
rs_code_addresses_free(rs_code_addresses_t *places)
{
    RS_RELEASE(places->all);
    RS_RELEASE(places->landmarks);
    rs_map_free(&places->by_address);
    rs_libraries_free(&places->libraries);
    free(places->debug_folder);
    *places = (rs_code_addresses_t){0};
}
#endif
