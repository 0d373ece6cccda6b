/* Where one release of CRuby keeps things. rakelib/support/layout_probe.c gives each value its meaning in CRuby's own
 * terms. Most are offsets, named for the structure and its member; those that a release lacks are 0. */
#ifndef RS_REMOTE_LAYOUT_H
#define RS_REMOTE_LAYOUT_H

#include "util/base.h"

/* No `..._size` of a structure is larger. */
#define RS_LARGEST_STRUCT 1024

typedef struct {
    uint32_t length, pointer, embedded, embedded_length_mask;
} rs_sequence_layout_t;

typedef struct {
    uint32_t version[3];

    uint32_t nil, type_mask, type_class, type_module, type_included, type_string, type_array, type_data;
    uint32_t imemo_mask, imemo_iseq, imemo_method, imemo_svar, object_class;
    rs_sequence_layout_t string, array;
    uint32_t string_on_heap, array_is_embedded, data_pointer, data_flags, data_is_embedded, last_operator_id, id_shift;

    uint32_t class_is_singleton, class_super, class_path, class_attached, class_extension, class_variables;
    uint32_t vm_shapes, shape_shift, shape_size, shape_name, shape_next_index, shape_parent;
    uint32_t table_entries, table_bound, table_entry_size, table_entry_key, table_entry_value;

    uint32_t vm_self, vm_ractors, vm_main_ractor, vm_main_thread, vm_lock_owner;
    uint32_t ractor_size, ractor_id, ractor_node, ractor_threads, ractor_main_thread, ractor_gvl_holder;
    uint32_t ractor_gvl_queue;
    uint32_t thread_size, thread_node, thread_self, thread_ractor, thread_vm, thread_context, thread_main_object;
    uint32_t thread_status, thread_blocking_region, thread_group, thread_awaited_mutex, thread_joiners;
    uint32_t thread_root_fiber, thread_name, thread_gvl_node, thread_native, native_id;
    uint32_t status_runnable, status_forever, status_killed, joiner_next, joiner_thread;
    uint32_t context_size, context_stack, context_stack_words, context_frame, context_thread, context_lock_identity;

    uint32_t frame_size, frame_pc, frame_sp, frame_iseq, frame_self, frame_ep, frame_block;
    uint32_t magic_mask, magic_c_method, magic_c_block, magic_dummy, env_is_local, svar_method;

    uint32_t method_size, method_definition, method_called_id, method_owner, proc_iseq;
    uint32_t definition_iseq, definition_proc, definition_id, definition_type_mask;
    uint32_t defined_in_ruby, defined_in_c, defined_by_block;
    uint32_t iseq_body, body_size, body_type, body_word_count, body_words, body_path, body_label, body_first_line;
    uint32_t first_line_is_fixnum, body_last_line, body_lines, body_line_count, body_line_index, body_method_iseq;
    uint32_t body_calls, body_call_count;
    uint32_t iseq_type_method, iseq_type_block, iseq_type_eval, iseq_type_rescue, iseq_type_ensure, iseq_type_plain;
    uint32_t line_size, line_number, index_blocks, index_block_size, index_block_rank, index_block_ranks;
    uint32_t index_block_bits, call_size, call_info, call_info_id;
} rs_layout_t;

/* The layouts of a version's series: first the newest that is not newer than it, then the others. NULL at the end. */
const rs_layout_t *rs_layout_for(const uint32_t version[3], size_t attempt);

#endif
