/* Compiled to assembly against one Ruby's headers, this lists the values of ext/rbsight/remote/layout.h. */
#include <ruby.h>
#include <ruby/version.h>

#include "vm_core.h"

#include "internal/class.h"
#include "iseq.h"
#include "ractor_core.h"

#define SERIES (RUBY_API_VERSION_MAJOR * 100 + RUBY_API_VERSION_MINOR)
#define VALUE_OF(name, value) __asm__ volatile("\n.ascii \"layout " #name " %c0\"" : : "n"((long)(value)))
#define OFFSET(name, type, member) VALUE_OF(name, offsetof(type, member))

typedef struct rb_iseq_constant_body body_t;

/* What CRuby declares only in st.c, iseq.c and vm_callinfo.h, which the header gem lacks. */
struct st_table_entry {
    st_index_t hash;
    st_data_t key, record;
};

struct succ_index_table {
    uint64_t imm_part[6];
    struct succ_dict_block {
        unsigned int rank;
        uint64_t small_block_ranks, bits[8];
    } succ_part[1];
};

struct call_info {
    VALUE flags, kwarg, mid;
};

struct call_data {
    const void *ci, *cc;
};

static void
objects(void)
{
    VALUE_OF(nil, Qnil);
    VALUE_OF(type_mask, RUBY_T_MASK);
    VALUE_OF(type_class, RUBY_T_CLASS);
    VALUE_OF(type_module, RUBY_T_MODULE);
    VALUE_OF(type_included, RUBY_T_ICLASS);
    VALUE_OF(type_string, RUBY_T_STRING);
    VALUE_OF(type_array, RUBY_T_ARRAY);
    VALUE_OF(type_data, RUBY_T_DATA);
    VALUE_OF(imemo_mask, IMEMO_MASK << FL_USHIFT | RUBY_T_MASK);
    VALUE_OF(imemo_iseq, imemo_iseq << FL_USHIFT | RUBY_T_IMEMO);
    VALUE_OF(imemo_method, imemo_ment << FL_USHIFT | RUBY_T_IMEMO);
    VALUE_OF(imemo_svar, imemo_svar << FL_USHIFT | RUBY_T_IMEMO);
    OFFSET(object_class, struct RBasic, klass);

    VALUE_OF(string_on_heap, RSTRING_NOEMBED);
    OFFSET(string.pointer, struct RString, as.heap.ptr);
    OFFSET(string.embedded, struct RString, as.embed.ary);
#if SERIES >= 303
    OFFSET(string.length, struct RString, len);
#else
    OFFSET(string.length, struct RString, as.heap.len);
#endif
#if SERIES == 301
    VALUE_OF(string.embedded_length_mask, RSTRING_EMBED_LEN_MASK);
#endif
    VALUE_OF(array_is_embedded, RARRAY_EMBED_FLAG);
    OFFSET(array.pointer, struct RArray, as.heap.ptr);
    OFFSET(array.embedded, struct RArray, as.ary);
    OFFSET(array.length, struct RArray, as.heap.len);
    VALUE_OF(array.embedded_length_mask, RARRAY_EMBED_LEN_MASK);

    OFFSET(data_pointer, struct RTypedData, data);
#if SERIES >= 400
    OFFSET(data_flags, struct RTypedData, type);
#else
    OFFSET(data_flags, struct RTypedData, typed_flag);
#endif
#if SERIES >= 303
    VALUE_OF(data_is_embedded, TYPED_DATA_EMBEDDED);
#endif
    VALUE_OF(last_operator_id, tLAST_OP_ID);
    VALUE_OF(id_shift, ID_SCOPE_SHIFT);
}

static void
classes(void)
{
    VALUE_OF(class_is_singleton, FL_SINGLETON);
#if SERIES >= 400
    OFFSET(class_super, struct RClass_and_rb_classext_t, classext.super);
#else
    OFFSET(class_super, struct RClass, super);
#endif
#if SERIES >= 303
    VALUE_OF(class_path, sizeof(struct RClass) + offsetof(rb_classext_t, classpath));
    VALUE_OF(class_attached, sizeof(struct RClass) + offsetof(rb_classext_t, as.singleton_class.attached_object));
#elif SERIES == 302
    VALUE_OF(class_variables, sizeof(struct RClass) + offsetof(rb_classext_t, iv_ptr));
    VALUE_OF(shape_shift, SHAPE_FLAG_SHIFT);
    VALUE_OF(shape_size, sizeof(rb_shape_t));
    OFFSET(vm_shapes, rb_vm_t, shape_list);
    OFFSET(shape_name, rb_shape_t, edge_name);
    OFFSET(shape_next_index, rb_shape_t, next_iv_index);
    OFFSET(shape_parent, rb_shape_t, parent_id);
#else
    OFFSET(class_extension, struct RClass, ptr);
    OFFSET(class_variables, rb_classext_t, iv_tbl);
    OFFSET(table_entries, st_table, entries);
    OFFSET(table_bound, st_table, entries_bound);
    VALUE_OF(table_entry_size, sizeof(struct st_table_entry));
    OFFSET(table_entry_key, struct st_table_entry, key);
    OFFSET(table_entry_value, struct st_table_entry, record);
#endif
}

