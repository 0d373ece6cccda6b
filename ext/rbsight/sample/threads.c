/* The threads that are being sampled. */
#include "os/clock.h"
#include "os/pages.h"
#include "os/thread.h"
#include "sample/state.h"

/* Only the pages that are touched take memory. A capture needs room for the deepest stack. */
enum { RING_SIZE = 4 << 20, NATIVE_RING_SIZE = 16 << 20, SPARE_RINGS = 4 };

static RS_VECTOR(rs_sampled_thread_t *) spare_threads;
static struct {
    uint8_t *bytes;
    uint32_t size;
} spare_rings[SPARE_RINGS];

static uint8_t *
new_ring(uint32_t size)
{
    for (size_t i = 0; i < SPARE_RINGS; i++) {
        uint8_t *bytes = spare_rings[i].bytes;

        if (!bytes || spare_rings[i].size != size) continue;
        spare_rings[i].bytes = NULL;
        return bytes;
    }
    return rs_pages_map(size);
}

void
rs_sampled_thread_free_ring(rs_sampled_thread_t *thread)
{
    uint8_t *bytes = thread->ring.bytes;

    thread->ring.bytes = NULL;
    thread->ring.ends = 0;
    for (size_t i = 0; bytes && i < SPARE_RINGS; i++) {
        if (spare_rings[i].bytes) continue;
        spare_rings[i].bytes = bytes;
        spare_rings[i].size = thread->ring.size;
        return;
    }
    if (bytes) rs_pages_unmap(bytes, thread->ring.size);
}

/* Returns it locked, and not yet anybody's. */
static rs_sampled_thread_t *
new_thread(rs_sampler_t *sampler)
{
    const size_t KEPT = offsetof(rs_sampled_thread_t, handle);
    const rs_options_t *options = &sampler->recording->options;

    if (!RS_RESERVE(sampler->threads, sampler->threads.count + 1)) return NULL;

    rs_sampled_thread_t *thread =
        spare_threads.count ? spare_threads.items[--spare_threads.count] : calloc(1, sizeof(*thread));
    if (!thread) return NULL;
    sampler->threads.items[sampler->threads.count++] = thread;
    rs_sampled_thread_lock(thread);
    memset((uint8_t *)thread + KEPT, 0, sizeof(*thread) - KEPT);
    thread->ring.size = options->native ? NATIVE_RING_SIZE : RING_SIZE;
    thread->ring.bytes = new_ring(thread->ring.size);
    thread->random = sampler->fake_clocks ? 0 : rs_clock_monotonic_ns();
    if (sampler->measures_waits) thread->clock.margin_ns = rs_interval_ns(&sampler->interval) + RS_CPU_CLOCK_GRAIN_NS;
    return thread;
}

static rs_sampled_thread_t *
admit(rs_sampler_t *sampler, rs_sampled_thread_t *thread)
{
    thread->sampler = sampler;
    rs_sampled_thread_unlock(thread);
    if (!sampler->is_running) return thread;
    rs_sampled_thread_set_sampled(thread, true);
    RS_CALL_TRIGGERS(sampler, thread_started, thread);
    return thread;
}

rs_sampled_thread_t *
rs_sampled_threads_find(const rs_sampler_t *sampler, VALUE handle)
{
    const uint64_t *found = rs_map_find(&sampler->by_handle, handle, 0);

    return found ? (rs_sampled_thread_t *)(uintptr_t)*found : NULL;
}

rs_sampled_thread_t *
rs_sampled_threads_add(rs_sampler_t *sampler, VALUE handle)
{
    uint64_t *slot = rs_map_slot(&sampler->by_handle, handle, 0);

    if (!slot || *slot) return slot ? (rs_sampled_thread_t *)(uintptr_t)*slot : NULL;

    rs_sampled_thread_t *thread = new_thread(sampler);
    if (!thread) {
        rs_map_delete(&sampler->by_handle, handle, 0);
        return NULL;
    }
    *slot = (uintptr_t)thread;
    thread->handle = handle;
    thread->is_suspended = sampler->hears_of_waits;
    if (rs_vm_can_read(RS_VM_SCHEDULER)) {
        thread->vm = rs_vm_thread(handle);
        thread->shares_native_thread = rs_vm_shares_native_thread(thread->vm);
        thread->kernel_id =
            !thread->shares_native_thread || rs_vm_holds_gvl(thread->vm) ? rs_vm_kernel_id(thread->vm) : 0;
        thread->is_suspended = sampler->hears_of_waits && !rs_vm_holds_gvl(thread->vm);
    }
    return admit(sampler, thread);
}

