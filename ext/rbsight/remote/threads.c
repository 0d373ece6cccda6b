#include "remote/threads.h"

#include "remote/objects.h"

enum { MOST_THREADS = 1 << 16, STATUS_BITS = 3 };

/* The VM's lists are rings of these. As each is checked against the one before, a walk cannot go round in a circle. */
enum { NEXT = 0, PREVIOUS = 8 };

static uint32_t
index_of(const rs_remote_threads_t *threads, uint64_t address)
{
    const uint64_t *index = address ? rs_map_find(&threads->by_address, address, 0) : NULL;

    return index ? (uint32_t)*index : RS_NONE;
}

static bool
add_thread(const rs_layout_t *layout, rs_remote_threads_t *threads, uint64_t address, const rs_struct_t *copy,
           const rs_struct_t *ractor)
{
    uint32_t status = copy->bytes[layout->thread_status] & STATUS_BITS;
    rs_remote_thread_t thread = {
        .address = address,
        .self = rs_word_in(copy, layout->thread_self),
        .context = rs_word_in(copy, layout->thread_context),
        .name = rs_word_in(copy, layout->thread_name),
        .native = layout->thread_native ? rs_word_in(copy, layout->thread_native) : address,
        .awaited_mutex = rs_word_in(copy, layout->thread_awaited_mutex),
        .joiners = rs_word_in(copy, layout->thread_joiners),
        .root_fiber = rs_word_in(copy, layout->thread_root_fiber),
        .next_for_gvl = rs_word_in(copy, layout->thread_gvl_node + NEXT),
        .ractor = rs_int_in(ractor, layout->ractor_id),
        .holds_gvl = rs_word_in(ractor, layout->ractor_gvl_holder) == address,
        .is_in_blocking_region = rs_word_in(copy, layout->thread_blocking_region) != 0,
        .waits_for_ever = status == layout->status_forever,
    };

    thread.waits_for_gvl = status == layout->status_runnable && !thread.holds_gvl;
    if (status == layout->status_killed) return true;
    if (!address || threads->all.count == MOST_THREADS || !RS_APPEND(threads->all, thread)) return false;

    uint64_t *index = rs_map_slot(&threads->by_address, address, 0);
    if (index) *index = threads->all.count - 1;
    return index != NULL;
}

static void
mark_gvl_waiters(const rs_layout_t *layout, rs_remote_threads_t *threads, uint64_t node)
{
    for (uint32_t index; node && (index = index_of(threads, node - layout->thread_gvl_node)) != RS_NONE;) {
        rs_remote_thread_t *thread = &threads->all.items[index];

        thread->waits_for_gvl = !thread->holds_gvl;
        node = thread->next_for_gvl;
        thread->next_for_gvl = 0;
    }
}

static bool
add_threads(const rs_remote_vm_t *vm, rs_remote_threads_t *threads, uint64_t address, const rs_struct_t *ractor,
            size_t *steps)
{
    const rs_layout_t *layout = vm->layout;
    uint64_t head = address + layout->ractor_threads, previous = head;
    rs_struct_t copy;

    for (uint64_t node = rs_word_in(ractor, layout->ractor_threads + NEXT); node != head;) {
        uint64_t thread = node - layout->thread_node;

        if (++*steps > MOST_THREADS || !rs_remote_struct(vm, thread, layout->thread_size, &copy) ||
            rs_word_in(&copy, layout->thread_node + PREVIOUS) != previous ||
            rs_word_in(&copy, layout->thread_ractor) != address ||
            !add_thread(layout, threads, thread, &copy, ractor)) {
            return false;
        }
        previous = node;
        node = rs_word_in(&copy, layout->thread_node + NEXT);
    }
    mark_gvl_waiters(layout, threads, rs_word_in(ractor, layout->ractor_gvl_queue + NEXT));
    return true;
}

bool
rs_remote_list_threads(const rs_remote_vm_t *vm, rs_remote_threads_t *threads)
{
    const rs_layout_t *layout = vm->layout;
    uint64_t head = vm->address + layout->vm_ractors, previous = head;
    rs_remote_gc_t gc = rs_remote_gc(vm);
    rs_struct_t fields, ractor;
    size_t steps = 0;

    threads->all.count = 0;
    rs_map_clear(&threads->by_address);
    if (!rs_remote_struct(vm, vm->address, layout->vm_lock_owner + 8, &fields)) return false;

    /* The VM's lock is not taken until there is a second Ractor. */
    uint64_t collector = rs_word_in(&fields, layout->vm_lock_owner);
    if (!collector) collector = rs_word_in(&fields, layout->vm_main_ractor);
    for (uint64_t node = rs_word_in(&fields, layout->vm_ractors + NEXT); node != head;) {
        uint64_t address = node - layout->ractor_node;
        size_t first = threads->all.count;

        if (++steps > MOST_THREADS || !rs_remote_struct(vm, address, layout->ractor_size, &ractor) ||
            rs_word_in(&ractor, layout->ractor_node + PREVIOUS) != previous ||
            !add_threads(vm, threads, address, &ractor, &steps)) {
            return false;
        }
        for (size_t i = first; i < threads->all.count; i++) {
            rs_remote_thread_t *thread = &threads->all.items[i];

            thread->is_main = thread->address == rs_word_in(&fields, layout->vm_main_thread);
            if (address == collector && thread->holds_gvl) thread->gc = gc;
        }
        previous = node;
        node = rs_word_in(&ractor, layout->ractor_node + NEXT);
    }
    return true;
}

uint32_t
rs_remote_native_id(const rs_remote_vm_t *vm, const rs_remote_thread_t *thread)
{
    return thread->native ? rs_remote_int(vm, thread->native + vm->layout->native_id) : 0;
}

/* A mutex's first word stands for the fiber that holds it. Of the fibers that are suspended, only roots are known. */
uint32_t
rs_remote_mutex_holder(const rs_remote_vm_t *vm, const rs_remote_threads_t *threads, uint64_t mutex)
{
    uint64_t fiber = rs_remote_word(vm, rs_remote_data(vm, mutex));

    for (uint32_t i = 0; fiber && i < threads->all.count; i++) {
        const rs_remote_thread_t *thread = &threads->all.items[i];

        if (thread->root_fiber == fiber) return i;
        if (rs_remote_word(vm, thread->context + vm->layout->context_lock_identity) == fiber) return i;
    }
    return RS_NONE;
}

void
rs_remote_find_joins(const rs_remote_vm_t *vm, const rs_remote_threads_t *threads, uint32_t *joined)
{
    size_t steps = 0;

    for (size_t i = 0; i < threads->all.count; i++) joined[i] = RS_NONE;
    for (uint32_t i = 0; i < threads->all.count; i++) {
        uint64_t entry = threads->all.items[i].joiners;

        for (; entry && steps < MOST_THREADS; entry = rs_remote_word(vm, entry + vm->layout->joiner_next), steps++) {
            uint32_t joiner = index_of(threads, rs_remote_word(vm, entry + vm->layout->joiner_thread));

            if (joiner == RS_NONE) break;
            joined[joiner] = i;
        }
    }
}

void
rs_remote_threads_free(rs_remote_threads_t *threads)
{
    RS_RELEASE(threads->all);
    rs_map_free(&threads->by_address);
}