static void
threads(void)
{
    OFFSET(vm_self, rb_vm_t, self);
    OFFSET(vm_ractors, rb_vm_t, ractor.set);
    OFFSET(vm_main_ractor, rb_vm_t, ractor.main_ractor);
    OFFSET(vm_main_thread, rb_vm_t, ractor.main_thread);
    OFFSET(vm_lock_owner, rb_vm_t, ractor.sync.lock_owner);

    VALUE_OF(ractor_size, offsetof(rb_ractor_t, local_storage));
    OFFSET(ractor_id, rb_ractor_t, pub.id);
    OFFSET(ractor_node, rb_ractor_t, vmlr_node);
    OFFSET(ractor_threads, rb_ractor_t, threads.set);
    OFFSET(ractor_main_thread, rb_ractor_t, threads.main);
#if SERIES >= 302
    OFFSET(ractor_gvl_holder, rb_ractor_t, threads.sched.running);
    OFFSET(ractor_gvl_queue, rb_ractor_t, threads.sched.readyq);
    OFFSET(thread_gvl_node, rb_thread_t, sched.node.readyq);
    OFFSET(thread_native, rb_thread_t, nt);
    OFFSET(native_id, struct rb_native_thread, tid);
#else
    OFFSET(ractor_gvl_holder, rb_ractor_t, threads.gvl.owner);
    OFFSET(ractor_gvl_queue, rb_ractor_t, threads.gvl.waitq);
    OFFSET(thread_gvl_node, rb_thread_t, native_thread_data.node.gvl);
    OFFSET(native_id, rb_thread_t, tid);
#endif

    VALUE_OF(thread_size, offsetof(rb_thread_t, name) + sizeof(VALUE));
    OFFSET(thread_node, rb_thread_t, lt_node);
    OFFSET(thread_self, rb_thread_t, self);
    OFFSET(thread_ractor, rb_thread_t, ractor);
    OFFSET(thread_vm, rb_thread_t, vm);
    OFFSET(thread_context, rb_thread_t, ec);
    OFFSET(thread_main_object, rb_thread_t, top_self);
    /* A bit field has no offset. This one starts the byte of flags before `priority`. */
    VALUE_OF(thread_status, offsetof(rb_thread_t, priority) - 1);
    OFFSET(thread_blocking_region, rb_thread_t, blocking_region_buffer);
    OFFSET(thread_group, rb_thread_t, thgroup);
    OFFSET(thread_awaited_mutex, rb_thread_t, locking_mutex);
    OFFSET(thread_joiners, rb_thread_t, join_list);
    OFFSET(thread_root_fiber, rb_thread_t, root_fiber);
    OFFSET(thread_name, rb_thread_t, name);
    VALUE_OF(status_runnable, THREAD_RUNNABLE);
    VALUE_OF(status_forever, THREAD_STOPPED_FOREVER);
    VALUE_OF(status_killed, THREAD_KILLED);
    OFFSET(joiner_next, struct rb_waiting_list, next);
    OFFSET(joiner_thread, struct rb_waiting_list, thread);

    VALUE_OF(context_size, offsetof(rb_execution_context_t, local_storage));
    OFFSET(context_stack, rb_execution_context_t, vm_stack);
    OFFSET(context_stack_words, rb_execution_context_t, vm_stack_size);
    OFFSET(context_frame, rb_execution_context_t, cfp);
    OFFSET(context_thread, rb_execution_context_t, thread_ptr);
#if SERIES >= 400
    OFFSET(context_lock_identity, rb_execution_context_t, serial);
#else
    OFFSET(context_lock_identity, rb_execution_context_t, fiber_ptr);
#endif
}

