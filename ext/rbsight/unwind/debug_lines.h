/* Source files and lines from DWARF, through elfutils' libdw, which is loaded if it is there. Needs RS_CAN_UNWIND. */
#ifndef RS_UNWIND_DEBUG_LINES_H
#define RS_UNWIND_DEBUG_LINES_H

#include "util/base.h"

typedef struct rs_debug_lines rs_debug_lines_t;

typedef struct {
    const char *folder, *file; /* `file` may be relative to `folder`. Both last until the closing. */
    int first_line;
} rs_declaration_t;

bool rs_debug_lines_available(void);
/* NULL without libdw or debug information. */
rs_debug_lines_t *rs_debug_lines_open(const char *path);
/* Turns to the function that holds an address of the file. It is quickest with addresses in order. */
bool rs_debug_lines_enter(rs_debug_lines_t *lines, uint64_t address, rs_declaration_t *declaration);
/* The line of that function itself: for inlined code, that of its call. 0 if it is unknown or in another file. */
int rs_debug_lines_at(rs_debug_lines_t *lines, uint64_t address);
void rs_debug_lines_close(rs_debug_lines_t *lines);

#endif
