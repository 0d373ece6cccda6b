/* Unwinds this very program, with the C library's backtrace() as the oracle, and then tables that were damaged. */
#include "../check.h"
#include "unwind/elf_file.h"
#include "unwind/unwind.h"

#if defined(__linux__) && defined(__x86_64__) && defined(__GLIBC__)
#include <alloca.h>
#include <execinfo.h>
#include <link.h>
#include <signal.h>
#include <ucontext.h>

#define OWN_FRAME __attribute__((noinline, no_sanitize_address))

enum { MAX_FRAMES = 64, MAX_STACK = 1 << 20 };

static uintptr_t stack_base;
static uint8_t stack_copy[MAX_STACK];
static rs_unwinder_t captured;
static void *expected[MAX_FRAMES];
static int expected_count;

typedef struct {
    uint64_t address;
    rs_eh_frame_t tables;
} search_t;

static int
find_tables(struct dl_phdr_info *info, size_t size, void *data)
{
    search_t *search = data;
    rs_region_t index = {0};
    bool holds = false;

    (void)size;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < info->dlpi_phnum; i++) {
            uint64_t start = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
            rs_region_t segment = {(const uint8_t *)start, info->dlpi_phdr[i].p_memsz, start};

            if (info->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME) index = segment;
            if (info->dlpi_phdr[i].p_type != PT_LOAD) continue;
            holds |= rs_region_holds(segment, search->address, 1);
            if (holds && pass && rs_region_holds(segment, rs_eh_frame_address(index), 1))
                search->tables = (rs_eh_frame_t){index, rs_cursor_at(segment, rs_eh_frame_address(index)).rest};
        }
    }
    return holds;
}

static rs_eh_frame_t
tables_for(uint64_t address)
{
    search_t search = {.address = address};

    CHECK(dl_iterate_phdr(find_tables, &search));
    return search.tables;
}

OWN_FRAME static void
capture(int signal_number)
{
    static const int IN_ORDER[RS_REGISTER_COUNT] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                    REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                    REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    ucontext_t context;

    (void)signal_number;
    expected_count = backtrace(expected, MAX_FRAMES); /* NOLINT(bugprone-signal-handler,cert-sig30-c): from raise() */
    getcontext(&context);                             /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
    for (int i = 0; i < RS_REGISTER_COUNT; i++)
        captured.registers[i] = (uint64_t)context.uc_mcontext.gregs[IN_ORDER[i]];
    captured.stack = (rs_region_t){stack_copy, stack_base - captured.registers[RS_RSP], captured.registers[RS_RSP]};
    for (size_t i = 0; i < captured.stack.size; i++) stack_copy[i] = ((volatile uint8_t *)captured.stack.address)[i];
}

/* Both together make the compiler realign the stack, and describe the frame by expressions. */
OWN_FRAME static int
realigned(int size)
{
    _Alignas(64) volatile char aligned[64] = {1};
    volatile char *dynamic = alloca((size_t)size);

    dynamic[0] = (char)raise(SIGUSR1);
    return dynamic[0] + aligned[0];
}

OWN_FRAME static int
compare(const void *left, const void *right)
{
    return realigned(*(const int *)left + *(const int *)right);
}

static int
walk(rs_unwinder_t unwinder, const rs_eh_frame_t *only_tables, uint64_t *addresses, rs_step_t *end)
{
    rs_unwind_rule_t rule = {.is_signal_frame = true};
    int count = 0;

    for (*end = RS_STEPPED; *end == RS_STEPPED && count < MAX_FRAMES;) {
        uint64_t address = (addresses[count++] = unwinder.registers[RS_RIP]) - !rule.is_signal_frame;
        rs_eh_frame_t tables = only_tables ? *only_tables : tables_for(address);

        *end = rs_eh_frame_find(&tables, address, &rule) ? rs_unwind_step(&unwinder, &rule) : RS_STUCK;
    }
    return count;
}

static void
test_through_the_c_library_a_signal_and_a_realigned_frame(void)
{
    uint64_t addresses[MAX_FRAMES];
    rs_step_t end;
    int count = walk(captured, NULL, addresses, &end);

    CHECK(end == RS_AT_ROOT && count >= 8 && count <= expected_count);
    /* The sanitizer's wrapper of backtrace() may come first, and the innermost frame was at another call. */
    for (int i = 1; i < count; i++) CHECK(addresses[count - i] == (uintptr_t)expected[expected_count - i]);
}