static void
frames(void)
{
    VALUE_OF(frame_size, sizeof(rb_control_frame_t));
    OFFSET(frame_pc, rb_control_frame_t, pc);
    OFFSET(frame_sp, rb_control_frame_t, sp);
    OFFSET(frame_iseq, rb_control_frame_t, iseq);
    OFFSET(frame_self, rb_control_frame_t, self);
    OFFSET(frame_ep, rb_control_frame_t, ep);
    OFFSET(frame_block, rb_control_frame_t, block_code);
    VALUE_OF(magic_mask, VM_FRAME_MAGIC_MASK);
    VALUE_OF(magic_c_method, VM_FRAME_MAGIC_CFUNC);
    VALUE_OF(magic_c_block, VM_FRAME_MAGIC_IFUNC);
    VALUE_OF(magic_dummy, VM_FRAME_MAGIC_DUMMY);
    VALUE_OF(env_is_local, VM_ENV_FLAG_LOCAL);
    _Static_assert(VM_ENV_DATA_INDEX_ME_CREF == -2 && VM_ENV_DATA_INDEX_SPECVAL == -1 && VM_ENV_DATA_INDEX_FLAGS == 0,
                   "remote/stack.c reads these three words together");
    OFFSET(svar_method, struct vm_svar, cref_or_me);
}

static void
code(void)
{
    VALUE_OF(method_size, sizeof(rb_method_entry_t));
    OFFSET(method_definition, rb_method_entry_t, def);
    OFFSET(method_called_id, rb_method_entry_t, called_id);
    OFFSET(method_owner, rb_method_entry_t, owner);
    OFFSET(definition_iseq, rb_method_definition_t, body.iseq.iseqptr);
    OFFSET(definition_proc, rb_method_definition_t, body.bmethod.proc);
    OFFSET(definition_id, rb_method_definition_t, original_id);
    VALUE_OF(definition_type_mask, (1 << VM_METHOD_TYPE_MINIMUM_BITS) - 1);
    VALUE_OF(defined_in_ruby, VM_METHOD_TYPE_ISEQ);
    VALUE_OF(defined_in_c, VM_METHOD_TYPE_CFUNC);
    VALUE_OF(defined_by_block, VM_METHOD_TYPE_BMETHOD);
    OFFSET(proc_iseq, rb_proc_t, block.as.captured.code.iseq);

    OFFSET(iseq_body, rb_iseq_t, body);
    VALUE_OF(body_size, offsetof(body_t, stack_max));
    OFFSET(body_type, body_t, type);
    OFFSET(body_word_count, body_t, iseq_size);
    OFFSET(body_words, body_t, iseq_encoded);
    OFFSET(body_path, body_t, location.pathobj);
    OFFSET(body_label, body_t, location.label);
    OFFSET(body_first_line, body_t, location.first_lineno);
    VALUE_OF(first_line_is_fixnum, sizeof(((body_t *)0)->location.first_lineno) == sizeof(VALUE));
    OFFSET(body_last_line, body_t, location.code_location.end_pos.lineno);
    OFFSET(body_lines, body_t, insns_info.body);
    OFFSET(body_line_count, body_t, insns_info.size);
    OFFSET(body_line_index, body_t, insns_info.succ_index_table);
    OFFSET(body_method_iseq, body_t, local_iseq);
    OFFSET(body_calls, body_t, call_data);
    OFFSET(body_call_count, body_t, ci_size);
    VALUE_OF(iseq_type_method, ISEQ_TYPE_METHOD);
    VALUE_OF(iseq_type_block, ISEQ_TYPE_BLOCK);
    VALUE_OF(iseq_type_eval, ISEQ_TYPE_EVAL);
    VALUE_OF(iseq_type_rescue, ISEQ_TYPE_RESCUE);
    VALUE_OF(iseq_type_ensure, ISEQ_TYPE_ENSURE);
    VALUE_OF(iseq_type_plain, ISEQ_TYPE_PLAIN);

    VALUE_OF(line_size, sizeof(struct iseq_insn_info_entry));
    OFFSET(line_number, struct iseq_insn_info_entry, line_no);
    OFFSET(index_blocks, struct succ_index_table, succ_part);
    VALUE_OF(index_block_size, sizeof(struct succ_dict_block));
    OFFSET(index_block_rank, struct succ_dict_block, rank);
    OFFSET(index_block_ranks, struct succ_dict_block, small_block_ranks);
    OFFSET(index_block_bits, struct succ_dict_block, bits);
    VALUE_OF(call_size, sizeof(struct call_data));
    OFFSET(call_info, struct call_data, ci);
    OFFSET(call_info_id, struct call_info, mid);
}

void (*const parts[])(void) = {objects, classes, threads, frames, code};
