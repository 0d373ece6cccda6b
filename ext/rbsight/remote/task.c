#include "remote/task.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static int
open_file(int pid, int id, const char *name)
{
    char path[64];

    (void)snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", pid, id, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static char *
read_text(int file, char *text, size_t room)
{
    ssize_t size = file < 0 ? -1 : pread(file, text, room - 1, 0);

    text[size < 0 ? 0 : size] = 0;
    return text;
}

/* The line lists the thread's id in each namespace, ours first. */
static uint32_t
innermost_id(int pid, int id)
{
    char text[4096];
    int file = open_file(pid, id, "status");
    char *line = strstr(read_text(file, text, sizeof(text)), "\nNSpid:");

    if (file < 0) return 0;
    close(file);
    if (!line) return (uint32_t)id;
    line[1 + strcspn(line + 1, "\n")] = 0;

    const char *last = strrchr(line, '\t');
    return last ? (uint32_t)strtoul(last, NULL, 10) : 0;
}

int
rs_task_find(int pid, uint32_t own_id)
{
    char path[32];
    int found = 0;

    if (!pid || !own_id) return 0;
    if (innermost_id(pid, (int)own_id) == own_id) return (int)own_id;
    (void)snprintf(path, sizeof(path), "/proc/%d/task", pid);

    DIR *folder = opendir(path);
    if (!folder) return 0;
    for (const struct dirent *entry; !found && (entry = readdir(folder));) {
        int id = (int)strtol(entry->d_name, NULL, 10);

        if (id && innermost_id(pid, id) == own_id) found = id;
    }
    closedir(folder);
    return found;
}

void
rs_task_open(rs_task_t *task, int pid, int id)
{
    rs_task_close(task);
    if (!id) return;
    *task = (rs_task_t){id, open_file(pid, id, "stat"), open_file(pid, id, "schedstat")};
}

/* The state follows the thread's name, which is in brackets and may hold anything. */
char
rs_task_state(const rs_task_t *task)
{
    char text[64];
    const char *end = task->id ? strrchr(read_text(task->status_file, text, sizeof(text)), ')') : NULL;

    return end && end[1] ? end[2] : (char)0;
}

rs_task_times_t
rs_task_times(const rs_task_t *task)
{
    char text[96], *rest = read_text(task->id ? task->schedule_file : -1, text, sizeof(text));
    uint64_t run_ns = strtoull(rest, &rest, 10);

    return (rs_task_times_t){run_ns, strtoull(rest, NULL, 10)};
}

void
rs_task_close(rs_task_t *task)
{
    if (task->id && task->status_file >= 0) close(task->status_file);
    if (task->id && task->schedule_file >= 0) close(task->schedule_file);
    *task = (rs_task_t){0};
}
