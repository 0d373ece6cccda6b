/* Finds how to get from an x86-64 instruction to its caller, in a library's .eh_frame. It allocates nothing, takes no
 * lock and checks every read, so any bytes may be given, even in a signal handler. */
#ifndef RS_UNWIND_EH_FRAME_H
#define RS_UNWIND_EH_FRAME_H

#include "util/cursor.h"

/* As DWARF numbers them. */
enum { RS_RBX = 3, RS_RBP = 6, RS_RSP = 7, RS_R12 = 12, RS_R13, RS_R14, RS_R15, RS_RIP, RS_REGISTER_COUNT };

/* The frame address, the caller's stack pointer, can be the base of a location as a register can. */
#define RS_FRAME_ADDRESS RS_REGISTER_COUNT

typedef enum { RS_KEPT, RS_LOST, RS_IS_VALUE, RS_IN_MEMORY } rs_location_kind_t;

/* `base` plus `offset`, or what is stored there. */
typedef struct {
    uint8_t kind, base;
    int32_t offset;
} rs_location_t;

/* What a caller may rely on after a call: these registers, with the return address last. */
#define RS_PRESERVED_COUNT 7
extern const uint8_t RS_PRESERVED[RS_PRESERVED_COUNT];

typedef struct {
    uint64_t function_start;
    uint32_t function_size;
    rs_location_t frame_address;
    int32_t frame_address_addend;
    rs_location_t saved[RS_PRESERVED_COUNT];
    bool is_signal_frame; /* its caller was interrupted, and made no call */
} rs_unwind_rule_t;

typedef struct {
    rs_region_t index, frames; /* .eh_frame_hdr and .eh_frame */
} rs_eh_frame_t;

/* Where the index says that the frames are; 0 if it is malformed. */
uint64_t rs_eh_frame_address(rs_region_t index);
/* False if there is no rule that we understand. Even then the function's extent is set, where it is known. */
bool rs_eh_frame_find(const rs_eh_frame_t *tables, uint64_t address, rs_unwind_rule_t *rule);

#endif
