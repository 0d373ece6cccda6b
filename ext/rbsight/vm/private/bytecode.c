#include "vm/private/bytecode.h"

#include <dlfcn.h>

#include "vm/modules.h"
#include "vm/private/heap.h"

typedef struct rb_iseq_constant_body body_t;
typedef struct iseq_insn_info_entry info_t;

enum { PROBE_SIZE = 3, PROBE_AND_JUMP_SIZE = 5 };
enum { INVOKEBUILTIN, PUTOBJECT, POP, JUMP, INSTRUCTION_COUNT };

static const char *const INSTRUCTION_NAMES[INSTRUCTION_COUNT] = {"invokebuiltin", "putobject", "pop", "jump"};
static const VALUE IDLE_OPERAND = (VALUE)0x32627369; /* a Fixnum */

static VALUE instructions[INSTRUCTION_COUNT];

/* As struct rb_builtin_function in builtin.h, which is not among the headers. */
typedef struct {
    rs_probe_function_t function;
    int argument_count, index;
    const char *name;
    void *mjit_compiler; /* before 3.3 */
} builtin_t;

static builtin_t probe = {.name = "rbsight_probe"};

/* For each word, its entry of insns_info. That table is compressed and its reader is not exported, so this asks for
 * the lines of a copy in which each entry's line is its index. */
static unsigned *
info_indexes(const rb_iseq_t *iseq)
{
    body_t body = *iseq->body;
    rb_iseq_t copy = *iseq;
    unsigned *indexes = ALLOC_N(unsigned, body.iseq_size);
    info_t *numbered = ZALLOC_N(info_t, body.insns_info.size);

    for (unsigned i = 0; i < body.insns_info.size; i++) numbered[i].line_no = (int)i;
    body.insns_info.body = numbered;
    copy.body = &body;
    for (unsigned at = 0; at < body.iseq_size; at++) indexes[at] = rb_iseq_line_no(&copy, at);
    xfree(numbered);
    return indexes;
}

static bool
is_core(const rb_iseq_t *iseq)
{
    return rs_vm_is_core_path(rb_iseq_path(iseq));
}

static bool
is_complete(const rb_iseq_t *iseq)
{
    return iseq->body && !(iseq->flags & (ISEQ_NOT_LOADED_YET | ISEQ_USE_COMPILE_DATA)) && iseq->body->iseq_encoded &&
           iseq->body->insns_info.size && iseq->body->insns_info.succ_index_table;
}

bool
rs_bytecode_takes_probe(const rb_iseq_t *iseq)
{
    return is_complete(iseq) &&
           ((int)iseq->body->type == ISEQ_TYPE_METHOD || (int)iseq->body->type == ISEQ_TYPE_BLOCK) && !is_core(iseq);
}

static void
forget_decoded(const rb_iseq_t *iseq)
{
    xfree(iseq->body->variable.original_iseq);
    iseq->body->variable.original_iseq = NULL;
}

typedef struct {
    const char *names;
    const unsigned short *name_offsets;
    const unsigned char *lengths;
} instruction_table_t;

static instruction_table_t table;

static const char *
name_of(VALUE opcode)
{
    return table.names + table.name_offsets[opcode];
}

static bool
is_builtin(const void *operand)
{
    builtin_t builtin;
    char letter;

    return RS_PEEK(operand, builtin) && builtin.argument_count >= 0 && builtin.argument_count < 16 &&
           builtin.index >= 0 && RS_PEEK(builtin.name, letter);
}

/* An instruction that has an event may be a variant that fires it. */
static void
copy_instructions(VALUE object, void *unused)
{
    const rb_iseq_t *iseq = (const void *)object;

    if (!rs_vm_is_imemo(object, imemo_iseq) || !is_complete(iseq) || !is_core(iseq)) return;

    const VALUE *decoded = rb_iseq_original_iseq(iseq), *code = iseq->body->iseq_encoded;
    unsigned *indexes = info_indexes(iseq);
    for (unsigned at = 0; at < iseq->body->iseq_size; at += table.lengths[decoded[at]]) {
        for (int i = 0; i < INSTRUCTION_COUNT; i++) {
            if (instructions[i] || iseq->body->insns_info.body[indexes[at]].events) continue;
            if (strcmp(name_of(decoded[at]), INSTRUCTION_NAMES[i]) != 0) continue;
            if (i != INVOKEBUILTIN || is_builtin((const void *)code[at + 1])) instructions[i] = code[at];
        }
    }
    xfree(indexes);
    forget_decoded(iseq);
}

