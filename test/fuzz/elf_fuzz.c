/* Any bytes as an ELF file: whatever is returned must lie inside them. */
#include "unwind/elf_file.h"
#include "unwind/rust_demangle.h"

static void
touch(rs_region_t region)
{
    if (region.size) rs_hash_bytes(region.bytes, region.size);
}

static void
visit(const rs_symbol_t *symbol, void *file)
{
    rs_buffer_t name = {0};

    if (rs_symbol_stem(symbol->name) > strlen(symbol->name)) abort();
    if (!rs_demangle_rust(symbol->name, &name) && name.size) abort();
    touch(rs_elf_loaded_bytes(*(rs_region_t *)file, symbol->address, symbol->size));
    rs_buffer_free(&name);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    rs_region_t file = {bytes, size, 0};

    touch(rs_elf_section(file, ".eh_frame"));
    touch(rs_elf_build_id(file));
    touch(rs_elf_build_id_in_notes(file));
    rs_elf_each_function(file, visit, &file);
    return 0;
}
