#include "remote/code.h"

#include "remote/objects.h"

enum { MOST_FUNCTIONS = 200000, MOST_NAME_BYTES = 64 << 20 };

static bool
identify_method(const rs_remote_vm_t *vm, uint64_t method, rs_remote_identity_t *identity)
{
    const rs_layout_t *layout = vm->layout;
    rs_struct_t copy;

    if (!rs_remote_struct(vm, method, layout->method_size, &copy)) return false;
    identity->definition = rs_word_in(&copy, layout->method_definition);
    identity->owner = rs_word_in(&copy, layout->method_owner);
    identity->called_id = rs_word_in(&copy, layout->method_called_id);
    return (rs_word_in(&copy, 0) & layout->imemo_mask) == layout->imemo_method;
}

static bool
identify_iseq(const rs_remote_vm_t *vm, uint64_t iseq, rs_remote_identity_t *identity)
{
    const rs_layout_t *layout = vm->layout;
    rs_struct_t copy;

    if (!rs_remote_struct(vm, iseq, layout->iseq_body + 8, &copy) ||
        (rs_word_in(&copy, 0) & layout->imemo_mask) != layout->imemo_iseq ||
        !rs_remote_struct(vm, rs_word_in(&copy, layout->iseq_body), layout->body_size, &copy)) {
        return false;
    }
    identity->type = rs_int_in(&copy, layout->body_type);
    identity->words = rs_word_in(&copy, layout->body_words);
    identity->word_count = rs_int_in(&copy, layout->body_word_count);
    identity->path = rs_word_in(&copy, layout->body_path);
    identity->label = rs_word_in(&copy, layout->body_label);
    identity->lines = rs_word_in(&copy, layout->body_lines);
    identity->line_count = rs_int_in(&copy, layout->body_line_count);
    identity->line_index = rs_word_in(&copy, layout->body_line_index);
    identity->calls = rs_word_in(&copy, layout->body_calls);
    identity->call_count = rs_int_in(&copy, layout->body_call_count);
    identity->method_iseq = rs_word_in(&copy, layout->body_method_iseq);
    identity->first_line = (int32_t)rs_int_in(&copy, layout->body_first_line) >> layout->first_line_is_fixnum;
    identity->last_line = (int32_t)rs_int_in(&copy, layout->body_last_line);
    return true;
}

static bool
is_in_method(const rs_remote_vm_t *vm, const rs_remote_code_t *code)
{
    uint64_t body = rs_remote_word(vm, code->identity.method_iseq + vm->layout->iseq_body);

    return rs_remote_int(vm, body + vm->layout->body_type) == vm->layout->iseq_type_method;
}

/* Sets the kind. False if the method entry is another's. */
static bool
classify(const rs_remote_vm_t *vm, rs_remote_code_t *code)
{
    const rs_layout_t *layout = vm->layout;
    uint64_t definition = code->identity.definition;
    uint32_t type = code->identity.type;
    uint32_t defined = code->method ? rs_remote_int(vm, definition) & layout->definition_type_mask : RS_NONE;
    uint64_t own = defined == layout->defined_in_ruby ? rs_remote_word(vm, definition + layout->definition_iseq) : 0;

    if (!code->iseq) {
        code->kind = RS_REMOTE_C;
        return defined == layout->defined_in_c;
    }
    if (type == layout->iseq_type_method) {
        code->kind = RS_REMOTE_METHOD;
        return own == code->iseq;
    }
    if (type == layout->iseq_type_block) {
        uint64_t proc =
            defined == layout->defined_by_block ? rs_remote_word(vm, definition + layout->definition_proc) : 0;
        bool is_body = proc && rs_remote_word(vm, rs_remote_data(vm, proc) + layout->proc_iseq) == code->iseq;

        code->kind = is_body ? RS_REMOTE_METHOD : RS_REMOTE_BLOCK;
        code->is_doubtful = code->method ? !proc && own != code->identity.method_iseq : is_in_method(vm, code);
    } else if (type == layout->iseq_type_rescue || type == layout->iseq_type_ensure ||
               type == layout->iseq_type_plain) {
        code->kind = RS_REMOTE_RESCUE;
    } else {
        code->kind = type == layout->iseq_type_eval ? RS_REMOTE_EVAL : RS_REMOTE_BODY;
    }
    return true;
}

/* Outside methods Ruby's label serves, but for "block (2 levels) in": blocks are told apart by their line. */
static bool
add_label(const rs_remote_vm_t *vm, const rs_remote_code_t *code, rs_buffer_t *name)
{
    size_t start = name->size;

    if (!rs_remote_add_string(vm, code->identity.label, name)) return false;
    if (code->kind != RS_REMOTE_BLOCK || name->size == start) return true;

    const uint8_t *place = memmem(name->bytes + start, name->size - start, " in ", 4);
    if (!place) return true;

    size_t size = (size_t)(name->bytes + name->size - place) - 4;
    memmove(name->bytes + start, place + 4, size);
    name->size = start + size;
    return true;
}

