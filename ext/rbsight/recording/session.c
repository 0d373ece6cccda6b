#include "recording/session.h"

#include <ctype.h>
#include <ruby/ractor.h>
#include <unistd.h>

#include "os/thread.h"
#include "recording/allocation_hooks.h"
#include "recording/checkpoints.h"
#include "recording/warm_up.h"
#include "vm/hooks.h"
#include "vm/modules.h"

#define TO(state) (1U << RS_SESSION_##state)

static const unsigned TRANSITIONS[RS_SESSION_STATE_COUNT] = {
    [RS_SESSION_IDLE] = TO(STARTING),
    [RS_SESSION_STARTING] = TO(IDLE) | TO(RUNNING),
    [RS_SESSION_RUNNING] = TO(IDLE) | TO(IN_BLOCK) | TO(STOPPING),
    [RS_SESSION_IN_BLOCK] = TO(IDLE) | TO(STOPPING),
    [RS_SESSION_STOPPING] = TO(IDLE) | TO(RUNNING),
};

static struct {
    rs_session_state_t state;
    /* These four are empty when IDLE. */
    rs_recording_t *recording;
    rs_destination_t destination;
    rs_buffer_t arguments;
    const rs_owner_t *owner;

    const rs_owner_t *suspended;
    void (*job_listener)(void);
} session;
static rb_ractor_local_key_t main_ractor_key;

bool
rs_session_move_to(rs_session_state_t next)
{
    if (!(TRANSITIONS[session.state] & 1U << next)) return false;
    session.state = next;
    return true;
}

rs_session_state_t
rs_session_state(void)
{
    return session.state;
}

static void
mark(void *unused)
{
    if (session.recording) rs_recording_mark(session.recording);
    if (rs_allocation_hooks_are_aside()) rs_vm_trigger_job();
}

static void
compact(void *unused)
{
    if (!session.recording) return;
    RS_CALL_RECORDERS(session.recording, compact);
}

/* Without write barriers, so that every GC, minor ones too, calls mark(), and does so again as marking ends. */
static const rb_data_type_t KEEPER_TYPE = {.wrap_struct_name = "rbsight/session",
                                           .function = {.dmark = mark, .dcompact = compact}};

/* The child may be about to exec, so the real work waits for its first event or safepoint. */
static void
after_fork(void)
{
    if (!session.recording) return;
    session.recording->forked = true;
    RS_CALL_RECORDERS(session.recording, forked);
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
    if (!session.recording || !rs_session_on_main_ractor()) return NULL;
    if (session.recording->forked) rs_recording_restart(session.recording);
    return session.recording;
}

const rs_owner_t *
rs_session_owner(void)
{
    return rs_session_recording() ? session.owner : NULL;
}

const char *
rs_session_purpose(void)
{
    return session.owner ? session.owner->purpose : "by its own code";
}

static void
save_checkpoint(const rs_buffer_t *doc)
{
    rs_destination_save(&session.destination, session.recording, doc, false);
}

static void
start_checkpoints(void)
{
    void (*save)(const rs_buffer_t *) = session.owner ? session.owner->save_checkpoint : NULL;

    if (session.destination.output) save = save_checkpoint;
    if (save && !session.recording->paused) rs_checkpoints_start(session.recording, save);
}

static void
job(void *unused)
{
    /* An overflow in here would leave a lock held. Whatever needs the job triggers it again. */
    if (rs_vm_nears_overflow()) return;
    if (rs_session_recording()) {
        rs_allocation_hooks_return(session.recording);
        RS_CALL_RECORDERS(session.recording, job);
        if (session.recording->is_warming_up && session.state != RS_SESSION_STOPPING &&
            rs_warm_up_is_over(session.recording))
            rs_session_set_paused(false);
        if (session.state == RS_SESSION_RUNNING) start_checkpoints(); /* a forked child has none yet */
        rs_checkpoints_job();
    }
    if (session.job_listener && rs_session_on_main_ractor()) session.job_listener();
}

void
rs_session_on_job(void (*listener)(void))
{
    session.job_listener = listener;
}

void
rs_session_init(void)
{
    static const struct rb_ractor_local_storage_type UNMANAGED = {0};

    main_ractor_key = rb_ractor_local_storage_ptr_newkey(&UNMANAGED);
    rb_ractor_local_storage_ptr_set(main_ractor_key, &session);
    rb_gc_register_mark_object(TypedData_Wrap_Struct(0, &KEEPER_TYPE, &session));
    rs_vm_define_job(job);
    rs_thread_around_fork(NULL, NULL, after_fork);
}

