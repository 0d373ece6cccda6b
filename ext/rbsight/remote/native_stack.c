#include "remote/native_stack.h"

#include "remote/writing.h"

#ifdef __x86_64__
#include <asm/perf_regs.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "remote/image.h"
#include "unwind/elf_file.h"
#include "unwind/unwind.h"

enum { PAGE = 4096, STACK_BYTES = 15 * PAGE, RING_BYTES = 32 * PAGE, MOST_FRAMES = 32, PATIENCE_MS = 30 };

/* In the order of their bits, which is the order in a sample. */
static const uint8_t SAMPLED[][2] = {{PERF_REG_X86_BX, RS_RBX},  {PERF_REG_X86_BP, RS_RBP},  {PERF_REG_X86_SP, RS_RSP},
                                     {PERF_REG_X86_IP, RS_RIP},  {PERF_REG_X86_R12, RS_R12}, {PERF_REG_X86_R13, RS_R13},
                                     {PERF_REG_X86_R14, RS_R14}, {PERF_REG_X86_R15, RS_R15}};

typedef struct {
    char path[PATH_MAX];
    uint64_t start, end, bias; /* the first two are of one mapping of it */
    rs_region_t file;
} library_t;

static bool
take_sample(rs_cursor_t ring, rs_unwinder_t *unwinder, uint8_t *stack)
{
    uint64_t type = rs_cursor_unsigned(&ring, 4);

    rs_cursor_skip(&ring, sizeof(struct perf_event_header) - 4);
    if (type != PERF_RECORD_SAMPLE || rs_cursor_unsigned(&ring, 8) != PERF_SAMPLE_REGS_ABI_64) return false;
    for (size_t i = 0; i < RS_LENGTH(SAMPLED); i++) unwinder->registers[SAMPLED[i][1]] = rs_cursor_unsigned(&ring, 8);

    rs_region_t copy = rs_cursor_split(&ring, rs_cursor_unsigned(&ring, 8)).rest;
    uint64_t size = rs_cursor_unsigned(&ring, 8);
    if (ring.failed || size > copy.size || size > STACK_BYTES) return false;
    memcpy(stack, copy.bytes, size);
    unwinder->stack = (rs_region_t){stack, size, unwinder->registers[RS_RSP]};
    return true;
}

/* The kernel copies the registers and the stack at a timer's interrupt, which the thread cannot notice. */
static bool
read_running(int task, rs_unwinder_t *unwinder, uint8_t *stack)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof(event),
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = 200000,
                                    .sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
                                    .sample_stack_user = STACK_BYTES,
                                    .exclude_kernel = 1,
                                    .wakeup_events = 1};

    for (size_t i = 0; i < RS_LENGTH(SAMPLED); i++) event.sample_regs_user |= 1ULL << SAMPLED[i][0];

    int file = (int)syscall(SYS_perf_event_open, &event, task, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (file < 0) return false;

    /* In a ring that we may write to, the kernel never overwrites the first sample. */
    uint8_t *ring = mmap(NULL, PAGE + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    bool read = ring != MAP_FAILED && poll(&(struct pollfd){file, POLLIN, 0}, 1, PATIENCE_MS) > 0 &&
                take_sample((rs_cursor_t){{ring + PAGE, RING_BYTES, 0}, false}, unwinder, stack);
    if (ring != MAP_FAILED) munmap(ring, PAGE + RING_BYTES);
    close(file);
    return read;
}

static FILE *
open_in_proc(int task, const char *name)
{
    char path[64];

    (void)snprintf(path, sizeof(path), "/proc/%d/%s", task, name);
    return fopen(path, "re");
}

/* "running", or a system call that ends with the stack pointer and the instruction's address. */
static void
read_system_call(int task, char *line, int room)
{
    FILE *file = open_in_proc(task, "syscall");

    if (!file || !fgets(line, room, file)) *line = 0;
    if (file) (void)fclose(file);
}

static bool
read_sleeping(rs_memory_reader_t *memory, int task, rs_unwinder_t *unwinder, uint8_t *stack)
{
    char line[256], again[256];
    size_t size = 0;

    read_system_call(task, line, sizeof(line));

    const char *last = strrchr(line, ' '), *before = last ? memrchr(line, ' ', (size_t)(last - line)) : NULL;
    if (!before) return false;

    uint64_t sp = unwinder->registers[RS_RSP] = strtoull(before, NULL, 16);
    unwinder->registers[RS_RIP] = strtoull(last, NULL, 16);
    for (size_t part = PAGE - sp % PAGE; size + part <= STACK_BYTES; size += part, part = PAGE) {
        if (!rs_memory_read(memory, sp + size, stack + size, part)) break;
    }
    unwinder->stack = (rs_region_t){stack, size, sp};
    read_system_call(task, again, sizeof(again));
    return !strcmp(line, again);
}

static void
close_library(library_t *library)
{
    if (library->file.size) munmap((void *)library->file.bytes, library->file.size);
    *library = (library_t){0};
}

/* Only a privileged user may open the mapped file itself. Under its path there may be another by now. */
static rs_region_t
map_file(int task, const library_t *library, uint64_t inode)
{
    char path[PATH_MAX + 32];
    struct stat status;

    (void)snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, task, library->start, library->end);

    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        (void)snprintf(path, sizeof(path), "/proc/%d/root%s", task, library->path);
        file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    }
    if (file < 0) return (rs_region_t){0};

    bool is_it = !fstat(file, &status) && S_ISREG(status.st_mode) && status.st_ino == inode;
    void *bytes = is_it ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    close(file);
    return bytes == MAP_FAILED ? (rs_region_t){0} : (rs_region_t){bytes, (size_t)status.st_size, 0};
}

