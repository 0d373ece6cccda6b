#include "recording/session.h"

#include <ctype.h>
#include <ruby/ractor.h>
#include <unistd.h>

#include "os/thread.h"
#include "recording/allocation_hooks.h"
#include "recording/checkpoints.h"
#include "recording/serialize.h"
#include "vm/hooks.h"
#include "vm/modules.h"

static rs_recording_t *recording;
static rs_destination_t destination;
static const rs_owner_t *owner, *displaced;
static void (*job_listener)(void);
static rs_buffer_t command, arguments;
static long started_pid;
static rb_ractor_local_key_t main_ractor_key;

static void
mark(void *unused)
{
    if (recording) rs_recording_mark(recording);
    if (rs_allocation_hooks_are_aside()) rs_vm_trigger_job();
}

/* Without write barriers, so that every GC, minor ones too, calls mark(), and does so again as marking ends. */
static const rb_data_type_t KEEPER_TYPE = {.wrap_struct_name = "rbsight/session", .function = {.dmark = mark}};

/* The child may be about to exec, so the real work waits for its first event or safepoint. */
static void
after_fork(void)
{
    if (!recording) return;
    recording->forked = true;
    recording->recorder->forked();
    if (ruby_native_thread_p()) rs_vm_trigger_job();
}

bool
rs_session_on_main_ractor(void)
{
    return rb_ractor_local_storage_ptr(main_ractor_key);
}

rs_recording_t *
rs_session_recording(void)
{
    if (!recording || !rs_session_on_main_ractor()) return NULL;
    if (recording->forked) rs_recording_restart(recording);
    return recording;
}

static void
job(void *unused)
{
    /* An overflow in here would leave a lock held. Whatever needs the job triggers it again. */
    if (rs_vm_nears_overflow()) return;
    if (rs_session_recording()) {
        rs_allocation_hooks_return(recording);
        recording->recorder->job();
    }
    if (job_listener && rs_session_on_main_ractor()) job_listener();
}

void
rs_session_on_job(void (*listener)(void))
{
    job_listener = listener;
}

void
rs_session_init(void)
{
    static const struct rb_ractor_local_storage_type UNMANAGED = {0};

    main_ractor_key = rb_ractor_local_storage_ptr_newkey(&UNMANAGED);
    rb_ractor_local_storage_ptr_set(main_ractor_key, &recording);
    rb_gc_register_mark_object(TypedData_Wrap_Struct(0, &KEEPER_TYPE, &recording));
    rs_vm_define_job(job);
    rs_thread_around_fork(NULL, NULL, after_fork);
}

/* At the start, as a program takes them out of ARGV while it parses them. */
static void
read_arguments(void)
{
    VALUE given = rb_get_argv();

    arguments.size = 0;
    for (long i = 0; recording->options.arguments && i < RARRAY_LEN(given); i++) {
        if (!RB_TYPE_P(RARRAY_AREF(given, i), T_STRING)) continue;
        rs_buffer_add_text(&arguments, " ");
        rs_vm_add_string(&arguments, RARRAY_AREF(given, i));
    }
}

/* $0 is the script's path, or a title that the program has set. That may hold anything after its first word. */
static size_t
size_of_program(const char *title)
{
    size_t size = 0;

    if (!access(title, F_OK)) return strlen(title);
    while (title[size] && (title[size] & 0x80 || isalnum((unsigned char)title[size]) || strchr("_.-/", title[size])))
        size++;
    return size;
}

static void
read_command(void)
{
    command.size = 0;
    rs_vm_add_string(&command, rb_gv_get("$0"));
    rs_buffer_add(&command, "", 1);
    if (command.failed) return;
    command.size = recording->options.arguments ? command.size - 1 : size_of_program((const char *)command.bytes);
    if (arguments.size) rs_buffer_add(&command, arguments.bytes, arguments.size);
    rs_buffer_add(&command, "", 1);
}

static void
export_as(bool complete, rs_buffer_t *doc)
{
    const char *title = command.failed ? "" : (const char *)command.bytes;

    rs_export(recording, &(rs_process_t){recording->pid == started_pid, complete, title}, doc);
}

static void
export_checkpoint(rs_buffer_t *doc)
{
    export_as(false, doc);
}

static void
save_checkpoint(const rs_buffer_t *doc)
{
    rs_destination_save(&destination, recording, doc, false);
}

void
rs_session_open(rs_recording_t *opened, rs_destination_t chosen, const rs_owner_t *opener)
{
    recording = opened;
    owner = opener;
    destination = chosen;
    started_pid = chosen.output ? chosen.main_pid : opened->pid;
    read_arguments();
    read_command();
    if (chosen.output) {
        opened->export_checkpoint = export_checkpoint;
        opened->save_checkpoint = save_checkpoint;
    }
}

bool
rs_session_saves_at_end(void)
{
    return owner;
}

void
rs_session_lend(const rs_owner_t *borrower, long main_pid)
{
    owner = borrower;
    started_pid = main_pid;
    recording->save_checkpoint = borrower->save_checkpoint;
    if (borrower->save_checkpoint) recording->export_checkpoint = export_checkpoint;
    rs_checkpoints_start(recording);
}

bool
rs_session_is_lent_to(const rs_owner_t *borrower)
{
    return rs_session_recording() && owner == borrower;
}

const char *
rs_session_purpose(void)
{
    return owner ? owner->purpose : "by its own code";
}

bool
rs_session_make_room(void)
{
    if (rs_session_recording() && owner && owner->give_way) {
        displaced = owner;
        owner->give_way();
    }
    return !rs_session_recording();
}

void
rs_session_take_up(void)
{
    const rs_owner_t *waiting = displaced;

    if (!waiting || rs_session_recording()) return;
    displaced = NULL;
    if (waiting->take_up) waiting->take_up();
}

void
rs_session_set_paused(bool paused)
{
    rs_allocation_hooks_return(recording);
    rs_recording_set_paused(recording, paused);
}

void
rs_session_discard(void)
{
    rs_recording_t *finished = recording;

    finished->recorder->stop();
    recording = NULL;
    finished->recorder->free();
    rs_recording_free(finished);
    free(destination.output);
    free(destination.spool);
    destination = (rs_destination_t){0};
    owner = NULL;
}

static void
export_with_final_names(rs_buffer_t *doc)
{
    if (recording->recorder->conclude) recording->recorder->conclude();
    if (recording->names.watches.count) rs_weak_finish_sweep();
    rs_names_update(&recording->names);
    rs_threads_update_names(&recording->threads);
    read_command();
    export_as(true, doc);
}

void
rs_session_finish(rs_buffer_t *doc)
{
    rs_session_set_paused(true);
    recording->recorder->stop();
    export_with_final_names(doc);
    rs_session_discard();
}

void
rs_session_save(bool last)
{
    rs_buffer_t doc = {0};

    if (!rs_session_recording()) return;
    rs_session_set_paused(true);
    if (destination.output) {
        export_with_final_names(&doc);
        rs_destination_save(&destination, recording, &doc, true);
        rs_buffer_free(&doc);
    }
    if (last) rs_session_discard();
}
