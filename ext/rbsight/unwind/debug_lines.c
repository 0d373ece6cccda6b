#include "unwind/debug_lines.h"

#include "unwind/registers.h"
#include "util/map.h"

#if RS_CAN_UNWIND
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* What is used of libdw.h and dwarf.h, so that no header is needed to build. The library's ABI fixes all of it. */
typedef struct {
    void *opaque[4];
} entry_t, attribute_t;

enum { TAG_LEXICAL_BLOCK = 0x0B, TAG_INLINED_SUBROUTINE = 0x1D, TAG_SUBPROGRAM = 0x2E, TAG_NAMESPACE = 0x39 };
enum { AT_COMP_DIR = 0x1B, AT_CALL_LINE = 0x59, MAX_NESTING = 32 };

#define EACH_LIBDW_FUNCTION(X)                                                                                         \
    X(void *, begin, (int, int))                                                                                       \
    X(int, end, (void *))                                                                                              \
    X(int, nextcu, (void *, uint64_t, uint64_t *, size_t *, uint64_t *, uint8_t *, uint8_t *))                         \
    X(entry_t *, offdie, (void *, uint64_t, entry_t *))                                                                \
    X(entry_t *, addrdie, (void *, uint64_t, entry_t *))                                                               \
    X(ptrdiff_t, ranges, (entry_t *, ptrdiff_t, uint64_t *, uint64_t *, uint64_t *))                                   \
    X(int, child, (entry_t *, entry_t *))                                                                              \
    X(int, siblingof, (entry_t *, entry_t *))                                                                          \
    X(int, tag, (entry_t *))                                                                                           \
    X(int, haspc, (entry_t *, uint64_t))                                                                               \
    X(attribute_t *, attr, (entry_t *, unsigned, attribute_t *))                                                       \
    X(const char *, formstring, (attribute_t *))                                                                       \
    X(int, formudata, (attribute_t *, uint64_t *))                                                                     \
    X(const char *, decl_file, (entry_t *))                                                                            \
    X(int, decl_line, (entry_t *, int *))                                                                              \
    X(void *, getsrc_die, (entry_t *, uint64_t))                                                                       \
    X(int, lineno, (void *, int *))                                                                                    \
    X(const char *, linesrc, (void *, uint64_t *, uint64_t *))

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations */
#define DECLARE(result, name, parameters) result(*name) parameters;
#define LOOK_UP(result, name, parameters) found = found && (lines->name = dlsym(lines->library, "dwarf_" #name));
/* NOLINTEND(bugprone-macro-parentheses) */

/* Some of the code of a compilation unit, a function or an inlined call. */
typedef struct {
    uint64_t start, end;
    entry_t entry;
} range_t;

/* In order of their starts. */
typedef RS_VECTOR(range_t) ranges_t;

struct rs_debug_lines {
    EACH_LIBDW_FUNCTION(DECLARE)
    void *library, *dwarf;
    int fd;
    ranges_t units; /* once they are needed */
    bool has_units;
    RS_VECTOR(ranges_t) functions; /* of each unit that has been entered */
    rs_map_t entered;              /* such a unit => its place in `functions`, plus one */
    ranges_t inlined;              /* the outermost calls in `function` */
    entry_t unit, function;
    rs_declaration_t declaration; /* of `function`; without a file if there is none */
    void *row;                    /* of the line table, and what it came to */
    int row_line;
};

static void *
load_libdw(void)
{
    return dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL);
}

bool
rs_debug_lines_available(void)
{
    void *library = load_libdw();

    return library && !dlclose(library);
}

/* When memory runs out, libdw exits or crashes. Its tables take less than this, even from a compressed file. */
static bool
has_room_for(int fd)
{
    size_t size = (size_t)lseek(fd, 0, SEEK_END) * 8 + (32 << 20);
    void *room = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    return room != MAP_FAILED && !munmap(room, size);
}

rs_debug_lines_t *
rs_debug_lines_open(const char *path)
{
    rs_debug_lines_t *lines = calloc(1, sizeof(*lines));

    if (!lines) return NULL;
    lines->library = load_libdw();
    lines->fd = open(path, O_RDONLY | O_CLOEXEC);

    bool found = lines->library && lines->fd >= 0 && has_room_for(lines->fd);
    EACH_LIBDW_FUNCTION(LOOK_UP)
    if (found) lines->dwarf = lines->begin(lines->fd, 0);
    if (lines->dwarf) return lines;
    rs_debug_lines_close(lines);
    return NULL;
}

static void
add_ranges(rs_debug_lines_t *lines, entry_t *entry, ranges_t *ranges)
{
    range_t range = {.entry = *entry};
    uint64_t base;

    /* The linker leaves the code that it has discarded at address 0. */
    for (ptrdiff_t at = 0; (at = lines->ranges(entry, at, &base, &range.start, &range.end)) > 0;) {
        if (range.start && range.start < range.end) (void)RS_APPEND(*ranges, range);
    }
}

static int
compare_starts(const void *left, const void *right)
{
    const range_t *a = left, *b = right;

    return (a->start > b->start) - (a->start < b->start);
}

