/* What the process's memory is made of at one moment. */
#ifndef RS_MEMORY_PROCESS_SIZE_H
#define RS_MEMORY_PROCESS_SIZE_H

#include "vm/layout.h"

typedef struct {
    bool is_known;
    uint64_t resident; /* 0 where the system does not say */
    uint64_t live, free, jit;
} rs_process_size_t;

/* Call this first, as walking the heap takes memory too. */
rs_process_size_t rs_process_size_begin(void);
/* With the GC disabled. The free bytes are the heap's empty slots, and the objects that `is_live` refuses. */
void rs_process_size_add_heap(rs_process_size_t *size, bool (*is_live)(VALUE object, void *data), void *data);
/* As entries of the process's details, whose names end in `suffix`. */
void rs_process_size_write(const rs_process_size_t *size, const char *suffix, rs_buffer_t *details);

/* The objects that can grow without making others. */
static inline bool
rs_is_container(VALUE object)
{
    return BUILTIN_TYPE(object) == T_STRING || BUILTIN_TYPE(object) == T_ARRAY || BUILTIN_TYPE(object) == T_HASH;
}

#endif
