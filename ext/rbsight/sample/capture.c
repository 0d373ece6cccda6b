/* The one function through which every trigger takes a sample. It only copies, as it runs in a signal handler. */
#include <sched.h>

#include "os/clock.h"
#include "os/thread.h"
#include "sample/gc_pauses.h"
#include "sample/state.h"
#include "vm/own_stack.h"

uint64_t
rs_sampler_now_ns(const rs_sampler_t *sampler)
{
    if (sampler->fake_clocks) return sampler->fake_clocks->wall_ns;
    return rs_clock_monotonic_ns() - sampler->recording->started_ns;
}

uint64_t
rs_sampler_own_sleeps(const rs_sampler_t *sampler)
{
    return sampler->fake_clocks ? sampler->fake_clocks->sleeps : rs_thread_own_sleeps();
}

rs_reading_t
rs_sampler_read_own_clocks(const rs_sampler_t *sampler)
{
    if (sampler->fake_clocks) return *sampler->fake_clocks;

    rs_reading_t reading = {.sleeps = rs_thread_own_sleeps(), .cpu_ns = rs_clock_cpu_ns()};
    reading.wall_ns = rs_sampler_now_ns(sampler);
    return reading;
}

/* The epoch is read first: if the GC is idle after that, it has finished with the markings counted so far. */
static bool
objects_stay_put(rs_sampler_t *sampler)
{
    uint64_t epoch = sampler->epoch;

    if (epoch == sampler->settled_epoch) return true;
    if (rb_during_gc()) return false;
    sampler->settled_epoch = epoch;
    return true;
}

void
rs_capture_exclude_gc(rs_sampler_t *sampler, bool may_move)
{
    uint64_t epoch = ++sampler->epoch;

    if (!may_move) sampler->settled_epoch = epoch;
    while (sampler->capturing) sched_yield();
}

/* A snapshot is whole if the thread used no CPU while it was taken. The caller has the log locked. */
static bool
copy_sleeping_stack(const rs_sampled_thread_t *thread, rs_stack_copy_t *copy)
{
    rs_buffer_t *snapshot = &thread->sampler->snapshot;

    if (!rs_vm_snapshot_stack(rs_vm_fiber_of(thread->vm), snapshot)) return false;
    if (rs_thread_cpu_ns(thread->kernel_id) != thread->polled.cpu_ns) return false;
    rs_vm_copy_snapshot(snapshot, copy);
    return true;
}

static bool
copy_stack(const rs_sampled_thread_t *thread, const rs_capture_t *capture, rs_stack_copy_t *copy)
{
    if (capture->sample.stack == RS_STACK_ASLEEP) return copy_sleeping_stack(thread, copy);
    if (capture->fiber) {
        bool with_entries = capture->has_registers && thread->sampler->recording->options.native;

        (with_entries ? rs_vm_copy_stack_with_entries : rs_vm_copy_stack)(capture->fiber, copy);
    } else if (!thread->handle) {
        copy->count = 0;
        copy->cut = copy->has_jit_return = false;
    } else if (thread->handle == rb_thread_current()) {
        rs_vm_copy_own_stack(copy);
    } else {
        return rs_vm_copy_stack_of(thread->handle, copy);
    }
    return true;
}

/* The copy is made at full size in the ring, and then closed up. Returns the end of it, or NULL. */
static uint8_t *
add_frames(const rs_sampled_thread_t *thread, rs_capture_t *capture)
{
    rs_stack_copy_t *copy = (rs_stack_copy_t *)(capture + 1);

    if (thread->vm && (!rs_vm_has_stack(thread->vm) || !objects_stay_put(thread->sampler))) return NULL;
    if (capture->fiber && !objects_stay_put(thread->sampler)) return NULL;
    if (!copy_stack(thread, capture, copy)) return NULL;

    size_t count = copy->count, frames_size = count * sizeof(*copy->frames);
    const bool *is_entry = copy->is_entry + RS_MAX_DEPTH - count;
    capture->frame_count = (uint32_t)count;
    capture->cut = copy->cut;
    capture->has_jit_return = copy->has_jit_return;
    if (count) memmove(copy, copy->frames, frames_size);
    memmove((uint8_t *)copy + frames_size, is_entry, count);
    return (uint8_t *)copy + frames_size + count;
}

static bool
write_capture(rs_sampled_thread_t *thread, rs_sample_t sample, const void *context, rs_execution_context_t fiber)
{
    bool wants_frames = sample.stack == RS_STACK_OWN || sample.stack == RS_STACK_ASLEEP;
    rs_machine_t *machine = thread->sampler->machine;
    size_t room;
    rs_capture_t *capture =
        rs_ring_claim(&thread->ring, sizeof(*capture) + (wants_frames ? sizeof(rs_stack_copy_t) : 0), &room);

    if (!capture) {
        thread->sampler->dropped_samples += sample.kind != RS_EVENT_TIME;
        return false;
    }
    capture->sample = sample;
    capture->sample.spent = thread->clock.spent;
    capture->frame_count = 0;
    capture->has_registers = context && machine;
    capture->fiber = fiber || !thread->vm ? fiber : rs_vm_fiber_of(thread->vm);

    uint8_t *end = wants_frames ? add_frames(thread, capture) : (uint8_t *)(capture + 1);
    if (!end) {
        /* The thread that runs the GC is where it was as the marking began, and then it was captured. */
        bool in_gc = sample.state == RS_STATE_GC_MARK || sample.state == RS_STATE_GC_SWEEP;

        if (!in_gc && sample.kind != RS_EVENT_WAIT) return false;
        capture->sample.stack = in_gc ? RS_STACK_SAME : RS_STACK_UNKNOWN;
        end = (uint8_t *)(capture + 1);
    }
    if (sample.kind != RS_EVENT_TIME) {
        if (thread->vm && objects_stay_put(thread->sampler)) capture->sample.waiting = rs_vm_waiting(thread->vm);
        thread->sampled_until_ns = sample.end_ns;
    }
    if (capture->has_registers)
        end += machine->copy(machine, context, capture->fiber, end, room - (size_t)(end - (uint8_t *)capture),
                             &capture->registers);
    capture->size = (uint32_t)(end - (uint8_t *)capture);
    thread->clock.spent = (rs_spent_t){0};
    rs_ring_publish(&thread->ring, capture->size);
    return true;
}

bool
rs_capture(rs_sampled_thread_t *thread, rs_sample_t sample, const void *context, rs_execution_context_t fiber)
{
    rs_sampler_t *sampler = thread->sampler;

    /* A sleep that was being polled comes before whatever has ended it. */
    if (thread->polled.unreported_ns) {
        write_capture(thread,
                      (rs_sample_t){.kind = RS_EVENT_WAITING,
                                    .stack = RS_STACK_SAME_WAIT,
                                    .end_ns = thread->polled.at_ns,
                                    .weight_ns = thread->polled.unreported_ns},
                      NULL, NULL);
        thread->polled.unreported_ns = 0;
    }

    /* On the public API this runs at a safepoint, where the GC must not wait for it. */
    unsigned beside_gc = thread->vm || fiber;
    sampler->capturing += beside_gc;

    bool written = write_capture(thread, sample, context, fiber);
    sampler->capturing -= beside_gc;
    if (sample.kind != RS_EVENT_TIME && sample.stack == RS_STACK_OWN) rs_interval_count(&sampler->interval);
    sampler->running_samples += sample.kind == RS_EVENT_RUNNING;
    return written;
}
