#include "recording/destination.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

#include "format/container.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/thread.h"

static const char EXTENSION[] = ".rbsight";

static bool
is_collecting(const rs_destination_t *destination)
{
    return destination->spool && (!kill((pid_t)destination->collector_pid, 0) || errno != ESRCH);
}

/* NAME.rbsight for the main process, NAME.PID.rbsight for any other, and NAME.PID-START.rbsight for a later part. */
static void
own_path(char *path, size_t room, const rs_destination_t *destination, const rs_recording_t *recording)
{
    size_t size = strlen(destination->output), tail = strlen(EXTENSION);
    char start[32] = "";

    if (destination->later_part) {
        (void)snprintf(start, sizeof(start), "-%llu", (unsigned long long)recording->started_epoch_ns);
    } else if (!destination->spool && recording->pid == destination->main_pid) {
        (void)snprintf(path, room, "%s", destination->output);
        return;
    }
    if (size > tail && !strcmp(destination->output + size - tail, EXTENSION)) size -= tail;
    (void)snprintf(path, room, "%.*s.%ld%s%s", (int)size, destination->output, recording->pid, start, EXTENSION);
}

typedef struct {
    const char *path;
    const rs_buffer_t *file;
    int error;
} write_job_t;

static void *
run_write_job(void *data)
{
    write_job_t *job = data;

    rs_thread_detach_from_program();
    job->error = rs_file_replace(job->path, job->file->bytes, job->file->size);
    return NULL;
}

/* The program's own limits must neither end it here nor, if it has leaked all its descriptors, cost the profile. */
static int
replace(const char *path, const rs_buffer_t *file)
{
    write_job_t job = {path, file, rs_file_may_be(file->size) ? rs_file_replace(path, file->bytes, file->size) : EFBIG};
    pthread_t thread;

    if (job.error == EMFILE && !rs_thread_start(&thread, run_write_job, &job)) pthread_join(thread, NULL);
    return job.error;
}

static int
write_file(char *path, size_t room, const rs_destination_t *destination, const rs_recording_t *recording,
           const rs_buffer_t *file)
{
    if (is_collecting(destination)) {
        /* After exec, one pid has two recordings. */
        (void)snprintf(path, room, "%s/%ld-%llu%s", destination->spool, recording->pid,
                       (unsigned long long)recording->started_epoch_ns, EXTENSION);

        int error = replace(path, file);
        if (error != ENOENT && error != EACCES) return error;
    }
    own_path(path, room, destination, recording);
    rs_file_make_parents(path);
    return replace(path, file);
}

static int
pack(rs_buffer_t *file, const rs_buffer_t *doc)
{
    rs_container_status_t status =
        doc->failed ? RS_CONTAINER_NO_MEMORY : rs_container_pack(file, doc->bytes, doc->size);

    return status == RS_CONTAINER_OK ? 0 : status == RS_CONTAINER_TOO_LARGE ? EFBIG : ENOMEM;
}

static void
warn_unsaved(const char *path, int error)
{
    (void)fprintf(stderr, "rbsight: cannot save %s: %s\n", path, strerror(error));
}

void
rs_destination_save(const rs_destination_t *destination, const rs_recording_t *recording, const rs_buffer_t *doc,
                    bool complete)
{
    char path[PATH_MAX + 64];
    rs_buffer_t file = {0};
    int error = pack(&file, doc);

    own_path(path, sizeof(path), destination, recording);
    if (!error) error = write_file(path, sizeof(path), destination, recording, &file);
    if (error && complete) warn_unsaved(path, error);
    rs_buffer_free(&file);
}

void
rs_destination_rescue(const rs_buffer_t *doc)
{
    char path[64];
    rs_buffer_t file = {0};
    int error = pack(&file, doc);

    (void)snprintf(path, sizeof(path), "profile.%ld-%llu%s", (long)getpid(), (unsigned long long)rs_clock_epoch_ns(),
                   EXTENSION);
    if (!error) error = replace(path, &file);
    if (error) {
        warn_unsaved(path, error);
    } else {
        (void)fprintf(stderr, "rbsight: a signal came as the recording stopped; its profile is in %s\n", path);
    }
    rs_buffer_free(&file);
}