/* A line of the maps is: start-end permissions offset device inode path. */
static bool
open_library(rs_memory_reader_t *memory, int task, uint64_t address, library_t *library)
{
    FILE *maps = open_in_proc(task, "maps");
    uint64_t header = 0, header_inode = 0;
    char line[PATH_MAX];
    rs_image_t image;

    close_library(library);
    while (maps && fgets(line, sizeof(line), maps)) {
        char *rest = line;
        uint64_t start = strtoull(rest, &rest, 16), end = strtoull(rest + !!*rest, &rest, 16);

        if (strlen(rest) < sizeof(" rwxp")) continue;

        uint64_t offset = strtoull(rest + strlen(" rwxp"), &rest, 16);
        if (!*rest || !(rest = strchr(rest + 1, ' '))) continue;

        uint64_t inode = strtoull(rest, &rest, 10);
        if (!offset && inode) {
            header = start;
            header_inode = inode;
        }
        if (address < start || address >= end) continue;
        if (!inode || inode != header_inode || !rs_image_open(&image, memory, header)) break;
        *library = (library_t){.start = start, .end = end, .bias = image.bias};
        rest += strspn(rest, " ");
        memcpy(library->path, rest, strcspn(rest, "\n"));
        library->file = map_file(task, library, inode);
        break;
    }
    if (maps) (void)fclose(maps);
    return library->end != 0;
}

static void
keep_if_it_holds(const rs_symbol_t *symbol, void *data)
{
    rs_symbol_t *found = data;

    if (found->address - symbol->address < symbol->size &&
        (!found->name || strlen(symbol->name) < strlen(found->name))) {
        found->name = symbol->name;
    }
}

static bool
is_interpreter(const char *name)
{
    return name && (!strncmp(name, "vm_", 3) || !strncmp(name, "rb_vm_", 6) || strstr(name, "call_cfunc"));
}

static void
put_frames(rs_memory_reader_t *memory, int task, rs_unwinder_t *unwinder, rs_buffer_t *doc)
{
    library_t library = {0};
    rs_unwind_rule_t rule;

    for (int i = 0; i < MOST_FRAMES; i++) {
        uint64_t address = unwinder->registers[RS_RIP] - (i > 0); /* a return address is past its call */

        if ((address < library.start || address >= library.end) && !open_library(memory, task, address, &library))
            break;

        rs_symbol_t symbol = {.address = address - library.bias};
        rs_elf_each_function(library.file, keep_if_it_holds, &symbol);
        if (is_interpreter(symbol.name)) break;
        rs_doc_tag(doc, RS_DOC_MAP);
        if (symbol.name) rs_remote_put_text(doc, "name", symbol.name, strlen(symbol.name));
        rs_remote_put_text(doc, "library", library.path, strlen(library.path));
        rs_doc_put_integer(doc, "address", (int64_t)symbol.address);
        rs_doc_tag(doc, RS_DOC_END);

        rs_eh_frame_t tables = {rs_elf_section(library.file, ".eh_frame_hdr"),
                                rs_elf_section(library.file, ".eh_frame")};
        if (!rs_eh_frame_find(&tables, symbol.address, &rule) || rs_unwind_step(unwinder, &rule) != RS_STEPPED) break;
    }
    close_library(&library);
}

static void
put_stack(rs_memory_reader_t *memory, int task, rs_buffer_t *doc)
{
    uint8_t *stack = malloc(STACK_BYTES);
    rs_unwinder_t unwinder = {0};

    if (stack && (read_sleeping(memory, task, &unwinder, stack) || read_running(task, &unwinder, stack))) {
        put_frames(memory, task, &unwinder, doc);
    }
    free(stack);
}
#else
static void
put_stack(rs_memory_reader_t *memory, int task, rs_buffer_t *doc)
{
}
#endif

void
rs_remote_put_native_stack(rs_memory_reader_t *memory, int task, rs_buffer_t *doc)
{
    rs_doc_tag(doc, RS_DOC_MAP);
    rs_doc_open(doc, "frames", RS_DOC_LIST);
    put_stack(memory, task, doc);
    rs_doc_tag(doc, RS_DOC_END);
    rs_doc_tag(doc, RS_DOC_END);
}