const char *
rs_bytecode_find_instructions(void)
{
    rs_heap_each_object(copy_instructions, NULL);
    for (int i = 0; i < INSTRUCTION_COUNT; i++) {
        if (!instructions[i]) return INSTRUCTION_NAMES[i];
    }
    return NULL;
}

#if RS_RUBY_SERIES > 301
static bool
holds_object(const body_t *body, unsigned at)
{
    const iseq_bits_t *bits = ISEQ_MBITS_BUFLEN(body->iseq_size) == 1 ? &body->mark_bits.single : body->mark_bits.list;

    return bits && ISEQ_MBITS_SET_P(bits, at);
}

/* The GC may run at any allocation, so the code, its size and the bits that mark its objects change together. */
static void
set_code(body_t *body, VALUE *code, int shift, const VALUE *source)
{
    unsigned size = body->iseq_size + (unsigned)shift, skipped = shift < 0 ? (unsigned)-shift : 0;
    iseq_bits_t single = 0;
    iseq_bits_t *bits = ISEQ_MBITS_BUFLEN(size) == 1 ? &single : ZALLOC_N(iseq_bits_t, ISEQ_MBITS_BUFLEN(size));
    iseq_bits_t *old_bits = ISEQ_MBITS_BUFLEN(body->iseq_size) == 1 ? NULL : body->mark_bits.list;

    for (unsigned at = skipped; at < body->iseq_size; at++) {
        if (holds_object(body, at)) ISEQ_MBITS_SET(bits, at + (unsigned)shift);
        if (source) code[at + (unsigned)shift] = source[at];
    }
    if (bits == &single) {
        body->mark_bits.single = single;
    } else {
        body->mark_bits.list = bits;
    }
    body->iseq_encoded = code;
    body->iseq_size = size;
    xfree(old_bits);
}

#define shift_constant_caches(iseq, shift) ((void)0)
#else
static void
set_code(body_t *body, VALUE *code, int shift, const VALUE *source)
{
    for (unsigned at = shift < 0 ? (unsigned)-shift : 0; source && at < body->iseq_size; at++)
        code[at + (unsigned)shift] = source[at];
    body->iseq_encoded = code;
    body->iseq_size += (unsigned)shift;
}

/* On 3.1 the cache of a constant tells YJIT where its instruction is. */
static void
shift_constant_caches(const rb_iseq_t *iseq, int shift)
{
    const VALUE *decoded = iseq->body->is_size ? rb_iseq_original_iseq(iseq) : NULL;

    for (unsigned at = 0; decoded && at < iseq->body->iseq_size; at += table.lengths[decoded[at]]) {
        if (!strcmp(name_of(decoded[at]), "opt_getinlinecache")) ((IC)decoded[at + 2])->get_insn_idx += (unsigned)shift;
    }
    forget_decoded(iseq);
}
#endif

static const char *
check_lines(const rb_iseq_t *sample)
{
    const body_t *body = sample->body;
    const VALUE *decoded = rb_iseq_original_iseq(sample);
    unsigned *indexes = info_indexes(sample);
    bool agree = !indexes[0] && indexes[body->iseq_size - 1] == body->insns_info.size - 1;

    for (unsigned at = 0; agree && at < body->iseq_size; at += table.lengths[decoded[at]]) {
        agree = indexes[at] == indexes[at + table.lengths[decoded[at]] - 1] &&
                body->insns_info.body[indexes[at]].line_no == (int)rb_iseq_line_no(sample, at);
    }
    xfree(indexes);
    if (decoded != body->variable.original_iseq) return "body.variable";
    forget_decoded(sample);
    return agree ? NULL : "body.insns_info";
}

