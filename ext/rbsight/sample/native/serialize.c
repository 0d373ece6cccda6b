/* Names the code addresses that samples passed through, and writes the machine code that they fell on. */
#include <stdio.h>

#include "sample/native/machine_state.h"
#include "util/text.h"

#if RS_CAN_UNWIND
enum { MAX_FUNCTION_SIZE = 256 << 10, MAX_CODE_SIZE = 8 << 20 };

/* Where a function's code lies in its library's file. */
typedef struct {
    uint64_t start, size;
} extent_t;

#define GROW_ZEROED(vector, wanted)                                                                                    \
    ((wanted) <= (vector).count ||                                                                                     \
     (RS_RESERVE(vector, wanted) &&                                                                                    \
      (memset((vector).items + (vector).count, 0, ((wanted) - (vector).count) * sizeof(*(vector).items)),              \
       (vector).count = (wanted), true)))

static const rs_library_t *
library_of(rs_native_t *native, const rs_code_address_t *code_address)
{
    return &native->addresses.libraries.all.items[code_address->library];
}

/* File and symbol names are bytes. */
static uint32_t
take_text(rs_native_t *native, rs_buffer_t *raw)
{
    rs_names_t *names = &native->recording->names;

    rs_text_add(&names->scratch, raw->bytes, raw->size, NULL);
    rs_buffer_free(raw);
    return rs_names_take_scratch(names);
}

rs_symbols_t *
rs_native_symbols(rs_native_t *native, uint32_t library)
{
    const rs_code_addresses_t *addresses = &native->addresses;
    rs_buffer_t build = {0};

    if (!GROW_ZEROED(native->sources, addresses->libraries.all.count)) return NULL;

    rs_symbol_source_t *source = &native->sources.items[library];
    if (source->is_open) return &source->symbols;
    source->is_open = true;
    rs_symbols_open(&source->symbols, &addresses->libraries.all.items[library], addresses->debug_folder);
    rs_symbols_add_build(&source->symbols, &addresses->libraries.all.items[library], &build);
    source->build = take_text(native, &build);
    return &source->symbols;
}

static rs_symbol_source_t *
source_of(rs_native_t *native, const rs_code_address_t *code_address)
{
    rs_native_symbols(native, code_address->library);
    return &native->sources.items[code_address->library];
}

static const rs_symbol_t *
symbol_of(rs_native_t *native, const rs_code_address_t *code_address, rs_symbol_source_t *source, extent_t *extent)
{
    uint64_t bias = library_of(native, code_address)->bias;
    const rs_symbol_t *symbol = rs_symbols_find(&source->symbols, code_address->address - bias);

    *extent = code_address->rule.function_size
                  ? (extent_t){code_address->rule.function_start - bias, code_address->rule.function_size}
                  : (extent_t){code_address->address - bias, 0};
    if (!symbol) symbol = rs_symbols_find(&source->symbols, extent->start);
    if (symbol && symbol->size) *extent = (extent_t){symbol->address, symbol->size};
    return symbol;
}

uint32_t
rs_native_symbol_name(rs_native_t *native, const rs_symbol_t *symbol)
{
    rs_buffer_t text = {0};

    rs_symbols_add_name(symbol, true, &text);
    return take_text(native, &text);
}

static void
add_address_as_name(rs_buffer_t *name, const char *library, uint64_t address)
{
    const char *extension = strstr(library, ".so.");
    char offset[24];

    rs_buffer_add(name, library, extension ? (size_t)(extension - library) + 3 : strlen(library));
    (void)snprintf(offset, sizeof(offset), "+0x%llx", (unsigned long long)address);
    rs_buffer_add_text(name, offset);
}

/* The key's file is the library's build, from which a report finds source files and lines: that can take seconds. */
static rs_naming_t
name_in_library(rs_native_t *native, const rs_code_address_t *code_address, bool complete)
{
    const rs_library_t *library = library_of(native, code_address);
    rs_symbol_source_t *source = source_of(native, code_address);
    rs_function_key_t key = {.kind = RS_FUNCTION_NATIVE, .file = source->build};
    rs_buffer_t text = {0};
    extent_t extent;
    const rs_symbol_t *symbol = symbol_of(native, code_address, source, &extent);

    if (symbol) {
        rs_symbols_add_name(symbol, complete, &text);
    } else if (code_address->vm_function_kind == RS_VM_FUNCTION_INTERPRETER ||
               code_address->vm_function_kind == RS_VM_FUNCTION_RUN) {
        rs_buffer_add_text(&text, code_address->vm_function_kind == RS_VM_FUNCTION_RUN ? "vm_exec" : "vm_exec_core");
    } else if (rs_symbols_is_stub(&source->symbols, extent.start)) {
        rs_buffer_add_text(&text, "(linker stubs)");
    } else {
        add_address_as_name(&text, rs_library_name(library), extent.start);
        key.category = RS_CATEGORY_UNNAMED;
    }
    key.name = take_text(native, &text);
    rs_buffer_add_text(&text, rs_library_name(library));
    key.library = take_text(native, &text);
    return (rs_naming_t){rs_names_foreign_function(&native->recording->names, &key, 0), complete};
}

static uint32_t
generated_function(rs_native_t *native, bool is_jit_code)
{
    rs_names_t *names = &native->recording->names;
    rs_function_key_t key = {.name = rs_names_string(names, is_jit_code ? "(JIT code)" : "(generated code)"),
                             .kind = RS_FUNCTION_NATIVE,
                             .category = is_jit_code ? RS_CATEGORY_JIT : RS_CATEGORY_PLAIN};

    return rs_names_foreign_function(names, &key, 0);
}

static int
compare_addresses(const void *left, const void *right)
{
    uint64_t a = ((const rs_sorted_address_t *)left)->address, b = ((const rs_sorted_address_t *)right)->address;

    return (a > b) - (a < b);
}

