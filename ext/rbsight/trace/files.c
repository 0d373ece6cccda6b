/* Puts the top level of each file that is loaded into the tree. It has no call or return event: it begins as the file
 * has been compiled, and ends as the C method that loads it returns. */
#include "trace/state.h"

/* Also for the real frames of a stack that is being rebuilt. */
bool
rs_trace_push_file(rs_trace_t *trace, rs_frame_address_t depth, const rs_code_t *code)
{
    rs_names_t *names = &trace->recording->names;
    const rs_function_t *loader =
        rs_names_function_of(names, trace->recording->tree.nodes.items[trace->top->node].frame);

    if (!trace->follows_files || code->kind != RS_CODE_BODY || !loader || loader->key.kind != RS_FUNCTION_C)
        return false;
    if (rs_vm_callee_of(trace->top->depth) != depth) return false;

    const char *name = rs_names_text(names, loader->key.name);
    if (strncmp(name, "Kernel", strlen("Kernel")) != 0 || !(strstr(name, "require") || strstr(name, "load")))
        return false;
    return rs_trace_push(trace, depth, RS_KEY_FILE, rs_names_code_frame(names, rs_names_function(names, code), 0));
}

void
rs_trace_on_compiled(VALUE data, rb_trace_arg_t *event)
{
    rs_trace_t *trace = rs_hook_state(data);
    rs_vm_frame_t top = {.iseq = rs_vm_event_data(event)};
    rs_code_t code;

    if (trace->fiber != rs_vm_current_fiber() || !RB_TYPE_P(top.iseq, T_IMEMO) || !rs_vm_describe(&top, &code)) return;

    uint64_t now = trace->now();
    if (!rs_trace_push_file(trace, rs_vm_callee_of(rs_vm_innermost(trace->fiber)), &code)) return;
    /* Since the last event, the file has been read and compiled. */
    if (now > trace->last) rs_trace_charge(trace, now);
    rs_trace_exclude_bookkeeping(trace);
}
