#include "sample/native/code_addresses.h"

#include "unwind/rust_demangle.h"
#include "vm/private/execution.h"

#if RS_CAN_UNWIND
enum { MAX_ADDRESSES = 1000000 };

static bool
is_named(const char *symbol, const char *name)
{
    size_t size = strlen(name);

    return !strncmp(symbol, name, size) && rs_symbol_stem(symbol) == size;
}

static rs_helper_t
helper_named(const char *symbol)
{
    static const struct {
        const char *name;
        rs_helper_t helper;
    } NAMES[] = {
        {"rb_vm_opt_send_without_block", RS_HELPER_SEND},
        {"rb_vm_send", RS_HELPER_SEND},
        {"rb_vm_sendforward", RS_HELPER_SEND},
        {"rb_vm_invokesuper", RS_HELPER_SEND},
        {"rb_vm_invokesuperforward", RS_HELPER_SEND},
        {"rb_vm_invokeblock", RS_HELPER_YIELD},
        {"rb_ivar_get", RS_HELPER_IVAR},
        {"rb_vm_getinstancevariable", RS_HELPER_IVAR},
        {"rb_vm_setinstancevariable", RS_HELPER_IVAR},
        {"vm_call_method_missing", RS_HELPER_METHOD_MISSING},
        {"vm_call_method_missing_body", RS_HELPER_METHOD_MISSING},
        {"rb_int2big", RS_HELPER_BIG_INTEGER},
        {"rb_uint2big", RS_HELPER_BIG_INTEGER},
        {"rb_int128t2big", RS_HELPER_BIG_INTEGER},
        {"vm_make_env_each", RS_HELPER_ENVIRONMENT},
        {"rb_vm_make_binding", RS_HELPER_ENVIRONMENT},
        {"rb_yjit_constant_ic_update", RS_HELPER_CONSTANT_FILLED},
        {"rb_yjit_constant_state_changed", RS_HELPER_CONSTANT_CHANGED},
        {"rb_yjit_cme_invalidate", RS_HELPER_METHOD_CHANGED},
    };

    if (*symbol == '_') return strstr(symbol, "invalidate_block_version") ? RS_HELPER_INVALIDATE : RS_HELPER_NONE;
    if (!strncmp(symbol, "big", 3) || !strncmp(symbol, "rb_big_", 7)) return RS_HELPER_BIG_INTEGER;
    for (size_t i = 0; i < RS_LENGTH(NAMES); i++) {
        if (is_named(symbol, NAMES[i].name)) return NAMES[i].helper;
    }
    return RS_HELPER_NONE;
}

static rs_vm_function_kind_t
vm_function_kind_named(const char *symbol)
{
    static const struct {
        const char *name;
        rs_vm_function_kind_t vm_function_kind;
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
        if (is_named(symbol, NAMES[i].name)) return NAMES[i].vm_function_kind;
    }
    return RS_VM_FUNCTION_NONE;
}

static void
add_vm_function(rs_code_addresses_t *addresses, rs_vm_function_range_t range)
{
    if (RS_APPEND(addresses->vm_functions, range)) addresses->knows_run |= range.vm_function_kind == RS_VM_FUNCTION_RUN;
}

static void
note_symbol(const rs_symbol_t *symbol, void *data)
{
    rs_code_addresses_t *addresses = data;
    rs_vm_function_range_t range = {addresses->libraries.all.items[addresses->ruby_library].bias + symbol->address,
                                    symbol->size, vm_function_kind_named(symbol->name), helper_named(symbol->name)};

    if (range.vm_function_kind || range.helper) add_vm_function(addresses, range);
}

static void
scan_libraries(rs_code_addresses_t *addresses)
{
    rs_unwind_rule_t interpreter;
    rs_symbols_t symbols;

    addresses->is_scanned = true;
    addresses->own_library = rs_libraries_find(&addresses->libraries, (uintptr_t)scan_libraries);
    addresses->ruby_library = rs_libraries_find(&addresses->libraries, rs_vm_interpreter_address());
    if (addresses->ruby_library == RS_NONE) return;

    rs_library_t *ruby = &addresses->libraries.all.items[addresses->ruby_library];
    rs_eh_frame_find(rs_library_tables(ruby), rs_vm_interpreter_address(), &interpreter);
    add_vm_function(addresses, (rs_vm_function_range_t){interpreter.function_start, interpreter.function_size,
                                                        RS_VM_FUNCTION_INTERPRETER, RS_HELPER_NONE});
    rs_symbols_open(&symbols, ruby, addresses->debug_folder);
    addresses->ruby_has_symbols = rs_symbols_each(&symbols, note_symbol, addresses);
    rs_symbols_close(&symbols);
}

