#include "unwind/symbols.h"

#include "os/clock.h"
#include "unwind/registers.h"
#include "unwind/rust_demangle.h"

#if RS_CAN_UNWIND
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static rs_region_t
map_file(const char *path, uint64_t *modified_ns)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    void *bytes = MAP_FAILED;

    if (fd >= 0 && !fstat(fd, &status) && S_ISREG(status.st_mode))
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (fd >= 0) close(fd);
    if (bytes == MAP_FAILED) return (rs_region_t){0};
    *modified_ns = (uint64_t)status.st_mtim.tv_sec * RS_NS_PER_SECOND + (uint64_t)status.st_mtim.tv_nsec;
    return (rs_region_t){bytes, (size_t)status.st_size, 0};
}

static void
unmap_file(rs_region_t *file)
{
    if (file->size) munmap((void *)file->bytes, file->size);
    *file = (rs_region_t){0};
}

static bool
same_bytes(rs_region_t region, const uint8_t *bytes, size_t size)
{
    return region.size == size && (!size || !memcmp(region.bytes, bytes, size));
}

/* An upgrade may have replaced the file. Without a build id, the index of its functions tells. */
static bool
is_file_of(rs_region_t file, const rs_library_t *library)
{
    rs_region_t index = library->tables.index;

    if (library->build_id_size) return same_bytes(rs_elf_build_id(file), library->build_id, library->build_id_size);
    return same_bytes(rs_elf_loaded_bytes(file, index.address - library->bias, index.size), index.bytes, index.size);
}

/* The kernel's own library has no file, but is mapped whole. */
static rs_region_t
kernel_image(const rs_library_t *library)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

    if (!header || (uintptr_t)header != library->start) return (rs_region_t){0};
    return (rs_region_t){(const uint8_t *)header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize, 0};
}

typedef struct {
    char text[RS_LONGEST_BUILD_ID * 2 + 1];
} identity_t;

static identity_t
in_hex(const uint8_t *bytes, size_t size)
{
    identity_t id = {""};

    for (size_t i = 0; i < size && i < RS_LONGEST_BUILD_ID; i++) (void)sprintf(id.text + 2 * i, "%02x", bytes[i]);
    return id;
}

static identity_t
identity_of(rs_region_t file, uint64_t modified_ns)
{
    rs_region_t build_id = rs_elf_build_id(file);
    identity_t id = in_hex(build_id.bytes, build_id.size);

    if (file.size && !build_id.size)
        (void)snprintf(id.text, sizeof(id.text), "%zu@%llu", file.size, (unsigned long long)modified_ns);
    return id;
}

static void
open_debug_file(rs_symbols_t *symbols, const char *id, const char *folder)
{
    uint64_t modified_ns = 0;
    char *path;

    if (!folder || symbols->debug_path || strlen(id) < 4 || id[strspn(id, "0123456789abcdef")]) return;
    if (asprintf(&path, "%s/.build-id/%.2s/%s.debug", folder, id, id + 2) < 0) return;
    symbols->debug_file = map_file(path, &modified_ns);
    if (!strcmp(identity_of(symbols->debug_file, modified_ns).text, id)) {
        symbols->debug_path = path;
    } else {
        unmap_file(&symbols->debug_file);
        free(path);
    }
}

static void
find_debug_file(rs_symbols_t *symbols, identity_t id, const char *debug_folder)
{
    open_debug_file(symbols, id.text, debug_folder);
    open_debug_file(symbols, id.text, "/usr/lib/debug");
}

void
rs_symbols_open(rs_symbols_t *symbols, const rs_library_t *library, const char *debug_folder)
{
    *symbols = (rs_symbols_t){.file = kernel_image(library)};
    if (!symbols->file.size) {
        symbols->file = map_file(library->path, &symbols->modified_ns);
        symbols->file_is_mapped = true;
        if (!is_file_of(symbols->file, library)) unmap_file(&symbols->file);
    }
    find_debug_file(symbols, in_hex(library->build_id, library->build_id_size), debug_folder);
}

void
rs_symbols_add_build(const rs_symbols_t *symbols, const rs_library_t *library, rs_buffer_t *build)
{
    identity_t id = library->build_id_size ? in_hex(library->build_id, library->build_id_size)
                                           : identity_of(symbols->file, symbols->modified_ns);

    if (!*id.text) return;
    rs_buffer_add_text(build, id.text);
    rs_buffer_add_text(build, " ");
    rs_buffer_add_text(build, library->path);
}

