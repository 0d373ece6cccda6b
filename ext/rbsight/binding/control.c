/* Starting, pausing and stopping a recording. Rbsight::Options has validated the options. */
#include <errno.h>

#include "binding/binding.h"
#include "counts/recorder.h"
#include "memory/recorder.h"
#include "os/clock.h"
#include "os/ending_signals.h"
#include "recording/session.h"
#include "sample/sampler.h"
#include "sites/recorder.h"
#include "trace/tracer.h"
#include "vm/private/heap.h"

/* What the recording of the whole process needs to go on after one of the program's own. */
static struct {
    VALUE options;
    uint64_t warm_at_ns;
    bool paused;
} whole_process;
/* From the end of a recording until Native.resume_outer, while Ruby makes a profile of it. Signals are held meanwhile.
 */
static struct {
    rs_buffer_t doc;
    bool is_held;
} stopped;

static void suspend_whole_process(void);
static void resume_whole_process(void);

static const rs_owner_t RECORD = {
    .purpose = "by rbsight record", .suspend = suspend_whole_process, .resume = resume_whole_process};
static const rs_owner_t AUTO = {
    .purpose = "by rbsight/auto", .suspend = suspend_whole_process, .resume = resume_whole_process};

static VALUE
option(VALUE options, const char *key)
{
    return rb_hash_lookup(options, ID2SYM(rb_intern(key)));
}

static const char *
text_option(VALUE options, const char *key)
{
    VALUE value = option(options, key);

    if (SYMBOL_P(value)) value = rb_sym2str(value);
    return NIL_P(value) ? NULL : StringValueCStr(value);
}

static const rs_recorder_t *
recorder_for(const char *mode)
{
    const rs_recorder_t *const working[] = {
        RS_IF_PRIVATE_VM(&rs_site_recorder),
        &rs_sample_recorder,
        &rs_tracer,
        RS_HEAP_IS_OPEN ? &rs_memory_recorder : NULL,
    };

    for (size_t i = 0; mode && i < RS_LENGTH(working); i++) {
        if (working[i] && !strcmp(mode, working[i]->mode)) return working[i];
    }
    rb_raise(rb_eArgError, "unknown mode");
}

rs_measure_t
rs_measure_for(const char *name)
{
    for (int i = 0; name && i < RS_MEASURE_COUNT; i++) {
        if (!strcmp(name, RS_MEASURE_NAMES[i])) return (rs_measure_t)i;
    }
    rb_raise(rb_eArgError, "unknown measure");
}

static char *
copy(const char *text)
{
    return text ? strdup(text) : NULL;
}

static VALUE
start_recorders(VALUE unused)
{
    rs_failure_t failure = rs_session_start();

    if (failure.error == ENOMEM && !failure.message) rb_memerror();
    if (failure.error) rb_syserr_fail(failure.error, failure.message);
    if (failure.message) rb_raise(rb_eRuntimeError, "%s", failure.message);
    return Qnil;
}

/* Calls `undo` if `step` raises or jumps out. Not with rb_ensure(), which also fires when a continuation jumps within
 * the step. */
static void
run_or_undo(VALUE (*step)(VALUE), void (*undo)(void))
{
    int jump = 0;

    rb_protect(step, Qnil, &jump);
    if (!jump) return;
    if (rs_session_recording()) undo();
    rb_jump_tag(jump);
}

static uint64_t
time_until(uint64_t moment_ns)
{
    uint64_t now_ns = rs_clock_monotonic_ns();

    return moment_ns > now_ns ? moment_ns - now_ns : 0;
}