const char *
rs_bytecode_check(const rb_iseq_t *sample)
{
    const body_t *body = sample->body;
    struct iseq_catch_table_entry clause;
    VALUE entry_points[2];
    unsigned clauses;
    info_t info;

    table = (instruction_table_t){dlsym(RTLD_DEFAULT, "rb_vm_insn_name_base"),
                                  dlsym(RTLD_DEFAULT, "rb_vm_insn_name_offset"),
                                  dlsym(RTLD_DEFAULT, "rb_vm_insn_len_info")};
    if (!table.names || !table.name_offsets || !table.lengths) return "the table of instructions";
    if (!body->param.flags.has_opt || body->param.opt_num != 1 || !RS_PEEK(body->param.opt_table, entry_points) ||
        entry_points[0] || !entry_points[1] || entry_points[1] >= body->iseq_size) {
        return "body.param";
    }
    if (!RS_PEEK(body->catch_table, clauses) || !clauses ||
        !RS_PEEK((const char *)body->catch_table + sizeof(clauses), clause) || clause.start < entry_points[1] ||
        clause.start >= clause.end || clause.cont > body->iseq_size) {
        return "body.catch_table";
    }
    if (!is_complete(sample) || body->insns_info.size > body->iseq_size || !RS_PEEK(body->insns_info.body, info))
        return "body.insns_info";
#if RS_RUBY_SERIES > 301
    unsigned objects = 0;
    for (unsigned at = 0; ISEQ_MBITS_BUFLEN(body->iseq_size) == 1 && at < body->iseq_size; at++) {
        if (holds_object(body, at) && (body->iseq_encoded[at] & RUBY_IMMEDIATE_MASK || !at)) return "body.mark_bits";
        objects += holds_object(body, at);
    }
    if (objects != 1) return "body.mark_bits";
#endif
    return check_lines(sample);
}

void
rs_bytecode_set_function(rs_probe_function_t function)
{
    probe.function = function;
}

static unsigned
size_for(const body_t *body)
{
    return body->param.flags.has_opt ? ((unsigned)body->param.opt_num + 1) * PROBE_AND_JUMP_SIZE : PROBE_SIZE;
}

bool
rs_bytecode_probe_is_on(const rb_iseq_t *iseq)
{
    const VALUE *code = iseq->body->iseq_encoded;

    return iseq->body->iseq_size > PROBE_SIZE && code[0] == instructions[INVOKEBUILTIN] && code[1] == (VALUE)&probe;
}

unsigned
rs_bytecode_probe_size(const rb_iseq_t *iseq)
{
    const VALUE *code = iseq->body->iseq_encoded;
    bool is_idle = iseq->body->iseq_size > PROBE_SIZE && code[0] == instructions[PUTOBJECT] && code[1] == IDLE_OPERAND;

    return is_idle || rs_bytecode_probe_is_on(iseq) ? size_for(iseq->body) : 0;
}

/* A jump counts from its own end. */
static void
shift_entry_points(body_t *body, const VALUE *probes, int shift)
{
    VALUE *entry_points = (VALUE *)body->param.opt_table;

    for (int i = 0; body->param.flags.has_opt && i <= body->param.opt_num; i++) {
        VALUE end = ((VALUE)i + 1) * PROBE_AND_JUMP_SIZE;

        entry_points[i] = shift > 0 ? end - PROBE_AND_JUMP_SIZE : end + probes[end - 1] + (VALUE)shift;
    }
}

static void
shift_clauses(body_t *body, int shift)
{
    for (unsigned i = 0; body->catch_table && i < body->catch_table->size; i++) {
        body->catch_table->entries[i].start += (unsigned)shift;
        body->catch_table->entries[i].end += (unsigned)shift;
        body->catch_table->entries[i].cont += (unsigned)shift;
    }
}

/* Coverage finds a branch by the position of its instruction. */
static void
shift_branches(rb_iseq_t *iseq, int shift)
{
    VALUE old = ISEQ_PC2BRANCHINDEX(iseq);

    if (!RTEST(old) || !RARRAY_LEN(old)) return;

    VALUE shifted = rb_obj_hide(rb_ary_new());
    for (long at = shift < 0 ? -shift : 0; at < RARRAY_LEN(old); at++)
        rb_ary_store(shifted, at + shift, RARRAY_AREF(old, at));
    ISEQ_PC2BRANCHINDEX_SET(iseq, shifted);
}

