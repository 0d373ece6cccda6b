/* The machine addresses that samples have passed through: whose code each is, and how to unwind from it.
 * Needs RS_CAN_UNWIND. The sampler's lock guards it. */
#ifndef RS_PLACES_H
#define RS_PLACES_H

#include "core/map.h"
#include "os/symbols.h"

/* The functions of Ruby's own that say what a thread is doing. */
typedef enum {
    RS_LANDMARK_NONE,
    RS_LANDMARK_RUN, /* vm_exec() */
    RS_LANDMARK_INTERPRETER,
    RS_LANDMARK_LOOKUP, /* after an inline cache has missed */
    RS_LANDMARK_COMPILER,
    RS_LANDMARK_JIT_CODE,
    RS_LANDMARK_OWN /* rbsight's */
} rs_landmark_t;

typedef struct {
    uint64_t address;
    rs_unwind_rule_t rule;
    uint32_t library; /* RS_NONE for generated code */
    bool is_in_stacks;
    uint8_t landmark;
    bool has_rule, was_innermost;
} rs_place_t;

typedef struct {
    uint64_t start, size;
    rs_landmark_t landmark;
} rs_landmark_range_t;

/* Zeroed is empty. */
typedef struct {
    RS_VECTOR(rs_place_t) all;
    rs_map_t by_address;
    rs_libraries_t libraries;
    RS_VECTOR(rs_landmark_range_t) landmarks;
    uint32_t ruby_library, own_library;
    char *debug_folder;
    bool is_surveyed, knows_run, ruby_has_symbols;
} rs_places_t;

/* Before each sample: notices libraries that came or went. */
void rs_places_refresh(rs_places_t *places);
/* NULL when there are too many. The pointer is valid until the next call. */
rs_place_t *rs_places_at(rs_places_t *places, uint64_t address);
/* For a Ruby without symbols, whose vm_exec() is known only as the function that calls the interpreter. */
void rs_places_learn_run(rs_places_t *places, const rs_place_t *caller_of_interpreter);
bool rs_places_in_ruby(const rs_places_t *places, uint64_t address);
void rs_places_free(rs_places_t *places);

#endif
