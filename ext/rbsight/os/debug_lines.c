#include "os/debug_lines.h"

#include "os/machine.h"

#if RS_CAN_UNWIND
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

/* What is used of libdw.h and dwarf.h, so that no header is needed to build. The library's ABI fixes all of it. */
typedef struct {
    void *opaque[4];
} entry_t, attribute_t;

enum { TAG_INLINED_SUBROUTINE = 0x1D, TAG_SUBPROGRAM = 0x2E, TAG_NAMESPACE = 0x39 };
enum { AT_COMP_DIR = 0x1B, AT_CALL_LINE = 0x59, MAX_NESTING = 32 };

#define EACH_LIBDW_FUNCTION(X)                                                                                         \
    X(void *, begin, (int, int))                                                                                       \
    X(int, end, (void *))                                                                                              \
    X(int, nextcu, (void *, uint64_t, uint64_t *, size_t *, uint64_t *, uint8_t *, uint8_t *))                         \
    X(entry_t *, offdie, (void *, uint64_t, entry_t *))                                                                \
    X(entry_t *, addrdie, (void *, uint64_t, entry_t *))                                                               \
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

struct rs_debug_lines {
    EACH_LIBDW_FUNCTION(DECLARE)
    void *library, *dwarf;
    int fd;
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

rs_debug_lines_t *
rs_debug_lines_open(const char *path)
{
    rs_debug_lines_t *lines = calloc(1, sizeof(*lines));

    if (!lines) return NULL;
    lines->library = load_libdw();
    lines->fd = open(path, O_RDONLY | O_CLOEXEC);

    bool found = lines->library && lines->fd >= 0;
    EACH_LIBDW_FUNCTION(LOOK_UP)
    if (found) lines->dwarf = lines->begin(lines->fd, 0);
    if (lines->dwarf) return lines;
    rs_debug_lines_close(lines);
    return NULL;
}

/* Clang leaves out the index that dwarf_addrdie() needs. */
static bool
find_unit(rs_debug_lines_t *lines, uint64_t address)
{
    size_t header_size;

    if (lines->addrdie(lines->dwarf, address, &lines->unit) && lines->haspc(&lines->unit, address) > 0) return true;
    for (uint64_t at = 0, next; !lines->nextcu(lines->dwarf, at, &next, &header_size, NULL, NULL, NULL); at = next) {
        if (lines->offdie(lines->dwarf, at + header_size, &lines->unit) && lines->haspc(&lines->unit, address) > 0)
            return true;
    }
    return false;
}

/* The outermost entry of this tag below `parent` that holds the address. Namespaces hold code but no addresses. */
static bool
find_below(rs_debug_lines_t *lines, entry_t *parent, int tag, uint64_t address, entry_t *found, int depth)
{
    entry_t entry;

    for (int end = lines->child(parent, &entry); !end && depth < MAX_NESTING; end = lines->siblingof(&entry, &entry)) {
        int own_tag = lines->tag(&entry);

        if (own_tag != TAG_NAMESPACE && lines->haspc(&entry, address) <= 0) continue;
        *found = entry;
        if (own_tag == tag || find_below(lines, &entry, tag, address, found, depth + 1)) return true;
    }
    return false;
}

bool
rs_debug_lines_enter(rs_debug_lines_t *lines, uint64_t address, rs_declaration_t *declaration)
{
    attribute_t attribute;

    if (!lines->declaration.file || lines->haspc(&lines->function, address) <= 0) {
        lines->declaration = (rs_declaration_t){0};
        lines->row = NULL;
        if (!find_unit(lines, address) ||
            !find_below(lines, &lines->unit, TAG_SUBPROGRAM, address, &lines->function, 0))
            return false;
        lines->declaration.file = lines->decl_file(&lines->function);
        lines->declaration.folder = lines->formstring(lines->attr(&lines->unit, AT_COMP_DIR, &attribute));
        lines->decl_line(&lines->function, &lines->declaration.first_line);
    }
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

    if (find_below(lines, &lines->function, TAG_INLINED_SUBROUTINE, address, &inlined, 0)) {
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
    if (lines->dwarf) lines->end(lines->dwarf);
    if (lines->fd >= 0) close(lines->fd);
    if (lines->library) dlclose(lines->library);
    free(lines);
}
#endif