/* At the start, as a program takes them out of ARGV while it parses them. */
static void
read_arguments(void)
{
    VALUE given = rb_get_argv();

    for (long i = 0; session.recording->options.arguments && i < RARRAY_LEN(given); i++) {
        if (!RB_TYPE_P(RARRAY_AREF(given, i), T_STRING)) continue;
        rs_buffer_add_text(&session.arguments, " ");
        rs_vm_add_string(&session.arguments, RARRAY_AREF(given, i));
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
    rs_buffer_t *command = &session.recording->command;

    command->size = 0;
    rs_vm_add_string(command, rb_gv_get("$0"));
    rs_buffer_add(command, "", 1);
    if (command->failed) return;
    command->size =
        session.recording->options.arguments ? command->size - 1 : size_of_program((const char *)command->bytes);
    if (session.arguments.size) rs_buffer_add(command, session.arguments.bytes, session.arguments.size);
    rs_buffer_add(command, "", 1);
}

void
rs_session_open(rs_recording_t *recording, rs_destination_t destination, const rs_owner_t *owner)
{
    rs_session_move_to(RS_SESSION_STARTING);
    session.recording = recording;
    session.destination = destination;
    session.owner = owner;
    recording->main_pid = owner ? destination.main_pid : recording->pid;
    read_arguments();
    read_command();
}

rs_failure_t
rs_session_start(void)
{
    rs_failure_t failure = rs_recording_start(session.recording);

    if (failure.error || failure.message) return failure;
    /* Call sites are watched through a warm-up, to know what their caches hold at its end. */
    if (session.recording->options.after_ns && strcmp(rs_recording_mode(session.recording), "sites") != 0) {
        rs_session_set_paused(true);
        rs_recording_restart(session.recording);
        session.recording->is_warming_up = true;
        if (rs_warm_up_is_over(session.recording)) rs_session_set_paused(false);
    }
    start_checkpoints();
    rs_session_move_to(RS_SESSION_RUNNING);
    return failure;
}

void
rs_session_set_paused(bool paused)
{
    session.recording->is_warming_up = false;
    rs_warm_up_stop();
    if (paused) rs_checkpoints_stop();
    rs_allocation_hooks_return(session.recording);
    rs_recording_set_paused(session.recording, paused);
    if (!paused) start_checkpoints();
    if (paused) rs_checkpoints_stop(); /* the job may have run meanwhile */
}

void
rs_session_discard(void)
{
    rs_recording_t *finished = session.recording;

    rs_warm_up_stop();
    rs_checkpoints_stop();
    RS_CALL_RECORDERS(finished, stop);
    session.recording = NULL;
    rs_recording_free(finished);
    free(session.destination.output);
    free(session.destination.spool);
    rs_buffer_free(&session.arguments);
    session.destination = (rs_destination_t){0};
    session.owner = NULL;
    rs_session_move_to(RS_SESSION_IDLE);
}

void
rs_session_finish(rs_buffer_t *doc)
{
    rs_session_move_to(RS_SESSION_STOPPING);
    rs_session_set_paused(true);
    RS_CALL_RECORDERS(session.recording, stop);
    read_command();
    rs_recording_snapshot(session.recording, RS_SNAPSHOT_FINAL, doc);
    rs_session_discard();
}

void
rs_session_save(bool last)
{
    rs_buffer_t doc = {0};

    if (!rs_session_recording()) return;
    rs_session_set_paused(true);
    if (session.destination.output) {
        read_command();
        rs_recording_snapshot(session.recording, RS_SNAPSHOT_FINAL, &doc);
        rs_destination_save(&session.destination, session.recording, &doc, true);
        rs_buffer_free(&doc);
    }
    session.recording->keeps_probes = last;
    if (last) rs_session_discard();
}

bool
rs_session_suspend_outer(void)
{
    if (rs_session_owner() && session.state == RS_SESSION_RUNNING) {
        session.suspended = session.owner;
        session.owner->suspend();
    }
    return !rs_session_recording();
}

void
rs_session_resume_outer(void)
{
    const rs_owner_t *outer = session.suspended;

    if (!outer || session.state != RS_SESSION_IDLE) return;
    session.suspended = NULL;
    if (outer->resume) outer->resume();
}