/* Lists the code addresses that are in stacks and libraries by address. */
static void
name_all_in_order(rs_native_t *native)
{
    native->in_order.count = 0;
    for (uint32_t id = 0; id < native->namings.count; id++) {
        const rs_code_address_t *code_address = &native->addresses.all.items[id];

        if (code_address->is_in_stacks && code_address->library != RS_NONE)
            (void)RS_APPEND(native->in_order, (rs_sorted_address_t){code_address->address, id});
    }
    if (native->in_order.count)
        qsort(native->in_order.items, native->in_order.count, sizeof(rs_sorted_address_t), compare_addresses);
    for (size_t i = 0; i < native->in_order.count; i++) {
        rs_naming_t *naming = &native->namings.items[native->in_order.items[i].id];

        if (!naming->is_final)
            *naming = name_in_library(native, &native->addresses.all.items[native->in_order.items[i].id], true);
    }
}

rs_frame_t
rs_machine_name_address(rs_machine_t *machine, uint32_t id, bool complete, uint64_t *address)
{
    rs_native_t *native = (rs_native_t *)machine;
    const rs_code_address_t *code_address = &native->addresses.all.items[id];

    *address = code_address->address - (code_address->library == RS_NONE ? 0 : library_of(native, code_address)->bias);
    if (code_address->library == RS_NONE)
        return (rs_frame_t){.subject =
                                generated_function(native, code_address->vm_function_kind == RS_VM_FUNCTION_JIT_CODE)};
    if (!GROW_ZEROED(native->sources, native->addresses.libraries.all.count) ||
        !GROW_ZEROED(native->namings, native->addresses.all.count))
        return (rs_frame_t){.subject = RS_TRUNCATED};

    rs_naming_t *naming = &native->namings.items[id];
    if (complete && !naming->is_final) name_all_in_order(native);
    if (!naming->function) *naming = name_in_library(native, code_address, complete);
    return (rs_frame_t){.subject = naming->function};
}

static void
open_row(rs_export_t *export, rs_buffer_t *doc, uint32_t function, rs_region_t code)
{
    static const char DIGITS[] = "0123456789abcdef";
    rs_buffer_t text = {0};
    uint8_t *digits = rs_buffer_room(&text, 2 * code.size);

    for (size_t i = 0; digits && i < code.size; i++) {
        digits[text.size++] = DIGITS[code.bytes[i] >> 4];
        digits[text.size++] = DIGITS[code.bytes[i] & 15];
    }
    rs_doc_tag(doc, RS_DOC_MAP);
    rs_doc_put_integer(doc, "process", 0);
    rs_doc_put_integer(doc, "function", rs_export_function(export, function));
    rs_doc_put_integer(doc, "address", (int64_t)code.address);
    rs_doc_text(doc, "hex");
    rs_doc_bytes(doc, text.bytes, text.size);
    doc->failed |= text.failed;
    rs_buffer_free(&text);
}

/* Each function that a sample fell in, whole. */
static void
write_library_code(rs_native_t *native, rs_export_t *export, rs_buffer_t *doc)
{
    rs_map_t written = {0};
    size_t total_size = 0;

    for (size_t i = 0; i < native->in_order.count && total_size < MAX_CODE_SIZE; i++) {
        const rs_code_address_t *code_address = &native->addresses.all.items[native->in_order.items[i].id];
        uint32_t function = native->namings.items[native->in_order.items[i].id].function;
        extent_t extent;

        if (!code_address->was_innermost) continue;

        rs_symbol_source_t *source = source_of(native, code_address);
        symbol_of(native, code_address, source, &extent);

        uint64_t *seen = rs_map_slot(&written, code_address->library + 1, extent.start);
        rs_region_t code = rs_elf_loaded_bytes(source->symbols.file, extent.start, extent.size);
        if (!seen || *seen || !code.size || code.size > MAX_FUNCTION_SIZE) continue;
        *seen = true;
        total_size += code.size;
        open_row(export, doc, function, code);
        code.address += library_of(native, code_address)->bias;
        if (library_of(native, code_address)->is_loaded) rs_callees_write(native, doc, code);
        rs_doc_tag(doc, RS_DOC_END);
    }
    rs_map_free(&written);
}

void
rs_machine_write_code(rs_machine_t *machine, rs_export_t *export, rs_buffer_t *doc)
{
    rs_native_t *native = (rs_native_t *)machine;

    if (!native->recording->options.native || !rs_export_is_complete(export)) return;
    rs_doc_open(doc, "machine_code", RS_DOC_LIST);
    write_library_code(native, export, doc);
    for (size_t i = 0; i < native->jit_pieces.count; i++) {
        const rs_jit_piece_t *piece = &native->jit_pieces.items[i];
        rs_region_t code = {piece->bytes, piece->size, piece->address};

        open_row(export, doc, generated_function(native, true), code);
        rs_callees_write(native, doc, code);
        rs_doc_open(doc, "exits", RS_DOC_LIST);
        for (int exit = 0; exit < piece->exit_count; exit++) rs_doc_integer(doc, piece->exits[exit]);
        rs_doc_tag(doc, RS_DOC_END);
        rs_doc_tag(doc, RS_DOC_END);
    }
    rs_doc_tag(doc, RS_DOC_END);
    rs_callees_end();
}

void
rs_native_export_free(rs_native_t *native)
{
    for (size_t i = 0; i < native->sources.count; i++) {
        if (native->sources.items[i].is_open) rs_symbols_close(&native->sources.items[i].symbols);
    }
    RS_RELEASE(native->sources);
    RS_RELEASE(native->namings);
    RS_RELEASE(native->in_order);
}
#endif