rs_sampled_thread_t *
rs_sampled_threads_add_other(rs_sampler_t *sampler, const char *name, long kernel_id)
{
    rs_sampled_thread_t *thread = new_thread(sampler);

    if (!thread) return NULL;
    (void)snprintf(thread->name, sizeof(thread->name), "%s", name);
    thread->kernel_id = kernel_id;
    return admit(sampler, thread);
}

void
rs_sampled_thread_set_sampled(rs_sampled_thread_t *thread, bool sampled)
{
    const rs_sampler_t *sampler = thread->sampler;

    rs_sampled_thread_lock(thread);
    thread->is_sampled = sampled && !thread->has_ended;
    if (thread->is_sampled) {
        bool is_own = thread->home && ruby_native_thread_p() && thread->handle == rb_thread_current();
        uint64_t interval_ns = rs_interval_ns(&sampler->interval), now_ns = rs_sampler_now_ns(sampler);

        /* Only the thread itself can count its sleeps, and until it has, its time off the CPU is taken for one. */
        thread->clock.last = is_own ? rs_sampler_read_own_clocks(sampler)
                                    : (rs_reading_t){now_ns, rs_thread_cpu_ns(thread->kernel_id), 0};
        if (!is_own && !thread->clock.last.cpu_ns) thread->home = NULL;
        thread->suspended_ns = thread->polled.at_ns = now_ns;
        thread->polled.state = RS_STATE_NONE;
        /* Anywhere within an interval, or the start of a thread would never be sampled. */
        thread->until_sample_ns = (int64_t)(rs_interval_jitter(2 * interval_ns, &thread->random) - interval_ns * 3 / 2);
        thread->until_wait_sample_ns = thread->until_sample_ns;
    }
    rs_sampled_thread_unlock(thread);
}

void
rs_sampled_thread_end(rs_sampled_thread_t *thread)
{
    const rs_sampler_t *sampler = thread->sampler;

    if (thread->has_ended) return;
    rs_sampled_thread_lock(thread);
    if (thread->is_sampled)
        rs_capture(thread, (rs_sample_t){.kind = RS_EVENT_TIME, .stack = RS_STACK_SAME}, NULL, NULL);
    thread->is_sampled = false;
    thread->has_ended = true;
    rs_sampled_thread_unlock(thread);
    RS_CALL_TRIGGERS(sampler, thread_ended, thread);
}

static void
retire(rs_sampled_thread_t *thread)
{
    rs_sampled_thread_lock(thread);
    thread->sampler = NULL;
    thread->is_sampled = false;
    rs_sampled_thread_unlock(thread);
    rs_sampled_thread_free_ring(thread);
    RS_RELEASE(thread->stack);
    RS_RELEASE(thread->path);
    RS_RELEASE(thread->pending);
    RS_RELEASE(thread->history.samples);
    rs_batch_free(&thread->running);
    rs_batch_free(&thread->waiting);
    (void)RS_APPEND(spare_threads, thread);
}

void
rs_sampled_threads_drop_ended(rs_sampler_t *sampler)
{
    size_t kept = 0;

    RS_EACH_SAMPLED_THREAD (sampler, thread) {
        if (!thread->has_ended || rs_ring_peek(&thread->ring)) {
            sampler->threads.items[kept++] = thread;
            continue;
        }
        rs_consumer_flush_ended(thread);
        const uint64_t *registered = rs_map_find(&sampler->recording->threads.by_handle, thread->handle, 0);
        if (thread->handle && registered) ((rs_thread_t *)(uintptr_t)*registered)->ended = true;
        if (thread->handle) rs_map_delete(&sampler->by_handle, thread->handle, 0);
        retire(thread);
    }
    sampler->threads.count = kept;
}

void
rs_sampled_threads_clear(rs_sampler_t *sampler)
{
    RS_EACH_SAMPLED_THREAD (sampler, thread) retire(thread);
    RS_RELEASE(sampler->threads);
    rs_map_free(&sampler->by_handle);
    sampler->fibers = NULL;
}

/* Without the VM's own structures, only Ruby can tell that a thread was killed. */
void
rs_sampled_threads_end_killed(rs_sampler_t *sampler)
{
    RS_EACH_SAMPLED_THREAD (sampler, thread) {
        uint64_t *found = thread->vm || !thread->handle
                              ? NULL
                              : rs_map_find(&sampler->recording->threads.by_handle, thread->handle, 0);

        if (found && rs_threads_has_ended((const rs_thread_t *)(uintptr_t)*found)) rs_sampled_thread_end(thread);
    }
}