const char *
rs_symbols_open_build(rs_symbols_t *symbols, const char *build, const char *debug_folder)
{
    size_t size = strcspn(build, " ");
    identity_t id = {""};

    *symbols = (rs_symbols_t){.file_is_mapped = true};
    if (!size || !build[size] || size >= sizeof(id.text)) return NULL;
    memcpy(id.text, build, size);

    const char *path = build + size + 1;
    symbols->file = map_file(path, &symbols->modified_ns);
    if (strcmp(identity_of(symbols->file, symbols->modified_ns).text, id.text) != 0) {
        unmap_file(&symbols->file);
        symbols->modified_ns = 0;
    }
    if (rs_elf_section(symbols->file, ".debug_info").size) return path;
    find_debug_file(symbols, id, debug_folder);
    return symbols->debug_path;
}

bool
rs_symbols_each(const rs_symbols_t *symbols, void (*visit)(const rs_symbol_t *, void *), void *context)
{
    bool in_file = rs_elf_each_function(symbols->file, visit, context);

    return rs_elf_each_function(symbols->debug_file, visit, context) || in_file;
}

static void
collect(const rs_symbol_t *symbol, void *context)
{
    (void)RS_APPEND(((rs_symbols_t *)context)->sorted, *symbol);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Of the names for one address, the one that a user would know comes last: `malloc` after `__libc_malloc`. */
static int
compare_symbols(const void *left, const void *right)
{
    const rs_symbol_t *a = left, *b = right;
    int order = COMPARE(a->address, b->address);

    if (!order) order = COMPARE(a->size != 0, b->size != 0);
    if (!order) order = COMPARE(strspn(b->name, "_"), strspn(a->name, "_"));
    if (!order)
        order = COMPARE(strchr(b->name, '@') && !strstr(b->name, "@@"), strchr(a->name, '@') && !strstr(a->name, "@@"));
    if (!order) order = COMPARE(b->is_local, a->is_local);
    if (!order) order = COMPARE(rs_symbol_stem(b->name), rs_symbol_stem(a->name));
    return order ? order : strcmp(b->name, a->name);
}

const rs_symbol_t *
rs_symbols_find(rs_symbols_t *symbols, uint64_t address)
{
    if (!symbols->is_sorted) {
        rs_symbols_each(symbols, collect, symbols);
        if (symbols->sorted.count)
            qsort(symbols->sorted.items, symbols->sorted.count, sizeof(rs_symbol_t), compare_symbols);
        symbols->is_sorted = true;
    }

    size_t low = 0;
    for (size_t high = symbols->sorted.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (symbols->sorted.items[middle].address <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }

    const rs_symbol_t *symbol = low ? &symbols->sorted.items[low - 1] : NULL;
    return symbol && (address == symbol->address || address - symbol->address < symbol->size) ? symbol : NULL;
}

bool
rs_symbols_is_stub(const rs_symbols_t *symbols, uint64_t address)
{
    static const char *const SECTIONS[] = {".plt", ".plt.sec", ".plt.got"};

    for (size_t i = 0; i < RS_LENGTH(SECTIONS); i++) {
        if (rs_region_holds(rs_elf_section(symbols->file, SECTIONS[i]), address, 1)) return true;
    }
    return false;
}

/* C++ code has, as a rule, brought the runtime that can read its names. */
static char *
demangle_cxx(const char *symbol)
{
    static const char *const RUNTIMES[] = {"libstdc++.so.6", "libc++abi.so.1"};
    char *name = NULL;

    for (size_t i = 0; i < RS_LENGTH(RUNTIMES) && !name && !strncmp(symbol, "_Z", 2); i++) {
        void *runtime = dlopen(RUNTIMES[i], RTLD_LAZY | RTLD_LOCAL);
        char *(*demangle)(const char *, char *, size_t *, int *) = runtime ? dlsym(runtime, "__cxa_demangle") : NULL;

        if (demangle) name = demangle(symbol, NULL, NULL, &(int){0});
        if (runtime) dlclose(runtime);
    }
    return name;
}

void
rs_symbols_add_name(const rs_symbol_t *symbol, bool may_load, rs_buffer_t *name)
{
    char *stem = strndup(symbol->name, rs_symbol_stem(symbol->name));

    if (stem && !rs_demangle_rust(stem, name)) {
        char *readable = may_load ? demangle_cxx(stem) : NULL;

        rs_buffer_add_text(name, readable ? readable : stem);
        free(readable);
    }
    free(stem);
}

void
rs_symbols_close(rs_symbols_t *symbols)
{
    if (symbols->file_is_mapped) unmap_file(&symbols->file);
    unmap_file(&symbols->debug_file);
    free(symbols->debug_path);
    RS_RELEASE(symbols->sorted);
}
#endif
