#include "remote/dump.h"

#include "remote/states.h"
#include "remote/writing.h"

/* Saved memory is the same at every attempt. */
static int
attempts_for(const rs_remote_vm_t *vm)
{
    return vm->memory->pid ? 200 : 1;
}

static void
put_stack(rs_buffer_t *doc, const rs_remote_stack_t *stack)
{
    int32_t line;

    rs_doc_open(doc, "stack", RS_DOC_LIST);
    for (size_t i = 0; i < stack->count; i++) {
        if (!rs_remote_shown_frame(stack, i, &line)) continue;
        rs_doc_integer(doc, stack->items[i].function);
        rs_doc_integer(doc, line);
    }
    rs_doc_tag(doc, RS_DOC_END);
}

static void
put_state(rs_buffer_t *doc, const rs_remote_vm_t *vm, const rs_remote_thread_t *thread)
{
    rs_task_t task = {0};

    rs_task_open(&task, vm->memory->pid, rs_remote_task_id(vm, thread));
    if (task.id) rs_doc_put_integer(doc, "native_id", task.id);
    rs_doc_put_text(doc, "state", RS_REMOTE_STATE_NAMES[rs_remote_state(thread, &task)]);
    rs_task_close(&task);
    rs_doc_put_integer(doc, "address", (int64_t)thread->address);
    rs_doc_put_integer(doc, "ractor", thread->ractor);
    rs_doc_put_flag(doc, "holds_gvl", thread->holds_gvl);
    rs_doc_put_flag(doc, "in_blocking_region", thread->is_in_blocking_region);
    rs_doc_put_flag(doc, "for_ever", thread->waits_for_ever);
    rs_doc_put_flag(doc, "locking", thread->awaited_mutex != 0);
}

static void
put_thread(rs_buffer_t *doc, rs_remote_walker_t *walker, const rs_remote_threads_t *threads, size_t index,
           uint32_t joined)
{
    const rs_remote_vm_t *vm = walker->codes.vm;
    const rs_remote_thread_t *thread = &threads->all.items[index];
    uint32_t holder = thread->awaited_mutex ? rs_remote_mutex_holder(vm, threads, thread->awaited_mutex) : RS_NONE;
    rs_remote_stack_t stack = {0};
    rs_buffer_t name = {0};

    rs_doc_tag(doc, RS_DOC_MAP);
    put_state(doc, vm, thread);
    if (rs_remote_read_stack(walker, thread->address, thread->context, attempts_for(vm), &stack))
        put_stack(doc, &stack);
    rs_remote_add_thread_name(&walker->codes, thread, &stack, &name);
    rs_remote_put_text(doc, "name", name.bytes, name.size);
    if (holder != RS_NONE) rs_doc_put_integer(doc, "holder", holder);
    if (joined != RS_NONE) rs_doc_put_integer(doc, "joins", joined);
    rs_doc_tag(doc, RS_DOC_END);
    rs_buffer_free(&name);
    RS_RELEASE(stack);
}

bool
rs_remote_dump(const rs_remote_vm_t *vm, rs_buffer_t *doc)
{
    rs_remote_walker_t walker = {.codes.vm = vm};
    rs_remote_threads_t threads = {0};
    bool listed = false;

    for (int i = 0; i < attempts_for(vm) && !listed; i++) listed = rs_remote_list_threads(vm, &threads);

    uint32_t *joined = listed ? calloc(threads.all.count + 1, sizeof(*joined)) : NULL;
    if (joined) {
        rs_remote_find_joins(vm, &threads, joined);
        rs_doc_tag(doc, RS_DOC_MAP);
        rs_doc_open(doc, "threads", RS_DOC_LIST);
        for (size_t i = 0; i < threads.all.count; i++) put_thread(doc, &walker, &threads, i, joined[i]);
        rs_doc_tag(doc, RS_DOC_END);
        rs_remote_put_functions(doc, &walker.codes);
        rs_doc_tag(doc, RS_DOC_END);
    }
    doc->failed |= listed && !joined;
    free(joined);
    rs_remote_threads_free(&threads);
    rs_remote_walker_free(&walker);
    return listed;
}
