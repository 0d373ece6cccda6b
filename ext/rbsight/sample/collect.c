/* The consumer's first step: from the rings to the log. It names nothing, so any thread may run it at any time. */
#include "sample/state.h"

#define MAX_LOG_SIZE (32 << 20)

static void
unpack(const rs_capture_t *capture, rs_stack_copy_t *copy)
{
    size_t count = capture->frame_count;
    const rs_vm_frame_t *frames = (const rs_vm_frame_t *)(capture + 1);

    copy->count = count;
    copy->cut = capture->cut;
    copy->has_jit_return = capture->has_jit_return;
    copy->frames = memcpy(copy->room + RS_MAX_DEPTH - count, frames, count * sizeof(*frames));
    memcpy(copy->is_entry + RS_MAX_DEPTH - count, frames + count, count);
}

static size_t
shared_frames(const rs_sampled_thread_t *thread, const rs_stack_copy_t *copy, uint64_t epoch)
{
    size_t shared = 0;

    if (!thread->has_stack || thread->stack_epoch != epoch || copy->cut || thread->stack.count == RS_MAX_DEPTH)
        return 0;
    while (shared < copy->count && shared < thread->stack.count &&
           !memcmp(&copy->frames[shared], &thread->stack.items[shared], sizeof(rs_vm_frame_t))) {
        shared++;
    }
    return shared;
}

/* Leaves the sample's whole stack in the scratch copy. False if it has none of its own. */
static bool
complete(rs_machine_t *machine, const rs_capture_t *capture, rs_sample_t *sample, rs_stack_copy_t *copy)
{
    bool has_frames = sample->stack == RS_STACK_OWN || sample->stack == RS_STACK_ASLEEP;
    rs_state_t gc_state = sample->state == RS_STATE_GC_MARK || sample->state == RS_STATE_GC_SWEEP ? sample->state : 0;

    if (capture->has_registers) machine->load(machine, &capture->registers, capture->fiber);
    if (!has_frames) return capture->has_registers && machine->complete_collector(machine, copy, gc_state);
    unpack(capture, copy);

    rs_jit_reason_t reason = RS_JIT_REASON_NONE;
    rs_tier_t tier = capture->has_registers ? machine->complete(machine, copy, gc_state, &reason) : RS_TIER_NONE;
    sample->tier = gc_state ? RS_TIER_NONE : tier;
    sample->jit_reason = gc_state ? RS_JIT_REASON_NONE : reason;
    for (size_t i = 0; i < copy->count; i++) rs_vm_place_frame(&copy->frames[i]);
    return true;
}

/* In a log that is nearly full a sample loses its stack, and leaves its time to others. */
static bool
log_capture(rs_sampler_t *sampler, rs_sampled_thread_t *thread, const rs_capture_t *capture)
{
    rs_stack_copy_t *copy = sampler->copy;
    rs_log_entry_t entry = {.thread = thread, .sample = capture->sample, .fiber = capture->fiber};
    bool has_room = sampler->log.size < MAX_LOG_SIZE;
    bool has_stack = has_room && complete(sampler->machine, capture, &entry.sample, copy) &&
                     RS_RESERVE(thread->stack, copy->count + 1);

    if (has_stack) {
        entry.sample.stack = RS_STACK_OWN;
        entry.kept_frames = (uint32_t)shared_frames(thread, copy, sampler->log_epoch);
        entry.new_frames = (uint32_t)copy->count - entry.kept_frames;
        entry.cut = copy->cut;
    } else if (entry.sample.stack == RS_STACK_OWN || entry.sample.stack == RS_STACK_ASLEEP) {
        entry.sample.stack = RS_STACK_UNKNOWN;
        sampler->dropped_samples += entry.sample.kind != RS_EVENT_TIME;
    }

    size_t frames_size = entry.new_frames * sizeof(rs_vm_frame_t);
    if (sampler->log.size >= 2 * (size_t)MAX_LOG_SIZE || !rs_buffer_room(&sampler->log, sizeof(entry) + frames_size)) {
        sampler->log.failed = false;
        return false;
    }
    rs_buffer_add(&sampler->log, &entry, sizeof(entry));
    if (!has_stack) return true;
    rs_buffer_add(&sampler->log, copy->frames + entry.kept_frames, frames_size);
    memcpy(thread->stack.items + entry.kept_frames, copy->frames + entry.kept_frames, frames_size);
    thread->stack.count = copy->count;
    thread->stack_epoch = sampler->log_epoch;
    thread->has_stack = true;
    return true;
}

void
rs_collect(rs_sampler_t *sampler)
{
    RS_EACH_SAMPLED_THREAD (sampler, thread) {
        bool had_ended = thread->has_ended;

        for (const rs_capture_t *capture; (capture = rs_ring_peek(&thread->ring));) {
            sampler->dropped_samples += !log_capture(sampler, thread, capture);
            rs_ring_release(&thread->ring, capture->size);
        }
        if (had_ended) rs_sampled_thread_free_ring(thread);
    }
    if (sampler->machine) sampler->machine->rest();
}

static void
mark_log(const rs_buffer_t *log)
{
    RS_EACH_LOG_ENTRY(log, entry)
    {
        const rs_vm_frame_t *frames = (const rs_vm_frame_t *)(entry + 1);

        for (uint32_t i = 0; i < entry->new_frames; i++) {
            rb_gc_mark_maybe(frames[i].iseq);
            rb_gc_mark_maybe(frames[i].method);
        }
    }
}

void
rs_collect_mark_logs(const rs_sampler_t *sampler)
{
    mark_log(&sampler->log);
    mark_log(&sampler->log_being_named);
}
