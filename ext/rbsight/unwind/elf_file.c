/* The offsets are those of Elf64_Ehdr, Elf64_Shdr, Elf64_Phdr and Elf64_Sym in the System V ABI. */
#include "unwind/elf_file.h"

enum { SECTION_SIZE = 64, SEGMENT_SIZE = 56, SYMBOL_SIZE = 24 };
enum { SEGMENT_LOAD = 1, SECTION_SYMTAB = 2, SECTION_NOTE = 7, SECTION_NOBITS = 8, SECTION_DYNSYM = 11 };
enum { SYMBOL_FUNCTION = 2, SYMBOL_INDIRECT_FUNCTION = 10, NOTE_BUILD_ID = 3 };

typedef struct {
    uint32_t name, type, link;
    rs_region_t contents;
} section_t;

static uint64_t
field(rs_region_t region, uint64_t offset, size_t size)
{
    rs_cursor_t cursor = rs_cursor_at(region, region.address + offset);

    return rs_cursor_unsigned(&cursor, size);
}

static rs_region_t
part(rs_region_t region, uint64_t offset, uint64_t size)
{
    rs_cursor_t cursor = rs_cursor_at(region, region.address + offset);

    return rs_cursor_split(&cursor, size).rest;
}

static const char *
text_at(rs_region_t strings, uint64_t offset)
{
    rs_cursor_t cursor = rs_cursor_at(strings, strings.address + offset);

    return rs_cursor_text(&cursor);
}

static rs_region_t
table(rs_region_t file, uint64_t offset_field, uint64_t count_field, uint64_t entry_size)
{
    static const uint8_t MAGIC[] = {0x7F, 'E', 'L', 'F', 2, 1};

    if (file.size < sizeof(MAGIC) || memcmp(file.bytes, MAGIC, sizeof(MAGIC)) != 0) return (rs_region_t){0};
    return part(file, field(file, offset_field, 8), field(file, count_field, 2) * entry_size);
}

static rs_region_t
section_table(rs_region_t file)
{
    return table(file, 0x28, 0x3C, SECTION_SIZE);
}

static section_t
section_at(rs_region_t file, uint64_t index)
{
    rs_region_t header = part(section_table(file), index * SECTION_SIZE, SECTION_SIZE);
    section_t section = {
        (uint32_t)field(header, 0, 4), (uint32_t)field(header, 4, 4), (uint32_t)field(header, 40, 4), {0}};

    if (section.type != SECTION_NOBITS) section.contents = part(file, field(header, 24, 8), field(header, 32, 8));
    section.contents.address = field(header, 16, 8);
    return section;
}

static size_t
section_count(rs_region_t file)
{
    return section_table(file).size / SECTION_SIZE;
}

rs_region_t
rs_elf_section(rs_region_t file, const char *name)
{
    rs_region_t names = section_at(file, field(file, 0x3E, 2)).contents;

    for (size_t i = 0, count = section_count(file); i < count; i++) {
        section_t section = section_at(file, i);
        const char *found = text_at(names, section.name);

        if (found && !strcmp(found, name)) return section.contents;
    }
    return (rs_region_t){0};
}

rs_region_t
rs_elf_loaded_bytes(rs_region_t file, uint64_t address, uint64_t size)
{
    rs_region_t segments = table(file, 0x20, 0x38, SEGMENT_SIZE);

    for (size_t at = 0; at < segments.size; at += SEGMENT_SIZE) {
        rs_region_t contents = part(file, field(segments, at + 8, 8), field(segments, at + 32, 8));

        contents.address = field(segments, at + 16, 8);
        if (field(segments, at, 4) == SEGMENT_LOAD && rs_region_holds(contents, address, size))
            return part(contents, address - contents.address, size);
    }
    return (rs_region_t){0};
}

rs_region_t
rs_elf_build_id_in_notes(rs_region_t notes)
{
    for (rs_cursor_t cursor = {notes, false}; cursor.rest.size;) {
        uint64_t owner_size = rs_cursor_unsigned(&cursor, 4), size = rs_cursor_unsigned(&cursor, 4);
        uint64_t type = rs_cursor_unsigned(&cursor, 4);
        rs_region_t owner = rs_cursor_split(&cursor, (owner_size + 3) / 4 * 4).rest;
        rs_region_t contents = rs_cursor_split(&cursor, size).rest;

        if (type == NOTE_BUILD_ID && owner.size == 4 && !memcmp(owner.bytes, "GNU", 4)) return contents;
        rs_cursor_skip(&cursor, -size % 4);
    }
    return (rs_region_t){0};
}

rs_region_t
rs_elf_build_id(rs_region_t file)
{
    rs_region_t id = {0};

    for (size_t i = 0, count = section_count(file); i < count && !id.size; i++) {
        section_t section = section_at(file, i);

        if (section.type == SECTION_NOTE) id = rs_elf_build_id_in_notes(section.contents);
    }
    return id;
}

static void
each_in_table(rs_region_t symbols, rs_region_t names, void (*visit)(const rs_symbol_t *, void *), void *context)
{
    for (rs_cursor_t cursor = {symbols, false}; cursor.rest.size >= SYMBOL_SIZE;) {
        uint64_t name = rs_cursor_unsigned(&cursor, 4), info = rs_cursor_unsigned(&cursor, 2) & 0xFF;
        bool defined = rs_cursor_unsigned(&cursor, 2) != 0;
        rs_symbol_t symbol = {.is_local = info >> 4 == 0};

        symbol.address = rs_cursor_unsigned(&cursor, 8);
        symbol.size = rs_cursor_unsigned(&cursor, 8);
        if (!defined || ((info & 15) != SYMBOL_FUNCTION && (info & 15) != SYMBOL_INDIRECT_FUNCTION)) continue;
        symbol.name = text_at(names, name);
        if (symbol.name && *symbol.name) visit(&symbol, context);
    }
}

bool
rs_elf_each_function(rs_region_t file, void (*visit)(const rs_symbol_t *, void *), void *context)
{
    bool has_symtab = false, has_dynsym = false;

    for (size_t i = 0, count = section_count(file); i < count; i++) {
        section_t section = section_at(file, i);
        bool *seen = section.type == SECTION_SYMTAB ? &has_symtab : section.type == SECTION_DYNSYM ? &has_dynsym : NULL;

        if (!seen || *seen) continue;
        *seen = true;
        each_in_table(section.contents, section_at(file, section.link).contents, visit, context);
    }
    return has_symtab;
}
