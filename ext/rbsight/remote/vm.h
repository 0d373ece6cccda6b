/* A Ruby VM behind a memory reader: finding it, and checking that a layout fits it. All of remote/ takes what it reads
 * as foreign input, which may also change between any two reads. */
#ifndef RS_REMOTE_VM_H
#define RS_REMOTE_VM_H

#include "os/memory_reader.h"
#include "remote/layout.h"

/* Where reading starts. Saved memory begins with this. */
typedef struct {
    uint64_t image;                /* the ELF header of the program or library that may hold Ruby */
    uint64_t vm_slot, symbol_slot; /* two of its variables, which are searched for if 0 */
} rs_remote_roots_t;

typedef struct {
    rs_memory_reader_t *memory;
    const rs_layout_t *layout;
    rs_remote_roots_t roots;
    uint64_t address;
    uint64_t gc_flags, gc_count; /* their addresses, or 0 where they cannot be found */
    char description[128];       /* as `ruby -v` */
} rs_remote_vm_t;

typedef enum { RS_VM_FOUND, RS_VM_NOT_RUBY, RS_VM_UNKNOWN_VERSION, RS_VM_DOES_NOT_FIT } rs_remote_status_t;
typedef enum { RS_REMOTE_NO_GC, RS_REMOTE_MARKING, RS_REMOTE_SWEEPING } rs_remote_gc_t;

rs_remote_status_t rs_remote_open(rs_remote_vm_t *vm, rs_memory_reader_t *memory, rs_remote_roots_t roots);
/* False once the process has ended, or become another program. */
bool rs_remote_is_alive(const rs_remote_vm_t *vm);
rs_remote_gc_t rs_remote_gc(const rs_remote_vm_t *vm);
/* Takes what is at those two addresses. While it gives the same number, other than 0, no object that has been seen in
 * use can have been freed. */
uint64_t rs_remote_gc_period(const rs_remote_vm_t *vm, uint32_t flags, uint64_t count);

/* These two give 0 for what cannot be read. */
static inline uint64_t
rs_remote_word(const rs_remote_vm_t *vm, uint64_t address)
{
    uint64_t word;

    return rs_memory_read(vm->memory, address, &word, sizeof(word)) ? word : 0;
}

static inline uint32_t
rs_remote_int(const rs_remote_vm_t *vm, uint64_t address)
{
    uint32_t number;

    return rs_memory_read(vm->memory, address, &number, sizeof(number)) ? number : 0;
}

/* A copy of one of the VM's structures. */
typedef struct {
    uint8_t bytes[RS_LARGEST_STRUCT];
} rs_struct_t;

static inline bool
rs_remote_struct(const rs_remote_vm_t *vm, uint64_t address, size_t size, rs_struct_t *copy)
{
    return size <= sizeof(copy->bytes) && rs_memory_read(vm->memory, address, copy->bytes, size);
}

static inline uint64_t
rs_word_in(const void *copy, size_t offset)
{
    uint64_t word;

    memcpy(&word, (const uint8_t *)copy + offset, sizeof(word));
    return word;
}

static inline uint32_t
rs_int_in(const void *copy, size_t offset)
{
    uint32_t number;

    memcpy(&number, (const uint8_t *)copy + offset, sizeof(number));
    return number;
}

#endif