static bool
add_name(const rs_remote_vm_t *vm, const rs_remote_code_t *code, rs_buffer_t *name)
{
    if (code->kind == RS_REMOTE_BLOCK) rs_buffer_add_text(name, "block in ");
    if (code->kind == RS_REMOTE_EVAL) rs_buffer_add_text(name, "eval in ");
    if (!code->method || code->kind == RS_REMOTE_BODY) return add_label(vm, code, name);
    if (!rs_remote_add_owner(vm, code->identity.owner, name)) return false;
    if (!rs_remote_add_id(vm, rs_remote_word(vm, code->identity.definition + vm->layout->definition_id), name)) {
        rs_buffer_add_text(name, "(unknown)");
    }
    return true;
}

/* One string, or the path as it was given and the real one. That serves where the first is relative or untidy. */
static bool
add_path(const rs_remote_vm_t *vm, uint64_t paths, rs_buffer_t *out)
{
    if (rs_remote_add_string(vm, paths, out)) return true;
    if (!rs_remote_add_string(vm, rs_remote_element(vm, paths, 0), out)) return false;

    uint64_t real = rs_remote_element(vm, paths, 1);
    bool tidy = out->size > 2 && out->bytes[0] == '/' && !memmem(out->bytes, out->size, "./", 2);
    if (tidy || rs_remote_type(vm, real) != vm->layout->type_string) return true;
    out->size = 0;
    return rs_remote_add_string(vm, real, out);
}

static uint32_t
take_scratch(rs_remote_codes_t *codes, bool is_whole)
{
    rs_buffer_t *text = &codes->scratch;
    uint32_t id = is_whole && !text->failed
                      ? rs_pool_intern(&codes->strings, text->size ? (const void *)text->bytes : "", text->size)
                      : RS_NONE;

    text->size = 0;
    text->failed = false;
    return id;
}

uint32_t
rs_remote_pseudo_function(rs_remote_codes_t *codes, const char *name)
{
    rs_remote_function_t function = {
        .name = rs_pool_intern(&codes->strings, name, strlen(name)), .file = RS_NONE, .language = RS_REMOTE_IN_VM};

    return function.name == RS_NONE ? RS_NONE : rs_pool_intern(&codes->functions, &function, sizeof(function));
}

static uint32_t
intern_function(rs_remote_codes_t *codes, const rs_remote_code_t *code)
{
    rs_remote_function_t function = {.file = RS_NONE, .language = code->iseq ? RS_REMOTE_IN_RUBY : RS_REMOTE_IN_C};

    if (rs_pool_count(&codes->functions) >= MOST_FUNCTIONS || codes->strings.storage.size >= MOST_NAME_BYTES) {
        return rs_remote_pseudo_function(codes, "(truncated)");
    }
    function.name = take_scratch(codes, add_name(codes->vm, code, &codes->scratch));
    if (function.name == RS_NONE) return RS_NONE;
    if (code->iseq) {
        function.file = take_scratch(codes, add_path(codes->vm, code->identity.path, &codes->scratch));
        function.line = code->identity.first_line;
        function.last_line = code->identity.last_line;
        if (function.file == RS_NONE) return RS_NONE;
    }
    return rs_pool_intern(&codes->functions, &function, sizeof(function));
}

static uint32_t
add_code(rs_remote_codes_t *codes, rs_remote_code_t *code)
{
    if (!classify(codes->vm, code) || (code->function = intern_function(codes, code)) == RS_NONE) return RS_NONE;

    uint32_t index = (uint32_t)codes->all.count;
    if (!RS_APPEND(codes->all, *code)) return RS_NONE;

    uint64_t *slot = rs_map_slot(&codes->by_address, code->iseq | 1, code->method);
    if (slot) *slot = index;
    if (code->iseq && !code->is_doubtful && (slot = rs_map_slot(&codes->by_iseq, code->iseq, 0))) *slot = index;
    return index;
}

uint32_t
rs_remote_code(rs_remote_codes_t *codes, uint64_t iseq, uint64_t method)
{
    const uint64_t *index = rs_map_find(&codes->by_address, iseq | 1, method);
    rs_remote_code_t *known = index ? &codes->all.items[*index] : NULL;

    if (known && known->checked_in_round == codes->round) return (uint32_t)*index;

    rs_remote_code_t code = {.iseq = iseq, .method = method, .checked_in_round = codes->round};
    if ((method && !identify_method(codes->vm, method, &code.identity)) ||
        (iseq && !identify_iseq(codes->vm, iseq, &code.identity))) {
        return RS_NONE;
    }
    if (!known || memcmp(&known->identity, &code.identity, sizeof(code.identity)) != 0) return add_code(codes, &code);
    known->checked_in_round = codes->round;
    return (uint32_t)*index;
}

bool
rs_remote_code_is_checked(const rs_remote_codes_t *codes, uint64_t iseq, uint64_t method)
{
    const uint64_t *index = rs_map_find(&codes->by_address, iseq | 1, method);

    return index && codes->all.items[*index].checked_in_round == codes->round;
}

