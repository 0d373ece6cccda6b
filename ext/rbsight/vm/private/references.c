/* The part of vm/references.h that reads the VM's own structures. */
#include "vm/backend.h"
#include "vm/private/headers.h"

/* Unlike rb_hash_foreach(), it never calls a key's `eql?`. */
int rb_hash_stlike_foreach(VALUE hash, st_foreach_callback_func *visit, st_data_t data);

typedef struct {
    const rs_reference_visitor_t *visitor;
    rs_reference_kind_t kind; /* if the keys are the names of variables */
    VALUE thread;
} table_visit_t;

static int
visit_entry(st_data_t key, st_data_t value, st_data_t data)
{
    const table_visit_t *table = (const table_visit_t *)data;
    const rs_reference_visitor_t *visitor = table->visitor;

    if (!table->kind) {
        visitor->visit(value, RS_REFERENCE_VALUE, 0, visitor->data);
        visitor->visit(key, RS_REFERENCE_KEY, 0, visitor->data);
    } else if (SYMBOL_P(key)) {
        /* The ID of a dynamic symbol would keep it alive. */
        VALUE symbol = key;
        ID name = rb_check_id(&symbol);

        if (name) visitor->visit(value, table->kind, name, visitor->data);
    }
    return ST_CONTINUE;
}

static void
each_entry(VALUE hash, rs_reference_kind_t kind, const rs_reference_visitor_t *visitor)
{
    if (RB_TYPE_P(hash, T_HASH))
        rb_hash_stlike_foreach(hash, visit_entry, (st_data_t) & (table_visit_t){visitor, kind, 0});
}

static void
each_local(const rb_iseq_t *iseq, const VALUE *ep, const rs_reference_visitor_t *visitor)
{
    unsigned count = iseq->body->local_table_size;
    const VALUE *values = ep - (VM_ENV_DATA_SIZE - 1) - count;

    for (unsigned i = 0; i < count; i++) {
        ID name = iseq->body->local_table[i];

        if (rb_is_local_id(name) && RTEST(rb_id2str(name)))
            visitor->visit(values[i], RS_REFERENCE_VARIABLE, name, visitor->data);
    }
}

/* A binding's first environment belongs to other code than it names, and has no variables. */
static void
each_captured_variable(const rb_env_t *env, const rs_reference_visitor_t *visitor)
{
    if (env->iseq && env->iseq->body && env->ep &&
        env->ep - env->env == (ptrdiff_t)env->iseq->body->local_table_size + VM_ENV_DATA_SIZE - 1)
        each_local(env->iseq, env->ep, visitor);
}

/* Those that a block has captured are on the heap, and are named there. */
static void
each_variable_on_stack(const rb_execution_context_t *ec, const rs_reference_visitor_t *visitor)
{
    if (!ec->vm_stack || !ec->cfp) return;
    for (const rb_control_frame_t *cfp = RUBY_VM_END_CONTROL_FRAME(ec) - 1; cfp > ec->cfp; cfp--) {
        const VALUE *lowest = cfp->ep - (VM_ENV_DATA_SIZE - 1);

        if (!cfp->pc || !VM_FRAME_RUBYFRAME_P(cfp) || !rs_vm_is_imemo((VALUE)cfp->iseq, imemo_iseq)) continue;
        if (VM_FRAME_TYPE(cfp) == VM_FRAME_MAGIC_DUMMY || VM_ENV_ESCAPED_P(cfp->ep)) continue;
        if (lowest - cfp->iseq->body->local_table_size >= ec->vm_stack && cfp->ep < ec->cfp->sp)
            each_local(cfp->iseq, cfp->ep, visitor);
    }
}

static VALUE
each_fiber_local(VALUE data)
{
    const table_visit_t *table = (const table_visit_t *)data;
    ID keys = rb_intern("keys");
    VALUE symbols =
        rb_method_basic_definition_p(CLASS_OF(table->thread), keys) ? rb_funcall(table->thread, keys, 0) : Qnil;

    for (long i = 0; !NIL_P(symbols) && i < RARRAY_LEN(symbols); i++) {
        ID name = SYM2ID(RARRAY_AREF(symbols, i));

        table->visitor->visit(rb_thread_local_aref(table->thread, name), table->kind, name, table->visitor->data);
    }
    return Qnil;
}

static void
each_of_thread(VALUE thread, const rs_reference_visitor_t *visitor)
{
    /* Another Ractor may have been stopped while it makes one. */
    const rb_execution_context_t *ec = rs_vm_thread_struct(thread) ? rs_vm_thread_struct(thread)->ec : NULL;

    if (!ec) return;
    if (ec->local_storage)
        rs_vm_call_unseen(each_fiber_local, (VALUE) & (table_visit_t){visitor, RS_REFERENCE_FIBER_LOCAL, thread});
    each_entry(rb_attr_get(thread, rb_intern("locals")), RS_REFERENCE_THREAD_VARIABLE, visitor);
#if RS_RUBY_SERIES >= 302
    each_entry(ec->storage, RS_REFERENCE_FIBER_STORAGE, visitor);
#endif
    each_variable_on_stack(ec, visitor);
}

static const struct rb_captured_block *
captured_by(VALUE object)
{
    if (BUILTIN_TYPE(object) != T_DATA || !RTEST(rb_obj_is_proc(object))) return NULL;

    const rb_proc_t *proc = rb_check_typeddata(object, RTYPEDDATA_TYPE(object));
    return proc && proc->block.type == block_type_iseq ? &proc->block.as.captured : NULL;
}

void
rs_private_each_private_reference(VALUE object, const rs_reference_visitor_t *visitor)
{
    const struct rb_captured_block *block = captured_by(object);

    if (BUILTIN_TYPE(object) == T_IMEMO) {
        if (rs_vm_is_imemo(object, imemo_env)) each_captured_variable((const rb_env_t *)object, visitor);
    } else if (!RBASIC(object)->klass) {
        return;
    } else if (BUILTIN_TYPE(object) == T_HASH) {
        each_entry(object, RS_REFERENCE_UNNAMED, visitor);
    } else if (block) {
        visitor->visit(block->self, RS_REFERENCE_SELF, 0, visitor->data);
    } else if (RTYPEDDATA_P(object) && RTYPEDDATA_TYPE(object) == RTYPEDDATA_TYPE(rb_thread_current())) {
        each_of_thread(object, visitor);
    }
}

VALUE
rs_private_block_of(VALUE object)
{
    const struct rb_captured_block *block = captured_by(object);

    return block ? (VALUE)block->code.iseq : 0;
}

bool
rs_private_is_inline_cache(VALUE object)
{
    return rs_vm_is_imemo(object, imemo_constcache) || rs_vm_is_imemo(object, imemo_callcache);
}
