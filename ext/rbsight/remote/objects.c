#include "remote/objects.h"

enum { SLOT_SIZE = 40, LONGEST_STRING = 4096, MOST_VARIABLES = 1024, MOST_ANCESTORS = 256, MOST_SINGLETON_LEVELS = 8 };
/* symbol.c keeps a string and a symbol for each id, in arrays of this many ids. */
enum { IDS_PER_ARRAY = 512, WORDS_PER_ID = 2 };

typedef struct {
    uint64_t start, length;
} sequence_t;

static uint64_t
flags_of(const rs_remote_vm_t *vm, uint64_t object)
{
    return object && object % 8 == 0 ? rs_remote_word(vm, object) : 0;
}

uint32_t
rs_remote_type(const rs_remote_vm_t *vm, uint64_t object)
{
    return flags_of(vm, object) & vm->layout->type_mask;
}

static bool
read_object(const rs_remote_vm_t *vm, uint64_t object, uint32_t type, rs_struct_t *copy)
{
    return object && object % 8 == 0 && rs_remote_struct(vm, object, SLOT_SIZE, copy) &&
           (rs_word_in(copy, 0) & vm->layout->type_mask) == type;
}

uint64_t
rs_remote_data(const rs_remote_vm_t *vm, uint64_t typed_data)
{
    const rs_layout_t *layout = vm->layout;
    rs_struct_t copy;

    if (!read_object(vm, typed_data, layout->type_data, &copy)) return 0;
    if (rs_word_in(&copy, layout->data_flags) & layout->data_is_embedded) return typed_data + layout->data_pointer;
    return rs_word_in(&copy, layout->data_pointer);
}

static sequence_t
sequence_of(const rs_sequence_layout_t *layout, uint64_t object, const rs_struct_t *copy, bool is_embedded)
{
    uint32_t mask = is_embedded ? layout->embedded_length_mask : 0;

    return (sequence_t){is_embedded ? object + layout->embedded : rs_word_in(copy, layout->pointer),
                        mask ? (rs_word_in(copy, 0) & mask) >> __builtin_ctz(mask) : rs_word_in(copy, layout->length)};
}

uint64_t
rs_remote_element(const rs_remote_vm_t *vm, uint64_t array, uint64_t index)
{
    const rs_layout_t *layout = vm->layout;
    rs_struct_t copy;

    if (!read_object(vm, array, layout->type_array, &copy)) return 0;

    sequence_t elements = sequence_of(&layout->array, array, &copy, rs_word_in(&copy, 0) & layout->array_is_embedded);
    return index < elements.length ? rs_remote_word(vm, elements.start + index * 8) : 0;
}

static bool
find_bytes(const rs_remote_vm_t *vm, uint64_t string, sequence_t *bytes)
{
    const rs_layout_t *layout = vm->layout;
    rs_struct_t copy;

    if (!read_object(vm, string, layout->type_string, &copy)) return false;
    *bytes = sequence_of(&layout->string, string, &copy, !(rs_word_in(&copy, 0) & layout->string_on_heap));
    return true;
}

bool
rs_remote_add_string(const rs_remote_vm_t *vm, uint64_t string, rs_buffer_t *out)
{
    sequence_t bytes;

    if (!find_bytes(vm, string, &bytes)) return false;
    if (!bytes.length) return true;

    size_t size = bytes.length < LONGEST_STRING ? bytes.length : LONGEST_STRING;
    uint8_t *room = rs_buffer_room(out, size);
    if (!room || !rs_memory_read(vm->memory, bytes.start, room, size)) return false;
    out->size += size;
    return true;
}

static bool
string_is(const rs_remote_vm_t *vm, uint64_t string, const char *text)
{
    sequence_t bytes;
    rs_struct_t copy;

    return find_bytes(vm, string, &bytes) && bytes.length == strlen(text) &&
           rs_remote_struct(vm, bytes.start, bytes.length, &copy) && !memcmp(copy.bytes, text, bytes.length);
}

static uint64_t
string_in_table(const rs_remote_vm_t *vm, uint64_t table, uint64_t id)
{
    uint64_t serial = id > vm->layout->last_operator_id ? id >> vm->layout->id_shift : id;

    return rs_remote_element(vm, rs_remote_element(vm, table, serial / IDS_PER_ARRAY),
                             serial % IDS_PER_ARRAY * WORDS_PER_ID);
}

/* An operator of one character is its own id. */
bool
rs_remote_is_symbol_table(const rs_remote_vm_t *vm, uint64_t object)
{
    return string_is(vm, string_in_table(vm, object, '+'), "+") && string_is(vm, string_in_table(vm, object, '~'), "~");
}

static uint64_t
string_of_id(const rs_remote_vm_t *vm, uint64_t id)
{
    return string_in_table(vm, rs_remote_word(vm, vm->roots.symbol_slot), id);
}

bool
rs_remote_add_id(const rs_remote_vm_t *vm, uint64_t id, rs_buffer_t *out)
{
    return rs_remote_add_string(vm, string_of_id(vm, id), out);
}

/* Ruby 3.1. */
static uint64_t
variable_in_table(const rs_remote_vm_t *vm, uint64_t module, const char *name)
{
    const rs_layout_t *layout = vm->layout;
    uint64_t table = rs_remote_word(vm, rs_remote_word(vm, module + layout->class_extension) + layout->class_variables);
    uint64_t entry = rs_remote_word(vm, table + layout->table_entries);
    uint64_t count = rs_remote_word(vm, table + layout->table_bound);

    for (uint64_t i = 0; i < count && i < MOST_VARIABLES; i++, entry += layout->table_entry_size) {
        uint64_t id = rs_remote_word(vm, entry + layout->table_entry_key);

        if (!id) break;
        if (string_is(vm, string_of_id(vm, id), name)) return rs_remote_word(vm, entry + layout->table_entry_value);
    }
    return 0;
}