static void
start_recording(VALUE options, bool later_part, const rs_owner_t *service, long main_pid)
{
    const rs_recorder_t *recorder = recorder_for(text_option(options, "mode"));
    const char *own_folder = text_option(options, "own_folder"), *jit = text_option(options, "jit");
    const char *output = text_option(options, "output"), *spool = text_option(options, "spool");
    VALUE frequency = option(options, "cycles_per_second");
    rs_destination_t destination = {.main_pid = main_pid, .later_part = later_part};
    rs_options_t parsed = {
        .measure = rs_measure_for(text_option(options, "measure")),
        .arguments = RTEST(option(options, "arguments")),
        .by_hand = RTEST(option(options, "by_hand")),
        .calls = RTEST(option(options, "calls")),
        .call_probes = RTEST(option(options, "call_probes")),
        .c_calls = RTEST(option(options, "c_calls")),
        .native = RTEST(option(options, "native")),
        .signals = RTEST(option(options, "signals")),
        .source = RTEST(option(options, "source")),
        .interval_ns = NUM2ULL(option(options, "interval_ns")),
        .after_ns = later_part ? time_until(whole_process.warm_at_ns) : NUM2ULL(option(options, "after_ns")),
        .miss_costs = option(options, "miss_costs"),
        .inline_script = option(options, "inline_script"),
        .from_require = output && !later_part,
        .max_nodes = NUM2SIZET(option(options, "max_nodes")),
        .every = NUM2UINT(option(options, "every")),
        .cycles_per_second = NIL_P(frequency) ? 0 : NUM2LL(frequency),
        .probes = option(options, "probes"),
    };

    if (!rs_session_suspend_outer()) rs_raise("Error", "a recording is already running in this process");
    if (output) {
        destination.collector_pid = spool ? NUM2LONG(option(options, "collector_pid")) : 0;
        destination.main_pid = NUM2LONG(option(options, "main_pid"));
        whole_process.options = options;
    }
    /* The sampler's thread must be stopped before the VM goes, whether or not there is anything to save. */
    if (output || !strcmp(recorder->mode, "sample")) rs_watch_endings();
    parsed.own_folder = copy(own_folder);
    parsed.jit = copy(jit ? jit : "");

    const rs_recorder_t *const recorders[] = {&rs_call_counter, recorder, NULL};
    rs_recording_t *recording = rs_recording_new(recorders + !parsed.calls, &parsed);
    if (!recording) rb_memerror();
    destination.output = copy(output);
    destination.spool = copy(spool);
    rs_session_open(recording, destination, !output ? service : spool ? &RECORD : &AUTO);
    run_or_undo(start_recorders, rs_session_discard);
}

void
rs_start_recording(VALUE options, const rs_owner_t *service, long main_pid)
{
    Check_Type(options, T_HASH);
    start_recording(options, false, service, main_pid);
}

static VALUE
start(VALUE self, VALUE options)
{
    rs_start_recording(options, NULL, 0);
    return Qnil;
}

static void
require_recording(void)
{
    if (!rs_session_recording()) rs_raise("Error", "nothing is being recorded: call Rbsight.start first");
}

static VALUE
pause_recording(VALUE self)
{
    require_recording();
    rs_session_set_paused(true);
    return Qnil;
}

static void
restore_pause(void)
{
    rs_session_move_to(RS_SESSION_RUNNING);
    rs_session_set_paused(whole_process.paused);
}

static void
suspend_whole_process(void)
{
    rs_recording_t *recording = rs_session_recording();

    rs_session_move_to(RS_SESSION_STOPPING);
    whole_process.paused = recording->paused && !recording->is_warming_up;
    whole_process.warm_at_ns = recording->warm_at_ns;
    run_or_undo(pause_recording, restore_pause);
    recording->losses[RS_LOSS_OWN_RECORDINGS]++;
    rs_session_save(true);
}

static void
resume_whole_process(void)
{
    start_recording(whole_process.options, true, NULL, 0);
    if (whole_process.paused) restore_pause();
}

static VALUE
suspend_outer(VALUE self)
{
    rs_session_suspend_outer();
    return Qnil;
}

/* If a signal ends the program here, the profile never reaches the code that would have saved it. */
static VALUE
release_stopped(VALUE unused)
{
    rs_buffer_t doc = stopped.doc;
    int jump = 0;

    if (!stopped.is_held) return Qnil;
    stopped.doc = (rs_buffer_t){0};
    stopped.is_held = false;
    rs_ending_signals_release(false);
    rb_protect(rs_take_signals, Qnil, &jump);
    if (jump && doc.size && rs_is_ending()) rs_destination_rescue(&doc);
    rs_buffer_free(&doc);
    if (jump) rb_jump_tag(jump);
    return Qnil;
}

