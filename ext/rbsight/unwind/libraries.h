/* The program and the shared libraries that it has loaded. Needs RS_CAN_UNWIND.
 *
 * A library may be unloaded at any moment, so nothing here points into one: what is needed is copied. */
#ifndef RS_UNWIND_LIBRARIES_H
#define RS_UNWIND_LIBRARIES_H

#include "unwind/eh_frame.h"

#define RS_LONGEST_BUILD_ID 64

typedef struct {
    char *path;
    uint64_t bias;       /* added to the addresses in its file */
    uint64_t start, end; /* of its code */
    uint8_t build_id[RS_LONGEST_BUILD_ID];
    size_t build_id_size;
    rs_eh_frame_t tables; /* copied when first needed */
    bool is_loaded, has_tables;
} rs_library_t;

/* One that is unloaded keeps its place, so that an index stays good. Zeroed is empty. */
typedef struct {
    RS_VECTOR(rs_library_t) all;
    unsigned long long loads, unloads;
} rs_libraries_t;

/* Quick if nothing has changed. Returns whether something has. */
bool rs_libraries_refresh(rs_libraries_t *libraries);
/* RS_NONE for an address in no library's code. */
uint32_t rs_libraries_find(const rs_libraries_t *libraries, uint64_t address);
/* Empty if the library has none, or has just gone. */
const rs_eh_frame_t *rs_library_tables(rs_library_t *library);
const char *rs_library_name(const rs_library_t *library);
void rs_libraries_free(rs_libraries_t *libraries);
/* Whether it is in the program's `_start`, for which an old C library leaves no unwinding rule. */
bool rs_libraries_is_entry_point(uint64_t address);

#endif
