/* Names the places that samples passed through, and writes the machine code that they fell on. */
#include <stdio.h>

#include "sample/native/machine_state.h"
#include "util/text.h"

#if defined(RS_PRIVATE_VM) && RS_CAN_UNWIND
enum { MAX_FUNCTION_SIZE = 256 << 10, MAX_CODE_SIZE = 8 << 20 };

typedef struct {
    rs_symbols_t symbols;
    uint32_t build; /* as a string of the names, once it is open */
    bool is_open;
} source_t;

/* Where a function's code lies in its library's file. */
typedef struct {
    uint64_t start, size;
} extent_t;

typedef struct {
    uint32_t function;
    bool is_final;
} naming_t;

static RS_VECTOR(source_t) sources; /* by library */
static RS_VECTOR(naming_t) namings; /* by place */
static RS_VECTOR(uint32_t) in_order;

#define GROW_ZEROED(vector, wanted)                                                                                    \
    ((wanted) <= (vector).count ||                                                                                     \
     (RS_RESERVE(vector, wanted) &&                                                                                    \
      (memset((vector).items + (vector).count, 0, ((wanted) - (vector).count) * sizeof(*(vector).items)),              \
       (vector).count = (wanted), true)))

static const rs_library_t *
library_of(const rs_code_address_t *place)
{
    return &rs_machine.addresses.libraries.all.items[place->library];
}

/* File and symbol names are bytes. */
static uint32_t
take_text(rs_buffer_t *raw)
{
    rs_names_t *names = &rs_machine.recording->names;

    rs_text_add(&names->scratch, raw->bytes, raw->size, NULL);
    rs_buffer_free(raw);
    return rs_names_take_scratch(names);
}

rs_symbols_t *
rs_native_symbols(uint32_t library)
{
    const rs_code_addresses_t *places = &rs_machine.addresses;
    rs_buffer_t build = {0};

    if (!GROW_ZEROED(sources, places->libraries.all.count)) return NULL;

    source_t *source = &sources.items[library];
    if (source->is_open) return &source->symbols;
    source->is_open = true;
    rs_symbols_open(&source->symbols, &places->libraries.all.items[library], places->debug_folder);
    rs_symbols_add_build(&source->symbols, &places->libraries.all.items[library], &build);
    source->build = take_text(&build);
    return &source->symbols;
}

static source_t *
source_of(const rs_code_address_t *place)
{
    rs_native_symbols(place->library);
    return &sources.items[place->library];
}

static const rs_symbol_t *
symbol_of(const rs_code_address_t *place, source_t *source, extent_t *extent)
{
    uint64_t bias = library_of(place)->bias;
    const rs_symbol_t *symbol = rs_symbols_find(&source->symbols, place->address - bias);

    *extent = place->rule.function_size ? (extent_t){place->rule.function_start - bias, place->rule.function_size}
                                        : (extent_t){place->address - bias, 0};
    if (!symbol) symbol = rs_symbols_find(&source->symbols, extent->start);
    if (symbol && symbol->size) *extent = (extent_t){symbol->address, symbol->size};
    return symbol;
}

