#include "agent/period_files.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "format/container.h"
#include "os/clock.h"
#include "os/file.h"

/* lib/rbsight/fleet/backlog.rb knows these names too. */
static int
is_period(const struct dirent *entry)
{
    const char *name = entry->d_name;

    for (const char *shape = "period-00000000T000000.000000Z-0"; *shape; shape++, name++) {
        if (*shape == '0' ? !isdigit((unsigned char)*name) : *name != *shape) return false;
    }
    return !strcmp(name + strspn(name, "0123456789"), ".rbsight");
}

static int
oldest_first(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

static void
rotate(const rs_period_folder_t *folder)
{
    struct dirent **entries;
    struct stat status;
    char path[PATH_MAX];
    int count = scandir(folder->path, &entries, is_period, oldest_first);

    for (int i = 0; i < count; i++) {
        (void)snprintf(path, sizeof(path), "%s/%s", folder->path, entries[i]->d_name);
        if ((size_t)(count - i) > folder->keep && !lstat(path, &status) && S_ISREG(status.st_mode)) unlink(path);
        free(entries[i]);
    }
    if (count >= 0) free((void *)entries);
}

/* The proleptic Gregorian date, worked out here as gmtime_r() takes a lock that a fork could leave held. */
static struct tm
utc(uint64_t seconds)
{
    uint64_t days = seconds / 86400 + 719468, era = days / 146097, day_of_era = days % 146097;
    uint64_t year = (day_of_era - day_of_era / 1460 + day_of_era / 36524 - day_of_era / 146096) / 365;
    uint64_t day_of_year = day_of_era - (365 * year + year / 4 - year / 100), month = (5 * day_of_year + 2) / 153;

    return (struct tm){.tm_year = (int)(era * 400 + year + (month >= 10)) - 1900,
                       .tm_mon = (int)((month + 2) % 12),
                       .tm_mday = (int)(day_of_year - (153 * month + 2) / 5 + 1),
                       .tm_hour = (int)(seconds / 3600 % 24),
                       .tm_min = (int)(seconds / 60 % 60),
                       .tm_sec = (int)(seconds % 60)};
}

int
rs_period_save(const rs_period_folder_t *folder, uint64_t started_epoch_ns, const rs_buffer_t *doc)
{
    char path[PATH_MAX + 128];
    rs_buffer_t file = {0};
    struct tm time = utc(started_epoch_ns / RS_NS_PER_SECOND);
    rs_container_status_t status =
        doc->failed ? RS_CONTAINER_NO_MEMORY : rs_container_pack(&file, doc->bytes, doc->size);
    int error = status == RS_CONTAINER_TOO_LARGE ? EFBIG : ENOMEM;

    (void)snprintf(path, sizeof(path), "%s/period-%04d%02d%02dT%02d%02d%02d.%06dZ-%ld.rbsight", folder->path,
                   time.tm_year + 1900, time.tm_mon + 1, time.tm_mday, time.tm_hour, time.tm_min, time.tm_sec,
                   (int)(started_epoch_ns % RS_NS_PER_SECOND / 1000), (long)getpid());
    if (status == RS_CONTAINER_OK) {
        rs_file_make_parents(path);
        error = rs_file_replace(path, file.bytes, file.size);
        rotate(folder);
    }
    rs_buffer_free(&file);
    return error;
}
