/* os/file.h on Windows. Paths are UTF-8, which only the wide functions can take whatever the code page. */
#include "os/clock.h"
#include "os/file.h"

#if RS_WINDOWS
#include <errno.h>
#include <stdatomic.h>
#include <wchar.h>
#include <windows.h>

enum { TEMPORARY_NAME_SIZE = 48 };

/* With room for a temporary name at its end. The caller frees it. */
static wchar_t *
widen(const char *path)
{
    int size = MultiByteToWideChar(CP_UTF8, 0, path, -1, NULL, 0);
    wchar_t *wide = calloc((size_t)size + TEMPORARY_NAME_SIZE, sizeof(*wide));

    if (wide) MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, size);
    return wide;
}

static int
last_error(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_WRITE_PROTECT:
        return EACCES;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_INVALID_NAME:
        return EINVAL;
    default:
        return EIO;
    }
}

static HANDLE
open_file(const wchar_t *path, DWORD access, DWORD creation)
{
    const DWORD SHARED = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

    return CreateFileW(path, access, SHARED, NULL, creation, FILE_ATTRIBUTE_NORMAL, NULL);
}

static int
write_and_close(HANDLE file, const uint8_t *bytes, size_t size)
{
    const size_t MOST = 1 << 30;
    int error = 0;

    for (DWORD written = 0; !error && size; bytes += written, size -= written) {
        if (!WriteFile(file, bytes, (DWORD)(size < MOST ? size : MOST), &written, NULL)) error = last_error();
    }
    return !CloseHandle(file) && !error ? last_error() : error;
}

static bool
is_separator(wchar_t letter)
{
    return letter == L'/' || letter == L'\\';
}

/* `temporary` starts as a copy of `path`. */
static int
write_then_rename(const wchar_t *path, wchar_t *temporary, const uint8_t *bytes, size_t size)
{
    static atomic_uint serial;
    wchar_t *name = temporary + wcslen(temporary);

    while (name > temporary && !is_separator(name[-1])) name--;
    (void)swprintf(name, TEMPORARY_NAME_SIZE, L".rbsight-%lu-%u.tmp", GetCurrentProcessId(), serial++);

    HANDLE file = open_file(temporary, GENERIC_WRITE, CREATE_NEW);
    if (file == INVALID_HANDLE_VALUE) return last_error();

    int error = write_and_close(file, bytes, size);
    if (!error && !MoveFileExW(temporary, path, MOVEFILE_REPLACE_EXISTING)) error = last_error();
    if (error) DeleteFileW(temporary);
    return error;
}

static int
replace(const wchar_t *path, wchar_t *temporary, const uint8_t *bytes, size_t size)
{
    HANDLE old = open_file(path, GENERIC_WRITE, OPEN_EXISTING);

    if (old != INVALID_HANDLE_VALUE) {
        if (GetFileType(old) != FILE_TYPE_DISK) return write_and_close(old, bytes, size);
        CloseHandle(old);
    }
    return write_then_rename(path, temporary, bytes, size);
}

int
rs_file_replace(const char *path, const uint8_t *bytes, size_t size)
{
    wchar_t *wide = widen(path), *temporary = widen(path);
    int error = wide && temporary ? replace(wide, temporary, bytes, size) : ENOMEM;

    free(wide);
    free(temporary);
    return error;
}

static int
read_whole(HANDLE file, size_t limit, uint64_t unchanged_since_ns, rs_buffer_t *out)
{
    BY_HANDLE_FILE_INFORMATION status;
    DWORD size;

    if (GetFileType(file) != FILE_TYPE_DISK) return EFBIG;
    if (!GetFileInformationByHandle(file, &status)) return last_error();
    if (status.nFileSizeHigh || status.nFileSizeLow > limit) return EFBIG;

    uint64_t changed = (uint64_t)status.ftLastWriteTime.dwHighDateTime << 32 | status.ftLastWriteTime.dwLowDateTime;
    if (rs_clock_from_file_time(changed) > unchanged_since_ns) return EBUSY;

    uint8_t *room = rs_buffer_room(out, status.nFileSizeLow);
    if (!room || !ReadFile(file, room, status.nFileSizeLow, &size, NULL) || size != status.nFileSizeLow) return EIO;
    out->size += size;
    return 0;
}

bool
rs_file_may_be(size_t size)
{
    return true;
}

int
rs_file_read(const char *path, size_t limit, uint64_t unchanged_since_ns, rs_buffer_t *out)
{
    wchar_t *wide = widen(path);

    if (!wide) return ENOMEM;

    HANDLE file = open_file(wide, GENERIC_READ, OPEN_EXISTING);
    int error = file == INVALID_HANDLE_VALUE ? last_error() : read_whole(file, limit, unchanged_since_ns, out);
    if (file != INVALID_HANDLE_VALUE) CloseHandle(file);
    free(wide);
    return error;
}

void
rs_file_make_parents(const char *path)
{
    wchar_t *wide = widen(path);

    for (wchar_t *at = wide; at && *at; at++) {
        wchar_t letter = *at;

        if (at == wide || !is_separator(letter)) continue;
        *at = L'\0';
        CreateDirectoryW(wide, NULL);
        *at = letter;
    }
    free(wide);
}
#endif
