/* What ruby-prof's results have beyond a trace: a root for each fiber, and the line of each path's first call. */
#include "recording/serialize.h"
#include "trace/state.h"

int32_t
rs_trace_number_fiber(rs_trace_t *trace, uint64_t fiber_id, VALUE thread)
{
    const uint64_t *known = rs_map_find(&trace->fiber_numbers, fiber_id, 0);

    if (known) return (int32_t)*known;
    if (trace->recording->tree.nodes.count >= trace->recording->options.max_nodes) return 0;

    rs_fiber_ids_t ids = {NUM2ULL(rb_obj_id(thread)), fiber_id};
    uint64_t *number = RS_APPEND(trace->fibers, ids) ? rs_map_slot(&trace->fiber_numbers, fiber_id, 0) : NULL;
    return number ? (int32_t)(*number = trace->fibers.count) : 0;
}

void
rs_trace_note_calling_line(rs_trace_t *trace)
{
    rs_frame_address_t (*caller_of)(rs_frame_address_t) = RS_IF_PRIVATE_VM(rs_vm_caller_of);
    const rs_shadow_frame_t *call = trace->top;
    rs_vm_frame_t caller;
    rs_code_t code;

    if (!caller_of || !trace->reads_frames || call->depth >= rs_vm_outermost(trace->fiber)) return;
    if (!rs_vm_read_frame(caller_of(call->depth), &caller) || !caller.iseq || !rs_vm_describe(&caller, &code)) return;
    rs_vm_place_frame(&caller);

    uint32_t function = rs_names_function(&trace->recording->names, &code);
    uint64_t *place = rs_map_slot(&trace->calling_lines, call->node, 0);
    if (place) *place = (uint64_t)function << 32 | (uint32_t)rs_vm_line_of(&caller);
}

void
rs_trace_note_open_calls(rs_trace_t *trace)
{
    trace->open_calls.count = 0;
    RS_MAP_EACH_POINTER (&trace->shadows, rs_shadow_t, shadow) {
        const rs_shadow_frame_t *top =
            shadow == trace->thread->shadow ? trace->top : &shadow->frames.items[shadow->frames.count - 1];

        (void)RS_APPEND(trace->open_calls, top->node);
    }
}

static void
write_row(rs_buffer_t *doc, int64_t stack, int64_t first, int64_t second)
{
    if (stack < 0) return;
    rs_doc_tag(doc, RS_DOC_LIST);
    rs_doc_integer(doc, stack);
    rs_doc_integer(doc, first);
    rs_doc_integer(doc, second);
    rs_doc_tag(doc, RS_DOC_END);
}

/* A fiber has more than one root if the labels that it inherited have changed. */
static void
write_fibers(const rs_trace_t *trace, const rs_export_t *export, rs_buffer_t *doc)
{
    const rs_recording_t *recording = trace->recording;

    rs_doc_open(doc, "fibers", RS_DOC_LIST);
    for (uint32_t node = 1; node < recording->tree.nodes.count; node++) {
        rs_frame_t frame = rs_names_frame_at(&recording->names, recording->tree.nodes.items[node].frame);
        if (frame.kind != RS_FRAME_CODE || frame.line <= 0) continue;

        const rs_fiber_ids_t *ids = &trace->fibers.items[frame.line - 1];
        write_row(doc, rs_export_nearest_stack(export, node), (int64_t)ids->thread, (int64_t)ids->fiber);
    }
    rs_doc_tag(doc, RS_DOC_END);
}

void
rs_trace_write_for_ruby_prof(void *state, rs_export_t *export, rs_buffer_t *doc)
{
    const rs_trace_t *trace = state;

    if (!trace->for_ruby_prof) return;
    write_fibers(trace, export, doc);
    rs_doc_open(doc, "calling_lines", RS_DOC_LIST);
    RS_MAP_EACH (&trace->calling_lines, entry) {
        uint32_t node = (uint32_t)entry->first, parent = trace->recording->tree.nodes.items[node].parent;
        int64_t stack = rs_export_nearest_stack(export, node);

        if (stack != rs_export_nearest_stack(export, parent))
            write_row(doc, stack, rs_export_function(export, entry->value >> 32), (int32_t)entry->value);
    }
    rs_doc_tag(doc, RS_DOC_END);
    rs_doc_open(doc, "open_stacks", RS_DOC_LIST);
    for (size_t i = 0; i < trace->open_calls.count; i++)
        rs_doc_integer(doc, rs_export_nearest_stack(export, trace->open_calls.items[i]));
    rs_doc_tag(doc, RS_DOC_END);
}

void
rs_trace_forget_for_ruby_prof(rs_trace_t *trace)
{
    rs_map_free(&trace->fiber_numbers);
    rs_map_free(&trace->calling_lines);
    RS_RELEASE(trace->fibers);
    RS_RELEASE(trace->open_calls);
}
