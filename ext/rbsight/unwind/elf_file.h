/* Reads a 64-bit little-endian ELF file from its bytes, which may be anything. Its addresses are offsets. */
#ifndef RS_UNWIND_ELF_FILE_H
#define RS_UNWIND_ELF_FILE_H

#include "util/cursor.h"

typedef struct {
    const char *name; /* in the file's bytes */
    uint64_t address, size;
    bool is_local;
} rs_symbol_t;

/* The contents, at the address where they are loaded. Each of these is empty where the file has no such thing. */
rs_region_t rs_elf_section(rs_region_t file, const char *name);
rs_region_t rs_elf_loaded_bytes(rs_region_t file, uint64_t address, uint64_t size);
rs_region_t rs_elf_build_id(rs_region_t file);
/* From the contents of a section or segment of notes. */
rs_region_t rs_elf_build_id_in_notes(rs_region_t notes);

/* Visits the functions of .symtab and .dynsym. Returns whether there is a .symtab, which names the static ones too. */
bool rs_elf_each_function(rs_region_t file, void (*visit)(const rs_symbol_t *symbol, void *context), void *context);

#endif