/* Ruby 3.2. */
static uint64_t
variable_by_shape(const rs_remote_vm_t *vm, uint64_t module, const char *name)
{
    const rs_layout_t *layout = vm->layout;
    uint64_t shapes = rs_remote_word(vm, vm->address + layout->vm_shapes);
    uint64_t id = flags_of(vm, module) >> layout->shape_shift;
    rs_struct_t shape;

    for (int i = 0; i < MOST_VARIABLES; i++) {
        if (!id || !rs_remote_struct(vm, shapes + id * layout->shape_size, layout->shape_size, &shape)) break;
        if (string_is(vm, string_of_id(vm, rs_word_in(&shape, layout->shape_name)), name)) {
            uint64_t index = rs_int_in(&shape, layout->shape_next_index) - 1;

            return rs_remote_word(vm, rs_remote_word(vm, module + layout->class_variables) + index * 8);
        }
        id = rs_int_in(&shape, layout->shape_parent);
    }
    return 0;
}

/* What is a member from Ruby 3.3 was a hidden instance variable. */
static uint64_t
property(const rs_remote_vm_t *vm, uint64_t module, uint32_t member, const char *variable)
{
    if (member) return rs_remote_word(vm, module + member);
    return vm->layout->vm_shapes ? variable_by_shape(vm, module, variable) : variable_in_table(vm, module, variable);
}

static bool
is_module(const rs_remote_vm_t *vm, uint64_t object)
{
    uint32_t type = rs_remote_type(vm, object);

    return type == vm->layout->type_class || type == vm->layout->type_module;
}

static bool
is_singleton(const rs_remote_vm_t *vm, uint64_t object)
{
    const rs_layout_t *layout = vm->layout;

    return (flags_of(vm, object) & (layout->type_mask | layout->class_is_singleton)) ==
           (layout->type_class | layout->class_is_singleton);
}

static uint64_t
attached_object(const rs_remote_vm_t *vm, uint64_t singleton)
{
    return property(vm, singleton, vm->layout->class_attached, "__attached__");
}

uint64_t
rs_remote_real_class(const rs_remote_vm_t *vm, uint64_t klass)
{
    for (int i = 0; i < MOST_ANCESTORS; i++) {
        if (!is_singleton(vm, klass) && rs_remote_type(vm, klass) != vm->layout->type_included) return klass;
        klass = rs_remote_word(vm, klass + vm->layout->class_super);
    }
    return 0;
}

/* A constant under an anonymous module is called "#<Module:0x...>::Name". */
static void
add_module_name(const rs_remote_vm_t *vm, uint64_t module, rs_buffer_t *out)
{
    rs_buffer_t path = {0};

    rs_remote_add_string(vm, property(vm, module, vm->layout->class_path, "__classpath__"), &path);
    if (!path.size && !vm->layout->class_path) {
        rs_remote_add_string(vm, property(vm, module, 0, "__tmp_classpath__"), &path);
    }

    const uint8_t *end = path.size ? memchr(path.bytes, '>', path.size) : NULL;
    size_t rest = end ? (size_t)(path.bytes + path.size - end - 1) : 0;
    if (path.size && path.bytes[0] != '#') {
        rs_buffer_add(out, path.bytes, path.size);
    } else if (rest) {
        rs_buffer_add_text(out, "(anonymous)");
        rs_buffer_add(out, end + 1, rest);
    } else {
        bool is_class = rs_remote_type(vm, module) == vm->layout->type_class;

        rs_buffer_add_text(out, is_class ? "(anonymous class)" : "(anonymous module)");
    }
    rs_buffer_free(&path);
}

static void
add_object_name(const rs_remote_vm_t *vm, uint64_t object, rs_buffer_t *out)
{
    int levels = 0;

    for (; levels < MOST_SINGLETON_LEVELS && is_singleton(vm, object); levels++) {
        rs_buffer_add_text(out, "#<Class:");
        object = attached_object(vm, object);
    }
    if (is_module(vm, object)) {
        add_module_name(vm, object, out);
    } else if (object == rs_remote_word(vm, rs_remote_word(vm, vm->address + vm->layout->vm_main_thread) +
                                                vm->layout->thread_main_object)) {
        rs_buffer_add_text(out, "main");
    } else {
        rs_buffer_add_text(out, "#<");
        add_module_name(vm, rs_remote_real_class(vm, rs_remote_word(vm, object + vm->layout->object_class)), out);
        levels++;
    }
    while (levels--) rs_buffer_add_text(out, ">");
}

bool
rs_remote_add_owner(const rs_remote_vm_t *vm, uint64_t owner, rs_buffer_t *out)
{
    const rs_layout_t *layout = vm->layout;

    if (rs_remote_type(vm, owner) == layout->type_included) owner = rs_remote_word(vm, owner + layout->object_class);
    if (!is_module(vm, owner)) return false;
    if (!rs_remote_word(vm, owner + layout->object_class)) return true;

    bool singleton = is_singleton(vm, owner);
    add_object_name(vm, singleton ? attached_object(vm, owner) : owner, out);
    rs_buffer_add_text(out, singleton ? "." : "#");
    return true;
}
