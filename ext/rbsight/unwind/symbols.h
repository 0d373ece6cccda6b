/* A library's file and its separate debug file, for the names of its functions. Needs RS_CAN_UNWIND. */
#ifndef RS_UNWIND_SYMBOLS_H
#define RS_UNWIND_SYMBOLS_H

#include "unwind/elf_file.h"
#include "unwind/libraries.h"

typedef struct {
    rs_region_t file, debug_file; /* mapped; empty if missing, or not the one that was loaded */
    char *debug_path;
    uint64_t modified_ns;
    RS_VECTOR(rs_symbol_t) sorted;
    bool is_sorted, file_is_mapped;
} rs_symbols_t;

/* Debug files are looked for by build id, under `debug_folder` if it is given and under /usr/lib/debug. */
void rs_symbols_open(rs_symbols_t *symbols, const rs_library_t *library, const char *debug_folder);
/* Adds what tells this build of the library from any other, a space, and its path: the build id in hex, or else
 * SIZE@TIME of the file. Nothing if neither is known. */
void rs_symbols_add_build(const rs_symbols_t *symbols, const rs_library_t *library, rs_buffer_t *build);
/* Opens the files of such a build, in any process, and returns the path of the one that has debug information, or
 * NULL. That points into `build` or `symbols`. */
const char *rs_symbols_open_build(rs_symbols_t *symbols, const char *build, const char *debug_folder);
/* Returns whether static functions were among them. */
bool rs_symbols_each(const rs_symbols_t *symbols, void (*visit)(const rs_symbol_t *symbol, void *context),
                     void *context);
/* The function that holds an address of the file, or NULL. One without a size holds only its own address. */
const rs_symbol_t *rs_symbols_find(rs_symbols_t *symbols, uint64_t address);
/* Whether the address is in one of the linker's stubs for calls into other libraries. */
bool rs_symbols_is_stub(const rs_symbols_t *symbols, uint64_t address);
/* Adds the name as its source has it, for C and Rust, and if it `may_load` a library for C++. */
void rs_symbols_add_name(const rs_symbol_t *symbol, bool may_load, rs_buffer_t *name);
void rs_symbols_close(rs_symbols_t *symbols);

#endif