static bool
is_stale(const rs_map_entry_t *entry, void *data)
{
    const rs_code_addresses_t *addresses = data;
    uint32_t library = addresses->all.items[entry->value].library;

    if (library == RS_NONE) return rs_libraries_find(&addresses->libraries, entry->first) != RS_NONE;
    return !addresses->libraries.all.items[library].is_loaded;
}

void
rs_code_addresses_refresh(rs_code_addresses_t *addresses)
{
    if (rs_libraries_refresh(&addresses->libraries)) rs_map_delete_if(&addresses->by_address, is_stale, addresses);
    if (!addresses->is_scanned) scan_libraries(addresses);
}

static void
identify(const rs_code_addresses_t *addresses, rs_code_address_t *code_address)
{
    if (code_address->library == RS_NONE) return;
    if (code_address->library == addresses->own_library) {
        code_address->vm_function_kind = RS_VM_FUNCTION_OWN;
        return;
    }
    for (size_t i = 0; code_address->library == addresses->ruby_library && i < addresses->vm_functions.count; i++) {
        const rs_vm_function_range_t *range = &addresses->vm_functions.items[i];

        if (code_address->address - range->start >= range->size) continue;
        code_address->vm_function_kind = range->vm_function_kind;
        code_address->helper = range->helper;
        return;
    }
}

rs_code_address_t *
rs_code_addresses_at(rs_code_addresses_t *addresses, uint64_t address)
{
    uint64_t *id = rs_map_find(&addresses->by_address, address, 0);

    if (id) return &addresses->all.items[*id];
    if (!address || addresses->all.count == MAX_ADDRESSES || !RS_RESERVE(addresses->all, addresses->all.count + 1))
        return NULL;
    id = rs_map_slot(&addresses->by_address, address, 0);
    if (!id) return NULL;
    *id = addresses->all.count++;

    rs_code_address_t *code_address = &addresses->all.items[*id];
    *code_address =
        (rs_code_address_t){.address = address, .library = rs_libraries_find(&addresses->libraries, address)};
    identify(addresses, code_address);
    if (code_address->library != RS_NONE)
        code_address->has_rule = rs_eh_frame_find(
            rs_library_tables(&addresses->libraries.all.items[code_address->library]), address, &code_address->rule);
    return code_address;
}

void
rs_code_addresses_learn_run(rs_code_addresses_t *addresses, const rs_code_address_t *caller_of_interpreter)
{
    const rs_unwind_rule_t rule = caller_of_interpreter->rule;

    if (caller_of_interpreter->library != addresses->ruby_library || !rule.function_size) return;
    add_vm_function(addresses, (rs_vm_function_range_t){rule.function_start, rule.function_size, RS_VM_FUNCTION_RUN,
                                                        RS_HELPER_NONE});
    for (size_t i = 0; i < addresses->all.count; i++) {
        if (addresses->all.items[i].rule.function_start == rule.function_start)
            addresses->all.items[i].vm_function_kind = RS_VM_FUNCTION_RUN;
    }
}

bool
rs_code_addresses_in_ruby(const rs_code_addresses_t *addresses, uint64_t address)
{
    const rs_library_t *ruby =
        addresses->ruby_library == RS_NONE ? NULL : &addresses->libraries.all.items[addresses->ruby_library];

    return ruby && address >= ruby->start && address < ruby->end;
}

void
rs_code_addresses_free(rs_code_addresses_t *addresses)
{
    RS_RELEASE(addresses->all);
    RS_RELEASE(addresses->vm_functions);
    rs_map_free(&addresses->by_address);
    rs_libraries_free(&addresses->libraries);
    free(addresses->debug_folder);
    *addresses = (rs_code_addresses_t){0};
}
#endif