uint32_t
rs_native_symbol_name(const rs_symbol_t *symbol)
{
    rs_buffer_t text = {0};

    rs_symbols_add_name(symbol, true, &text);
    return take_text(&text);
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
static naming_t
name_in_library(const rs_code_address_t *place, bool complete)
{
    const rs_library_t *library = library_of(place);
    source_t *source = source_of(place);
    rs_function_key_t key = {.kind = RS_FUNCTION_NATIVE, .file = source->build};
    rs_buffer_t text = {0};
    extent_t extent;
    const rs_symbol_t *symbol = symbol_of(place, source, &extent);

    if (symbol) {
        rs_symbols_add_name(symbol, complete, &text);
    } else if (place->landmark == RS_VM_FUNCTION_INTERPRETER || place->landmark == RS_VM_FUNCTION_RUN) {
        rs_buffer_add_text(&text, place->landmark == RS_VM_FUNCTION_RUN ? "vm_exec" : "vm_exec_core");
    } else if (rs_symbols_is_stub(&source->symbols, extent.start)) {
        rs_buffer_add_text(&text, "(linker stubs)");
    } else {
        add_address_as_name(&text, rs_library_name(library), extent.start);
        key.use = RS_USE_UNNAMED;
    }
    key.name = take_text(&text);
    rs_buffer_add_text(&text, rs_library_name(library));
    key.library = take_text(&text);
    return (naming_t){rs_names_foreign_function(&rs_machine.recording->names, &key, 0), complete};
}

static uint32_t
generated_function(bool is_jit_code)
{
    rs_names_t *names = &rs_machine.recording->names;
    rs_function_key_t key = {.name = rs_names_string(names, is_jit_code ? "(JIT code)" : "(generated code)"),
                             .kind = RS_FUNCTION_NATIVE,
                             .use = is_jit_code ? RS_USE_JIT : RS_USE_PLAIN};

    return rs_names_foreign_function(names, &key, 0);
}

static int
compare_addresses(const void *left, const void *right)
{
    uint64_t a = rs_machine.addresses.all.items[*(const uint32_t *)left].address;
    uint64_t b = rs_machine.addresses.all.items[*(const uint32_t *)right].address;

    return (a > b) - (a < b);
}

/* Lists the places that are in stacks and libraries by address. */
static void
name_all_in_order(void)
{
    in_order.count = 0;
    for (uint32_t id = 0; id < namings.count; id++) {
        const rs_code_address_t *place = &rs_machine.addresses.all.items[id];

        if (place->is_in_stacks && place->library != RS_NONE) (void)RS_APPEND(in_order, id);
    }
    if (in_order.count) qsort(in_order.items, in_order.count, sizeof(uint32_t), compare_addresses);
    for (size_t i = 0; i < in_order.count; i++) {
        naming_t *naming = &namings.items[in_order.items[i]];

        if (!naming->is_final) *naming = name_in_library(&rs_machine.addresses.all.items[in_order.items[i]], true);
    }
}

rs_frame_t
rs_machine_name_address(uint32_t id, bool complete, uint64_t *address)
{
    const rs_code_address_t *place = &rs_machine.addresses.all.items[id];

    *address = place->address - (place->library == RS_NONE ? 0 : library_of(place)->bias);
    if (place->library == RS_NONE)
        return (rs_frame_t){.subject = generated_function(place->landmark == RS_VM_FUNCTION_JIT_CODE)};
    if (!GROW_ZEROED(sources, rs_machine.addresses.libraries.all.count) ||
        !GROW_ZEROED(namings, rs_machine.addresses.all.count))
        return (rs_frame_t){.subject = RS_TRUNCATED};

    naming_t *naming = &namings.items[id];
    if (complete && !naming->is_final) name_all_in_order();
    if (!naming->function) *naming = name_in_library(place, complete);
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
write_library_code(rs_export_t *export, rs_buffer_t *doc)
{
    rs_map_t written = {0};
    size_t total_size = 0;

    for (size_t i = 0; i < in_order.count && total_size < MAX_CODE_SIZE; i++) {
        const rs_code_address_t *place = &rs_machine.addresses.all.items[in_order.items[i]];
        uint32_t function = namings.items[in_order.items[i]].function;
        extent_t extent;

        if (!place->was_innermost) continue;

        source_t *source = source_of(place);
        symbol_of(place, source, &extent);

        uint64_t *seen = rs_map_slot(&written, place->library + 1, extent.start);
        rs_region_t code = rs_elf_loaded_bytes(source->symbols.file, extent.start, extent.size);
        if (!seen || *seen || !code.size || code.size > MAX_FUNCTION_SIZE) continue;
        *seen = true;
        total_size += code.size;
        open_row(export, doc, function, code);
        code.address += library_of(place)->bias;
        if (library_of(place)->is_loaded) rs_callees_write(doc, code);
        rs_doc_tag(doc, RS_DOC_END);
    }
    rs_map_free(&written);
}

void
rs_machine_write_code(rs_export_t *export, rs_buffer_t *doc)
{
    if (!rs_machine.recording || !rs_machine.recording->options.native || !rs_export_is_complete(export)) return;
    rs_doc_open(doc, "machine_code", RS_DOC_LIST);
    write_library_code(export, doc);
    for (size_t i = 0; i < rs_machine.jit_pieces.count; i++) {
        const rs_jit_piece_t *piece = &rs_machine.jit_pieces.items[i];
        rs_region_t code = {piece->bytes, piece->size, piece->address};

        open_row(export, doc, generated_function(true), code);
        rs_callees_write(doc, code);
        rs_doc_open(doc, "exits", RS_DOC_LIST);
        for (int exit = 0; exit < piece->exit_count; exit++) rs_doc_integer(doc, piece->exits[exit]);
        rs_doc_tag(doc, RS_DOC_END);
        rs_doc_tag(doc, RS_DOC_END);
    }
    rs_doc_tag(doc, RS_DOC_END);
    rs_callees_end();
}

void
rs_native_export_free(void)
{
    for (size_t i = 0; i < sources.count; i++) {
        if (sources.items[i].is_open) rs_symbols_close(&sources.items[i].symbols);
    }
    RS_RELEASE(sources);
    RS_RELEASE(namings);
    RS_RELEASE(in_order);
}
#endif
