#include "../check.h"
#include "unwind/jit_code.h"

#ifdef __linux__
#include <dlfcn.h>

/* Whatever our decoder claims to know, Capstone must measure alike, unless it finds the bytes invalid. */
static void
test_sizes_against_capstone(void)
{
    void *library = dlopen("libcapstone.so.4", RTLD_LAZY);
    size_t handle, compared = 0;

    if (!library) library = dlopen("libcapstone.so.5", RTLD_LAZY);
    CHECK(library || !getenv("CI"));
    if (!library) return;

    int (*open)(int, int, size_t *), (*close)(size_t *);
    void *(*allocate)(size_t), (*release)(void *, size_t);
    bool (*next)(size_t, const uint8_t **, size_t *, uint64_t *, void *);
    *(void **)&open = dlsym(library, "cs_open");
    *(void **)&close = dlsym(library, "cs_close");
    *(void **)&allocate = dlsym(library, "cs_malloc");
    *(void **)&release = dlsym(library, "cs_free");
    *(void **)&next = dlsym(library, "cs_disasm_iter");
    CHECK(open(3, 8, &handle) == 0);

    void *theirs = allocate(handle);
    for (int i = 0; i < 100000; i++) {
        uint8_t bytes[RS_X86_LONGEST + 3], *at = bytes;
        const uint8_t *rest = bytes;
        size_t size = sizeof(bytes);
        uint64_t end = 0;

        random_fill(bytes, sizeof(bytes), 256);
        if (!random_below(8)) *at++ = 0x66;
        if (random_below(2)) *at++ = (uint8_t)(0x40 + random_below(16));
        if (!random_below(3)) *at = 0x0F;

        rs_x86_instruction_t ours = rs_x86_decode((rs_region_t){bytes, sizeof(bytes), 0});
        bool several_prefixes = *bytes >= 0xF0 || (*bytes == 0x66 && bytes[1] >= 0xF0); /* Capstone misreads some */
        if (!ours.kind || several_prefixes || !next(handle, &rest, &size, &end, theirs)) continue;
        CHECK(ours.size == end);
        CHECK(!rs_x86_decode((rs_region_t){bytes, ours.size - 1U, 0}).kind);
        compared++;
    }
    CHECK(compared > 30000);
    release(theirs, 1);
    close(&handle);
}
#else
#define test_sizes_against_capstone() ((void)0)
#endif

enum { CODE_AT = 0x7000, PADDING = 100, UNDEF = 0x24 };

static const uint64_t BYTECODE_AT = 0x555500001000;
static rs_buffer_t code;

static rs_region_t
read_code(uint64_t address)
{
    return rs_cursor_at((rs_region_t){code.bytes, code.size, CODE_AT}, address).rest;
}

/* Each returns the address of what it adds. */
static uint64_t
emit(const char *bytes, size_t size, uint64_t operand, size_t operand_size)
{
    rs_buffer_add(&code, bytes, size);
    for (size_t i = 0; i < operand_size; i++) rs_buffer_add(&code, &(uint8_t){(uint8_t)(operand >> 8 * i)}, 1);
    return CODE_AT + code.size - size - operand_size;
}

static uint64_t
work(int instructions)
{
    for (int i = 0; i < instructions; i++) emit("\x48\x01\xF8", 3, 0, 0);
    return CODE_AT + code.size - 3 * (size_t)instructions;
}

static uint64_t
load_pointer(uint64_t position)
{
    return emit("\x48\xB8", 2, BYTECODE_AT + position * 8, 8);
}

static uint64_t
side_exit(uint64_t position)
{
    uint64_t start = load_pointer(position);

    emit("\x5B\xB8", 2, UNDEF, 4);
    emit("\xC3", 1, 0, 0);
    return start;
}

static uint64_t
transfer(const char *opcode, uint64_t target)
{
    return emit(opcode, strlen(opcode), target - (CODE_AT + code.size + strlen(opcode) + 4), 4);
}

static void
test_positions(void)
{
    const rs_jit_method_t method = {read_code, BYTECODE_AT, 800, UNDEF},
                          other = {read_code, BYTECODE_AT * 2, 800, UNDEF};

    work(PADDING);

    uint64_t first_exit = side_exit(10), second_exit = side_exit(20), third_exit = side_exit(50);
    uint64_t start = work(4);
    transfer("\x0F\x80", first_exit);
    uint64_t after_guard = work(8), later = work(1) + 3;
    work(3);
    transfer("\x0F\x85", second_exit);
    uint64_t before_call = work(10) + 27;
    load_pointer(32);
    uint64_t after_call = transfer("\xE8", CODE_AT) + 5;
    uint64_t before_jump = work(12) + 30;
    transfer("\xE9", CODE_AT + code.size + 6);
    emit("\xC3", 1, 0, 0);
    uint64_t block = transfer("\x0F\x80", third_exit);
    work(20);

    CHECK(rs_jit_position_at(&method, start) == 11);
    CHECK(rs_jit_position_at(&method, after_guard) == 11);
    CHECK(rs_jit_position_at(&method, later) == 21);
    CHECK(rs_jit_position_at(&method, before_call) == 32);
    CHECK(rs_jit_position_of_call(&method, after_call) == 32);
    CHECK(rs_jit_position_at(&method, before_jump) == 51);
    CHECK(rs_jit_position_at(&method, block) == 51);
    CHECK(rs_jit_position_at(&method, second_exit) == 21);
    CHECK(rs_jit_position_at(&other, later) == 0);
    CHECK(rs_jit_position_at(&method, CODE_AT - 1000) == 0);
    CHECK(rs_jit_is_exit(&other, first_exit) && !rs_jit_is_exit(&method, start));
    rs_buffer_free(&code);
}

#define TARGET(bytes) rs_x86_target((rs_region_t){(const uint8_t *)(bytes), sizeof(bytes) - 1, CODE_AT})

static void
test_targets(void)
{
    CHECK(TARGET("\xE8\xF0\xFF\xFF\xFF").address == CODE_AT + 5 - 16 && !TARGET("\xE8\xF0\xFF\xFF\xFF").is_slot);
    CHECK(TARGET("\xFF\x15\x10\0\0\0").address == CODE_AT + 6 + 16 && TARGET("\xFF\x15\x10\0\0\0").is_slot);
    CHECK(TARGET("\xF3\x0F\x1E\xFA\xF2\xFF\x25\x10\0\0\0").address == CODE_AT + 11 + 16);
    CHECK(TARGET("\x67\xE8\x10\0\0\0").address == CODE_AT + 6 + 16);
    CHECK(TARGET("\x49\xBB\x01\x02\0\0\0\x7F\0\0").address == 0x7F0000000201);
    CHECK(!TARGET("\xE8\x01\x02").address && !TARGET("\xFF\xD0\0\0\0\0").address && !TARGET("").address);
}

int
main(void)
{
    test_sizes_against_capstone();
    test_positions();
    test_targets();
    CHECK(rs_x86_ends_with_indirect_call((rs_region_t){(const uint8_t *)"\x90\x90\x41\xFF\xD0", 5, 0}));
    CHECK(!rs_x86_ends_with_indirect_call((rs_region_t){(const uint8_t *)"\xE8\x01\x02\x03\x04", 5, 0}));
    return 0;
}