static uint32_t
as_before(rs_remote_codes_t *codes, const rs_map_t *map, uint64_t key)
{
    const uint64_t *found = key ? rs_map_find(map, key, 0) : NULL;

    if (!found) return RS_NONE;

    uint32_t before = (uint32_t)*found;
    const rs_remote_code_t *code = &codes->all.items[before];
    return rs_remote_code(codes, code->iseq, code->method) == before ? before : RS_NONE;
}

uint32_t
rs_remote_code_as_before(rs_remote_codes_t *codes, uint64_t iseq)
{
    return as_before(codes, &codes->by_iseq, iseq);
}

void
rs_remote_note_c_call(rs_remote_codes_t *codes, uint64_t pc, uint32_t code)
{
    uint64_t *slot = pc ? rs_map_slot(&codes->by_call, pc, 0) : NULL;

    if (slot) *slot = code;
}

uint32_t
rs_remote_c_call_as_before(rs_remote_codes_t *codes, uint64_t pc)
{
    return as_before(codes, &codes->by_call, pc);
}

/* How many entries of the line table start at or before a position, from the succinct bit vector of iseq.c. The first
 * positions have their counts written out, in 7 bits each. Then come blocks of 512 bits, with a count for the block
 * and one of 9 bits for each of its words but the first. */
static uint64_t
rank_of(const rs_remote_vm_t *vm, uint64_t index, uint64_t position)
{
    const rs_layout_t *layout = vm->layout;
    uint64_t written_out = layout->index_blocks / 8 * 9ULL;
    rs_struct_t block;

    if (position < written_out) return rs_remote_word(vm, index + position / 9 * 8) >> (position % 9 * 7) & 0x7F;
    position -= written_out;
    if (!rs_remote_struct(vm, index + layout->index_blocks + position / 512 * layout->index_block_size,
                          layout->index_block_size, &block)) {
        return 0;
    }

    uint64_t word = position % 512 / 64, bits = rs_word_in(&block, layout->index_block_bits + word * 8);
    return rs_int_in(&block, layout->index_block_rank) + (uint64_t)__builtin_popcountll(bits << (63 - position % 64)) +
           (word ? rs_word_in(&block, layout->index_block_ranks) >> ((word - 1) * 9) & 0x1FF : 0);
}

static int32_t
line_at(const rs_remote_vm_t *vm, const rs_remote_identity_t *code, uint64_t position)
{
    uint64_t rank = code->line_count > 1 ? rank_of(vm, code->line_index, position) : 1;

    if (!rank || rank > code->line_count) return 0;
    return (int32_t)rs_remote_int(vm, code->lines + (rank - 1) * vm->layout->line_size + vm->layout->line_number);
}

/* A call's data is its last operand or the one before. Its info is mostly packed into a word, with the id on top. */
static uint32_t
called_id_before(const rs_remote_vm_t *vm, const rs_remote_identity_t *code, uint64_t pc)
{
    const rs_layout_t *layout = vm->layout;
    uint64_t operands[2];

    if (!rs_memory_read(vm->memory, pc - sizeof(operands), operands, sizeof(operands))) return 0;
    for (size_t i = RS_LENGTH(operands); i--;) {
        if (operands[i] - code->calls >= (uint64_t)code->call_count * layout->call_size) continue;

        uint64_t info = rs_remote_word(vm, operands[i] + layout->call_info);
        return (uint32_t)(info & 1 ? info >> 32 : rs_remote_word(vm, info + layout->call_info_id));
    }
    return 0;
}

bool
rs_remote_place(rs_remote_codes_t *codes, uint32_t code, uint64_t pc, rs_remote_place_t *place)
{
    const rs_remote_identity_t *identity = &codes->all.items[code].identity;
    uint64_t position = (pc - identity->words) / 8;

    *place = (rs_remote_place_t){.line = identity->first_line};
    if (!pc || position > identity->word_count) return false;
    if (!position) return true;

    uint64_t *known = rs_map_find(&codes->places, pc, code);
    if (known) {
        memcpy(place, known, sizeof(*place));
        return true;
    }

    /* The pc is past the instruction that runs. */
    int32_t line = line_at(codes->vm, identity, position - 1);
    if (line) place->line = line;
    if (position >= 2) place->called_id = called_id_before(codes->vm, identity, pc);
    if ((known = rs_map_slot(&codes->places, pc, code))) memcpy(known, place, sizeof(*place));
    return true;
}

void
rs_remote_codes_forget(rs_remote_codes_t *codes)
{
    RS_RELEASE(codes->all);
    rs_map_free(&codes->by_address);
    rs_map_free(&codes->by_iseq);
    rs_map_free(&codes->by_call);
    rs_map_free(&codes->places);
}

void
rs_remote_codes_free(rs_remote_codes_t *codes)
{
    rs_remote_codes_forget(codes);
    rs_pool_free(&codes->strings);
    rs_pool_free(&codes->functions);
    rs_buffer_free(&codes->scratch);
    *codes = (rs_remote_codes_t){.vm = codes->vm};
}