static void
test_a_short_copy_is_no_root(void)
{
    uint64_t addresses[MAX_FRAMES];
    rs_unwinder_t cut = captured;
    rs_step_t end;

    cut.stack.size = 2000;
    CHECK(walk(cut, NULL, addresses, &end) < 8 && end == RS_STUCK);
}

static rs_region_t
damaged(rs_region_t region, size_t changes)
{
    size_t size = random_below(8) ? region.size : random_below(region.size);
    uint8_t *bytes = exact_copy(region.bytes, size);

    while (size && changes--) bytes[random_below(size)] = (uint8_t)random_bits();
    return (rs_region_t){bytes, size, region.address};
}

static void
test_damaged_tables_and_stacks(void)
{
    const rs_eh_frame_t own = tables_for(captured.registers[RS_RIP]);
    uint64_t addresses[MAX_FRAMES];
    int moved = 0;
    rs_step_t end;

    for (int i = 0; i < 2000; i++) {
        rs_eh_frame_t tables = {damaged(own.index, random_below(3)), damaged(own.frames, random_below(400))};
        rs_unwinder_t unwinder = captured;

        unwinder.stack = damaged(captured.stack, random_below(20));
        moved += walk(unwinder, &tables, addresses, &end) > 1;
        free((void *)tables.index.bytes);
        free((void *)tables.frames.bytes);
        free((void *)unwinder.stack.bytes);
    }
    CHECK(moved > 100 && moved < 2000);
}

static void
test_own_stack(void)
{
    extern void *__libc_stack_end;
    int numbers[] = {20, 30};

    stack_base = (uintptr_t)__libc_stack_end + 8;
    (void)signal(SIGUSR1, capture);
    qsort(numbers, 2, sizeof(*numbers), compare);
    test_through_the_c_library_a_signal_and_a_realigned_frame();
    test_a_short_copy_is_no_root();
    test_damaged_tables_and_stacks();
}
#else
#define test_own_stack() ((void)0)
#endif

enum { IN_RUBY = 0x5000, IN_JIT = 0x9000, STACK_AT = 0x100 };

static rs_return_kind_t
classify(uint64_t address)
{
    return address == IN_RUBY ? RS_CALLS_JIT_CODE : address == IN_JIT ? RS_GENERATED_CODE : RS_NOT_CODE;
}

static rs_unwinder_t
on_stack(const uint64_t *words, size_t size, uint64_t frame_pointer)
{
    return (rs_unwinder_t){.registers = {[RS_RSP] = STACK_AT, [RS_RBP] = frame_pointer},
                           .stack = {(const uint8_t *)words, size, STACK_AT}};
}

static void
test_jit_frames(void)
{
    const uint64_t yjit[] = {1, 2, 3, 12, 13, IN_RUBY, 0};
    /* A stale return address lies among the slots of the inner of two frames. */
    const uint64_t zjit[] = {IN_RUBY, STACK_AT + 48, IN_JIT, 3, 12, 13, 66, IN_RUBY};
    rs_unwinder_t unwinder = on_stack(yjit, sizeof(yjit), 66);

    CHECK(rs_unwind_yjit_step(&unwinder, classify) == RS_STEPPED && unwinder.registers[RS_RSP] == STACK_AT + 48);
    for (int pass = 0; pass < 2; pass++) {
        CHECK(unwinder.registers[RS_RIP] == IN_RUBY && unwinder.registers[RS_RBP] == 66);
        CHECK(unwinder.registers[RS_RBX] == 3 && unwinder.registers[RS_R12] == 12 && unwinder.registers[RS_R13] == 13);
        unwinder = on_stack(zjit, sizeof(zjit), STACK_AT + 8);
        CHECK(rs_unwind_zjit_step(&unwinder, classify) == RS_STEPPED && unwinder.registers[RS_RSP] == STACK_AT + 64);
    }
    unwinder = on_stack(yjit, 40, 66);
    CHECK(rs_unwind_yjit_step(&unwinder, classify) == RS_STUCK);
}

int
main(void)
{
    test_own_stack();
    test_jit_frames();
    return 0;
}
