#include "unwind/libraries.h"

#include "unwind/elf_file.h"
#include "unwind/registers.h"

#if RS_CAN_UNWIND
#include <link.h>
#include <sys/auxv.h>

/* A program that loads and unloads libraries without end must not grow the list without end. */
enum { MAX_LIBRARIES = 20000, MAX_TABLE_SIZE = 256 << 20 };

static rs_region_t
segment_at(const struct dl_phdr_info *info, int index)
{
    uint64_t address = info->dlpi_addr + info->dlpi_phdr[index].p_vaddr;

    return (rs_region_t){(const uint8_t *)address, info->dlpi_phdr[index].p_memsz, address};
}

/* From the address to the end of the readable segment that holds it. */
static rs_region_t
readable_from(const struct dl_phdr_info *info, uint64_t address)
{
    for (int i = 0; i < info->dlpi_phnum; i++) {
        bool readable = info->dlpi_phdr[i].p_type == PT_LOAD && info->dlpi_phdr[i].p_flags & PF_R;

        if (readable && rs_region_holds(segment_at(info, i), address, 1))
            return rs_cursor_at(segment_at(info, i), address).rest;
    }
    return (rs_region_t){0};
}

static rs_region_t
readable_segment(const struct dl_phdr_info *info, int index)
{
    rs_region_t segment = segment_at(info, index);

    return segment.size <= readable_from(info, segment.address).size ? segment : (rs_region_t){0};
}

static rs_library_t
describe(const struct dl_phdr_info *info)
{
    rs_library_t library = {.bias = info->dlpi_addr, .start = UINT64_MAX, .is_loaded = true};

    for (int i = 0; i < info->dlpi_phnum; i++) {
        rs_region_t segment = segment_at(info, i), id = {0};

        if (info->dlpi_phdr[i].p_type == PT_NOTE) id = rs_elf_build_id_in_notes(readable_segment(info, i));
        if (id.size && id.size <= RS_LONGEST_BUILD_ID) {
            memcpy(library.build_id, id.bytes, id.size);
            library.build_id_size = id.size;
        }
        if (info->dlpi_phdr[i].p_type != PT_LOAD || !(info->dlpi_phdr[i].p_flags & PF_X)) continue;
        if (segment.address < library.start) library.start = segment.address;
        if (segment.address + segment.size > library.end) library.end = segment.address + segment.size;
    }
    return library;
}

static char *
path_of(const struct dl_phdr_info *info)
{
    const char *name = *info->dlpi_name ? info->dlpi_name : "/proc/self/exe";
    char *real = *info->dlpi_name != '/' && strchr(name, '/') ? realpath(name, NULL) : NULL;

    return real ? real : strdup(name);
}

static bool
is_same(const rs_library_t *one, const rs_library_t *other)
{
    return one->start == other->start && one->end == other->end &&
           !memcmp(one->build_id, other->build_id, RS_LONGEST_BUILD_ID) && !strcmp(one->path, other->path);
}

static int
note_library(struct dl_phdr_info *info, size_t size, void *data)
{
    rs_libraries_t *libraries = data;
    rs_library_t library = describe(info);

    libraries->loads = info->dlpi_adds;
    libraries->unloads = info->dlpi_subs;
    library.path = path_of(info);
    for (size_t i = 0; library.path && i < libraries->all.count; i++) {
        if (!is_same(&libraries->all.items[i], &library)) continue;
        libraries->all.items[i].is_loaded = true;
        free(library.path);
        return 0;
    }
    if (!library.path || libraries->all.count == MAX_LIBRARIES || !RS_APPEND(libraries->all, library))
        free(library.path);
    return 0;
}

static int
compare_counts(struct dl_phdr_info *info, size_t size, void *data)
{
    const rs_libraries_t *libraries = data;

    return info->dlpi_adds == libraries->loads && info->dlpi_subs == libraries->unloads ? -1 : 1;
}

bool
rs_libraries_refresh(rs_libraries_t *libraries)
{
    if (libraries->all.count && dl_iterate_phdr(compare_counts, libraries) < 0) return false;
    for (size_t i = 0; i < libraries->all.count; i++) libraries->all.items[i].is_loaded = false;
    dl_iterate_phdr(note_library, libraries);
    return true;
}

uint32_t
rs_libraries_find(const rs_libraries_t *libraries, uint64_t address)
{
    for (uint32_t i = 0; i < libraries->all.count; i++) {
        const rs_library_t *library = &libraries->all.items[i];

        if (library->is_loaded && address >= library->start && address < library->end) return i;
    }
    return RS_NONE;
}

static rs_region_t
copy_of(rs_region_t region)
{
    uint8_t *bytes = region.size && region.size <= MAX_TABLE_SIZE ? malloc(region.size) : NULL;

    return bytes ? (rs_region_t){memcpy(bytes, region.bytes, region.size), region.size, region.address}
                 : (rs_region_t){0};
}

/* The loader unmaps no library while it lists them. */
static int
copy_tables(struct dl_phdr_info *info, size_t size, void *data)
{
    rs_library_t *library = data;

    if (info->dlpi_addr != library->bias || describe(info).end != library->end) return 0;
    for (int i = 0; i < info->dlpi_phnum && !library->tables.index.size; i++) {
        if (info->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME) library->tables.index = copy_of(readable_segment(info, i));
    }
    library->tables.frames = copy_of(readable_from(info, rs_eh_frame_address(library->tables.index)));
    return 1;
}

const rs_eh_frame_t *
rs_library_tables(rs_library_t *library)
{
    if (!library->has_tables) library->has_tables = dl_iterate_phdr(copy_tables, library);
    return &library->tables;
}

const char *
rs_library_name(const rs_library_t *library)
{
    const char *slash = strrchr(library->path, '/');

    return slash ? slash + 1 : library->path;
}

void
rs_libraries_free(rs_libraries_t *libraries)
{
    for (size_t i = 0; i < libraries->all.count; i++) {
        free(libraries->all.items[i].path);
        free((void *)libraries->all.items[i].tables.index.bytes);
        free((void *)libraries->all.items[i].tables.frames.bytes);
    }
    RS_RELEASE(libraries->all);
}

bool
rs_libraries_is_entry_point(uint64_t address)
{
    enum { START_SIZE = 48 };

    return address - getauxval(AT_ENTRY) < START_SIZE;
}
#endif
