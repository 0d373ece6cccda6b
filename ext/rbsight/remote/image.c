#include "remote/image.h"

#include <elf.h>

enum { MOST_SEGMENTS = 64, MOST_DYNAMIC_ENTRIES = 256, LONGEST_CHAIN = 256, LONGEST_NAME = 64 };

static void
read_dynamic_section(rs_image_t *image, uint64_t address)
{
    Elf64_Dyn entry;

    for (int i = 0; i < MOST_DYNAMIC_ENTRIES; i++, address += sizeof(entry)) {
        if (!rs_memory_read(image->memory, address, &entry, sizeof(entry)) || entry.d_tag == DT_NULL) return;

        /* glibc relocates these in place, and musl does not. */
        uint64_t pointer = entry.d_un.d_ptr + (entry.d_un.d_ptr < image->bias ? image->bias : 0);
        if (entry.d_tag == DT_SYMTAB) image->symbols = pointer;
        if (entry.d_tag == DT_STRTAB) image->names = pointer;
        if (entry.d_tag == DT_GNU_HASH) image->hash_table = pointer;
    }
}

bool
rs_image_open(rs_image_t *image, rs_memory_reader_t *memory, uint64_t start)
{
    Elf64_Phdr segments[MOST_SEGMENTS];
    Elf64_Ehdr header;

    *image = (rs_image_t){.memory = memory};
    if (!rs_memory_read(memory, start, &header, sizeof(header)) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_phnum > MOST_SEGMENTS ||
        !rs_memory_read(memory, start + header.e_phoff, segments, header.e_phnum * sizeof(*segments))) {
        return false;
    }
    for (size_t i = header.e_phnum; i--;) {
        if (segments[i].p_type == PT_LOAD) image->bias = start - (segments[i].p_vaddr - segments[i].p_offset);
    }
    for (const Elf64_Phdr *segment = segments; segment < segments + header.e_phnum; segment++) {
        uint64_t address = image->bias + segment->p_vaddr;

        if (segment->p_type == PT_DYNAMIC) read_dynamic_section(image, address);
        /* Tools that edit a library's paths add segments after the one that ends in its zeroed variables. */
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W && segment->p_memsz > segment->p_filesz) {
            image->data_start = address;
            image->data_end = address + segment->p_memsz;
        }
    }
    return true;
}

static uint64_t
address_if_named(const rs_image_t *image, uint32_t index, const char *name)
{
    size_t size = strlen(name) + 1;
    char found[LONGEST_NAME];
    Elf64_Sym symbol;

    if (size > sizeof(found) ||
        !rs_memory_read(image->memory, image->symbols + index * sizeof(symbol), &symbol, sizeof(symbol)) ||
        !rs_memory_read(image->memory, image->names + symbol.st_name, found, size)) {
        return 0;
    }
    return symbol.st_shndx != SHN_UNDEF && !memcmp(found, name, size) ? image->bias + symbol.st_value : 0;
}

/* The table is DT_GNU_HASH: a header, a Bloom filter, buckets, and a hash for each symbol. */
uint64_t
rs_image_symbol(const rs_image_t *image, const char *name)
{
    struct {
        uint32_t bucket_count, first_symbol, filter_words, filter_shift;
    } table;
    uint32_t hash = 5381, index, link = 0;

    for (const char *letter = name; *letter; letter++) hash = hash * 33 + (uint8_t)*letter;
    if (!rs_memory_read(image->memory, image->hash_table, &table, sizeof(table)) || !table.bucket_count) return 0;

    uint64_t buckets = image->hash_table + sizeof(table) + table.filter_words * 8ULL;
    uint64_t links = buckets + table.bucket_count * 4ULL;
    if (!rs_memory_read(image->memory, buckets + hash % table.bucket_count * 4ULL, &index, 4) || !index) return 0;
    for (int i = 0; i < LONGEST_CHAIN && !(link & 1); i++, index++) {
        if (!rs_memory_read(image->memory, links + (index - table.first_symbol) * 4ULL, &link, 4)) return 0;

        uint64_t address = (link | 1) == (hash | 1) ? address_if_named(image, index, name) : 0;
        if (address) return address;
    }
    return 0;
}