static VALUE
resume_owner(VALUE unused)
{
    rs_session_resume_outer();
    return Qnil;
}

static VALUE
resume_outer(VALUE self)
{
    if (!rs_session_on_main_ractor()) return Qnil;
    return rb_ensure(resume_owner, Qnil, release_stopped, Qnil);
}

/* A pause may let other threads run, or raise. */
static VALUE
pause_and_export(VALUE unused)
{
    rs_buffer_t finished = {0};

    require_recording();
    rs_session_move_to(RS_SESSION_STOPPING);
    run_or_undo(pause_recording, rs_session_discard);
    rs_session_finish(&finished);
    rs_buffer_free(&stopped.doc);
    stopped.doc = finished;
    if (finished.failed) rb_memerror();
    return rs_decode_document(&finished);
}

static VALUE
finish(void)
{
    int jump = 0;

    if (!stopped.is_held) rs_ending_signals_hold();
    stopped.is_held = true;

    VALUE document = rb_protect(pause_and_export, Qnil, &jump);
    if (!jump) return document;
    release_stopped(Qnil);
    rb_jump_tag(jump);
}

static VALUE
stop(VALUE self)
{
    require_recording();
    if (rs_session_state() != RS_SESSION_RUNNING)
        rs_raise("Error", "this recording ends with the block of Rbsight.profile");
    if (rs_session_owner()) rs_raise("Error", "this recording ends with the process; Rbsight.pause suspends it");
    return finish();
}

static VALUE
run_block(VALUE unused)
{
    const rs_recording_t *recording = rs_session_recording();

    rs_session_move_to(RS_SESSION_IN_BLOCK);
    RS_CALL_RECORDERS(recording, enter_block, Qnil);
    return rb_yield_values(0);
}

static VALUE
profile(VALUE self, VALUE options)
{
    start(self, options);
    run_or_undo(run_block, rs_session_discard);
    return finish();
}

static VALUE
resume_recording(VALUE self)
{
    require_recording();
    rs_session_set_paused(false);
    return Qnil;
}

static VALUE
recording_p(VALUE self)
{
    return rs_session_recording() ? Qtrue : Qfalse;
}

static VALUE
paused_p(VALUE self)
{
    return rs_session_recording() && rs_session_recording()->paused ? Qtrue : Qfalse;
}

/* Nil unless more are to come. It lets a test's program work until it has been sampled, however late that is. */
static VALUE
ticks(VALUE self)
{
    const rs_recording_t *recording = rs_session_recording();

    if (!recording || recording->paused || recording->forked) return Qnil;
    return rs_recording_state_of(recording, &rs_sample_recorder) ? ULL2NUM(rs_sampler_running_samples()) : Qnil;
}

static VALUE
measures_objects_p(VALUE self)
{
    return RS_HEAP_IS_OPEN ? Qtrue : Qfalse;
}

static VALUE
probe_fault(VALUE self, VALUE helper)
{
    const char *reason = rs_counts_hook_reason(helper);

    return reason ? rb_utf8_str_new_cstr(reason) : Qnil;
}

void
rs_define_recording(void)
{
    rb_gc_register_address(&whole_process.options);
    rb_define_singleton_method(rs_native_module, "suspend_outer", suspend_outer, 0);
    rb_define_singleton_method(rs_native_module, "resume_outer", resume_outer, 0);
    rb_define_singleton_method(rs_native_module, "measures_objects?", measures_objects_p, 0);
    rb_define_singleton_method(rs_native_module, "probe_fault", probe_fault, 1);
    rb_define_singleton_method(rs_native_module, "start", start, 1);
    rb_define_singleton_method(rs_native_module, "stop", stop, 0);
    rb_define_singleton_method(rs_native_module, "profile", profile, 1);
    rb_define_singleton_method(rs_native_module, "pause", pause_recording, 0);
    rb_define_singleton_method(rs_native_module, "resume", resume_recording, 0);
    rb_define_singleton_method(rs_native_module, "paused?", paused_p, 0);
    rb_define_singleton_method(rs_native_module, "recording?", recording_p, 0);
    rb_define_singleton_method(rs_native_module, "ticks", ticks, 0);
}