static void
sort(ranges_t *ranges)
{
    if (ranges->count) qsort(ranges->items, ranges->count, sizeof(range_t), compare_starts);
}

static int
compare_address(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const range_t *range = item;

    return (address >= range->end) - (address < range->start);
}

static bool
find_in(const ranges_t *ranges, uint64_t address, entry_t *found)
{
    const range_t *range =
        ranges->count ? bsearch(&address, ranges->items, ranges->count, sizeof(range_t), compare_address) : NULL;

    if (range) *found = range->entry;
    return range;
}

/* Clang leaves out the index that dwarf_addrdie() needs. */
static bool
find_unit(rs_debug_lines_t *lines, uint64_t address, entry_t *unit)
{
    size_t header_size;

    if (lines->addrdie(lines->dwarf, address, unit) && lines->haspc(unit, address) > 0) return true;
    if (lines->has_units) return find_in(&lines->units, address, unit);
    for (uint64_t at = 0, next; !lines->nextcu(lines->dwarf, at, &next, &header_size, NULL, NULL, NULL); at = next) {
        if (lines->offdie(lines->dwarf, at + header_size, unit)) add_ranges(lines, unit, &lines->units);
    }
    sort(&lines->units);
    lines->has_units = true;
    return find_in(&lines->units, address, unit);
}

/* The entries with the `wanted` tag below `parent`, and below those with the tag `through`. */
static void
list(rs_debug_lines_t *lines, entry_t *parent, int wanted, int through, ranges_t *ranges, int depth)
{
    entry_t entry;

    for (int end = lines->child(parent, &entry); !end && depth < MAX_NESTING; end = lines->siblingof(&entry, &entry)) {
        int tag = lines->tag(&entry);

        if (tag == wanted) add_ranges(lines, &entry, ranges);
        if (tag == through) list(lines, &entry, wanted, through, ranges, depth + 1);
    }
    if (!depth) sort(ranges);
}

static bool
find_function(rs_debug_lines_t *lines, uint64_t address, entry_t *function)
{
    if (!find_unit(lines, address, &lines->unit)) return false;

    uint64_t *place = rs_map_slot(&lines->entered, (uintptr_t)lines->unit.opaque[0], 0);
    if (place && !*place && RS_APPEND(lines->functions, (ranges_t){0})) {
        *place = lines->functions.count;
        list(lines, &lines->unit, TAG_SUBPROGRAM, TAG_NAMESPACE, &lines->functions.items[*place - 1], 0);
    }
    return place && *place && find_in(&lines->functions.items[*place - 1], address, function);
}

bool
rs_debug_lines_enter(rs_debug_lines_t *lines, uint64_t address, rs_declaration_t *declaration)
{
    attribute_t attribute;
    entry_t function;

    lines->declaration = (rs_declaration_t){0};
    lines->row = NULL;
    if (!find_function(lines, address, &function)) return false;
    if (function.opaque[0] != lines->function.opaque[0]) {
        lines->function = function;
        lines->inlined.count = 0;
        list(lines, &lines->function, TAG_INLINED_SUBROUTINE, TAG_LEXICAL_BLOCK, &lines->inlined, 0);
    }
    lines->declaration.file = lines->decl_file(&lines->function);
    lines->declaration.folder = lines->formstring(lines->attr(&lines->unit, AT_COMP_DIR, &attribute));
    lines->decl_line(&lines->function, &lines->declaration.first_line);
    *declaration = lines->declaration;
    return declaration->file;
}

static int
line_of_row(rs_debug_lines_t *lines, void *row, uint64_t address)
{
    attribute_t attribute;
    entry_t inlined;
    uint64_t call_line = 0;
    int line = 0;

    if (find_in(&lines->inlined, address, &inlined)) {
        lines->formudata(lines->attr(&inlined, AT_CALL_LINE, &attribute), &call_line);
        return call_line <= INT32_MAX ? (int)call_line : 0;
    }

    const char *file = lines->linesrc(row, NULL, NULL);
    if (file && !strcmp(file, lines->declaration.file)) lines->lineno(row, &line);
    return line;
}

int
rs_debug_lines_at(rs_debug_lines_t *lines, uint64_t address)
{
    void *row = lines->declaration.file ? lines->getsrc_die(&lines->unit, address) : NULL;

    if (!row) return 0;
    if (row != lines->row) lines->row_line = line_of_row(lines, row, address);
    lines->row = row;
    return lines->row_line >= lines->declaration.first_line ? lines->row_line : 0;
}

void
rs_debug_lines_close(rs_debug_lines_t *lines)
{
    if (!lines) return;
    RS_RELEASE(lines->units);
    for (size_t i = 0; i < lines->functions.count; i++) RS_RELEASE(lines->functions.items[i]);
    RS_RELEASE(lines->functions);
    RS_RELEASE(lines->inlined);
    rs_map_free(&lines->entered);
    if (lines->dwarf) lines->end(lines->dwarf);
    if (lines->fd >= 0) close(lines->fd);
    if (lines->library) dlclose(lines->library);
    free(lines);
}
#endif