/* The probes have one entry, with the line of the code's first and no events. Frees `indexes`. */
static void
shift_lines(rb_iseq_t *iseq, unsigned *indexes, int shift)
{
    body_t *body = iseq->body;
    const info_t *old = body->insns_info.body;
    unsigned old_size = body->iseq_size - (unsigned)shift, skipped = shift < 0 ? (unsigned)-shift : 0, count = 0;
    info_t *infos = ALLOC_N(info_t, body->insns_info.size + 1);
    unsigned *positions = ALLOC_N(unsigned, body->insns_info.size + 1);

    if (shift > 0) {
        infos[0] = old[0];
        infos[0].events = 0;
        positions[count++] = 0;
    }
    for (unsigned at = skipped; at < old_size; at++) {
        if (at > skipped && indexes[at] == indexes[at - 1]) continue;
        infos[count] = old[indexes[at]];
        positions[count++] = at + (unsigned)shift;
    }
    xfree(body->insns_info.positions);
    body->insns_info.body = infos;
    body->insns_info.positions = positions;
    body->insns_info.size = count;
    rb_iseq_insns_info_encode_positions(iseq);
    xfree((void *)old);
    xfree(indexes);
}

/* Makes `code` the method's, copied from `source` if that is given, and moves all that counts from its start. */
static void
shift_code(rb_iseq_t *iseq, VALUE *code, int shift, const VALUE *source)
{
    unsigned *indexes = info_indexes(iseq);

    shift_entry_points(iseq->body, iseq->body->iseq_encoded, shift);
    set_code(iseq->body, code, shift, source);
    forget_decoded(iseq);
    shift_clauses(iseq->body, shift);
    shift_lines(iseq, indexes, shift);
    shift_branches(iseq, shift);
    shift_constant_caches(iseq, shift);
}

static void
write_probes(const body_t *body, VALUE *code, bool on)
{
    for (unsigned at = 0; at < size_for(body); at += PROBE_AND_JUMP_SIZE) {
        code[at] = instructions[on ? INVOKEBUILTIN : PUTOBJECT];
        code[at + 1] = on ? (VALUE)&probe : IDLE_OPERAND;
        code[at + 2] = instructions[POP];
    }
}

void
rs_bytecode_add_probe(rb_iseq_t *iseq)
{
    const body_t *body = iseq->body;
    unsigned size = size_for(body);
    VALUE *old = body->iseq_encoded, *code = ALLOC_N(VALUE, body->iseq_size + size);

    write_probes(body, code, (int)body->type == ISEQ_TYPE_METHOD);
    for (int i = 0; body->param.flags.has_opt && i <= body->param.opt_num; i++) {
        VALUE end = ((VALUE)i + 1) * PROBE_AND_JUMP_SIZE;

        code[end - 2] = instructions[JUMP];
        code[end - 1] = size + body->param.opt_table[i] - end;
    }
    shift_code(iseq, code, (int)size, old);
    xfree(old);
}

void
rs_bytecode_remove_probe(rb_iseq_t *iseq)
{
    unsigned size = size_for(iseq->body);
    VALUE *old = iseq->body->iseq_encoded;

    shift_code(iseq, ALLOC_N(VALUE, iseq->body->iseq_size - size), -(int)size, old);
    xfree(old);
}

void
rs_bytecode_turn_on(rb_iseq_t *iseq)
{
    write_probes(iseq->body, iseq->body->iseq_encoded, true);
    forget_decoded(iseq);
}

void
rs_bytecode_hide_probe(rb_iseq_t *iseq)
{
    unsigned size = size_for(iseq->body);

    shift_code(iseq, iseq->body->iseq_encoded + size, -(int)size, NULL);
}

void
rs_bytecode_show_probe(rb_iseq_t *iseq)
{
    unsigned size = size_for(iseq->body);

    shift_code(iseq, iseq->body->iseq_encoded - size, (int)size, NULL);
}
