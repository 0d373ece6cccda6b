#include "remote/vm.h"

#include "remote/image.h"
#include "remote/objects.h"

enum { LARGEST_DATA = 16 << 20, SCAN_WORDS = 512, FIRST_ADDRESS = 1 << 16, CODE_SIZE = 48, MOVE_SIZE = 7 };
/* The GC's flags start with its mode: none, marking, sweeping or compacting. */
enum { GC_MODE = 3, GC_MARKING = 1, GC_SWEEPING = 2, DURING_GC = 1 << 5 };
static const uint8_t MOVE_FROM_RAX[] = {0x48, 0x8B, 0x80};

static bool
is_vm(const rs_remote_vm_t *vm, uint64_t address)
{
    const rs_layout_t *layout = vm->layout;
    uint64_t thread = rs_remote_word(vm, address + layout->vm_main_thread);

    return thread && rs_remote_word(vm, thread + layout->thread_vm) == address &&
           rs_remote_data(vm, rs_remote_word(vm, address + layout->vm_self)) == address;
}

/* Most builds hide the variables that we need, so they are told by what they point to. */
static uint64_t
find_variable(const rs_remote_vm_t *vm, const rs_image_t *image, bool (*fits)(const rs_remote_vm_t *, uint64_t))
{
    uint64_t words[SCAN_WORDS], start = image->data_start & ~7ULL, size = image->data_end - start;

    for (uint64_t done = 0; size <= LARGEST_DATA && done < size; done += sizeof(words)) {
        size_t count = (size - done < sizeof(words) ? size - done : sizeof(words)) / 8;

        if (!rs_memory_read(vm->memory, start + done, words, count * 8)) return 0;
        for (size_t i = 0; i < count; i++) {
            bool may_be_on_heap = words[i] >= FIRST_ADDRESS && words[i] % 8 == 0 &&
                                  (words[i] < vm->roots.image || words[i] >= image->data_end);

            if (may_be_on_heap && fits(vm, words[i])) return start + done + i * 8;
        }
    }
    return 0;
}

static bool
is_list(const rs_remote_vm_t *vm, uint64_t head)
{
    uint64_t next = rs_remote_word(vm, head);

    return next && rs_remote_word(vm, next + 8) == head;
}

static bool
ractor_fits(const rs_remote_vm_t *vm, uint64_t ractor, uint64_t thread)
{
    const rs_layout_t *layout = vm->layout;
    uint64_t holder = rs_remote_word(vm, ractor + layout->ractor_gvl_holder);

    return rs_remote_word(vm, vm->address + layout->vm_main_ractor) == ractor &&
           rs_remote_word(vm, ractor + layout->ractor_main_thread) == thread &&
           rs_remote_word(vm, vm->address + layout->vm_ractors) == ractor + layout->ractor_node &&
           is_list(vm, ractor + layout->ractor_threads) && is_list(vm, ractor + layout->ractor_gvl_queue) &&
           (!holder || rs_remote_word(vm, holder + layout->thread_vm) == vm->address);
}

static bool
names_fit(const rs_remote_vm_t *vm, uint64_t main_object)
{
    static const char EXPECTED[] = "main.Object#";
    uint64_t singleton = rs_remote_word(vm, main_object + vm->layout->object_class);
    rs_buffer_t name = {0};

    rs_remote_add_owner(vm, singleton, &name);
    rs_remote_add_owner(vm, rs_remote_real_class(vm, singleton), &name);

    bool fits = name.size == strlen(EXPECTED) && !memcmp(name.bytes, EXPECTED, name.size);
    rs_buffer_free(&name);
    return fits;
}

/* Follows the main thread's pointers in circles, through members at both ends of each structure. Code is checked
 * whenever it is read. */
static bool
layout_fits(const rs_remote_vm_t *vm)
{
    const rs_layout_t *layout = vm->layout;
    uint64_t thread = rs_remote_word(vm, vm->address + layout->vm_main_thread);
    rs_struct_t copy;

    if (!rs_remote_struct(vm, thread, layout->thread_size, &copy)) return false;

    uint64_t name = rs_word_in(&copy, layout->thread_name), mutex = rs_word_in(&copy, layout->thread_awaited_mutex);
    return rs_remote_data(vm, rs_word_in(&copy, layout->thread_self)) == thread &&
           rs_remote_word(vm, rs_word_in(&copy, layout->thread_context) + layout->context_thread) == thread &&
           rs_remote_type(vm, rs_word_in(&copy, layout->thread_group)) == layout->type_data &&
           (!mutex || rs_remote_type(vm, mutex) == layout->type_data) &&
           (name == layout->nil || rs_remote_type(vm, name) == layout->type_string) &&
           ractor_fits(vm, rs_word_in(&copy, layout->thread_ractor), thread) &&
           names_fit(vm, rs_word_in(&copy, layout->thread_main_object));
}

static bool
try_layout(rs_remote_vm_t *vm, const rs_image_t *image, rs_remote_roots_t roots)
{
    vm->roots = roots;
    if (!roots.vm_slot) vm->roots.vm_slot = find_variable(vm, image, is_vm);
    vm->address = rs_remote_word(vm, vm->roots.vm_slot);
    if (!is_vm(vm, vm->address)) return false;
    if (!roots.symbol_slot) vm->roots.symbol_slot = find_variable(vm, image, rs_remote_is_symbol_table);
    return rs_remote_is_symbol_table(vm, rs_remote_word(vm, vm->roots.symbol_slot)) && layout_fits(vm);
}

/* mov COUNT(%rax), %rax, just before the return. 0 if the code is otherwise. */
static uint32_t
offset_of_count(const uint8_t *code)
{
    static const uint8_t DROP_PADDING[] = {0x48, 0x83, 0xC4, 0x08};

    for (const uint8_t *at = code; at + MOVE_SIZE + sizeof(DROP_PADDING) < code + CODE_SIZE; at++) {
        const uint8_t *next = at + MOVE_SIZE;

        if (memcmp(at, MOVE_FROM_RAX, sizeof(MOVE_FROM_RAX)) != 0) continue;
        if (next[memcmp(next, DROP_PADDING, sizeof(DROP_PADDING)) ? 0 : sizeof(DROP_PADDING)] == 0xC3) {
            return rs_int_in(at, sizeof(MOVE_FROM_RAX));
        }
    }
    return 0;
}

/* No header has the GC's structure, but on x86-64 two exported functions show where its members are. The first is:
 * mov OBJSPACE(%rax), %rax; a load of any width from FLAGS(%rax); a shift right by 5. */
static void
find_gc(rs_remote_vm_t *vm, const rs_image_t *image)
{
    uint8_t code[CODE_SIZE];

    if (!rs_memory_read(vm->memory, rs_image_symbol(image, "rb_during_gc"), code, sizeof(code))) return;

    const uint8_t *move = memmem(code, sizeof(code) / 2, MOVE_FROM_RAX, sizeof(MOVE_FROM_RAX));
    uint64_t objspace = move ? rs_remote_word(vm, vm->address + rs_int_in(move, sizeof(MOVE_FROM_RAX))) : 0;
    if (!objspace) return;

    const uint8_t *load = move + MOVE_SIZE + (move[MOVE_SIZE] == 0x0F);
    if ((*load != 0xB6 && *load != 0xB7 && *load != 0x8B) || load[1] != 0x40) return;
    if ((load[3] & 0xFE) != 0xC0 || load[4] != 0xE8 || load[5] != 5) return;
    vm->gc_flags = objspace + load[2];
    if (rs_memory_read(vm->memory, rs_image_symbol(image, "rb_gc_count"), code, sizeof(code)) &&
        offset_of_count(code)) {
        vm->gc_count = objspace + offset_of_count(code);
    }
}

static bool
read_text(const rs_image_t *image, const char *symbol, char *text, size_t size)
{
    bool read = rs_memory_read(image->memory, rs_image_symbol(image, symbol), text, size);

    text[read ? size - 1 : 0] = 0;
    return read;
}

rs_remote_status_t
rs_remote_open(rs_remote_vm_t *vm, rs_memory_reader_t *memory, rs_remote_roots_t roots)
{
    uint32_t version[3];
    rs_image_t image;
    char text[16], *rest = text;

    *vm = (rs_remote_vm_t){.memory = memory};
    if (!rs_image_open(&image, memory, roots.image)) return RS_VM_NOT_RUBY;

    /* A program that links to libruby may have copies of its constants, but not its functions. */
    if (!rs_image_symbol(&image, "rb_during_gc") || !read_text(&image, "ruby_version", text, sizeof(text)))
        return RS_VM_NOT_RUBY;
    read_text(&image, "ruby_description", vm->description, sizeof(vm->description));
    for (size_t i = 0; i < RS_LENGTH(version); i++) version[i] = (uint32_t)strtoul(rest + (*rest == '.'), &rest, 10);

    bool is_release = (int32_t)rs_remote_int(vm, rs_image_symbol(&image, "ruby_patchlevel")) >= 0;
    if (!is_release || !rs_layout_for(version, 0)) return RS_VM_UNKNOWN_VERSION;
    for (size_t attempt = 0; (vm->layout = rs_layout_for(version, attempt)); attempt++) {
        if (!try_layout(vm, &image, roots)) continue;
        find_gc(vm, &image);
        return RS_VM_FOUND;
    }
    return RS_VM_DOES_NOT_FIT;
}

bool
rs_remote_is_alive(const rs_remote_vm_t *vm)
{
    return rs_remote_word(vm, vm->roots.vm_slot) == vm->address && is_vm(vm, vm->address);
}

rs_remote_gc_t
rs_remote_gc(const rs_remote_vm_t *vm)
{
    uint32_t flags = vm->gc_flags ? rs_remote_int(vm, vm->gc_flags) : 0;

    if (!(flags & DURING_GC)) return RS_REMOTE_NO_GC;
    return (flags & GC_MODE) >= GC_SWEEPING ? RS_REMOTE_SWEEPING : RS_REMOTE_MARKING;
}

/* What is in use once marking has ended survives that collection's sweep. */
uint64_t
rs_remote_gc_period(const rs_remote_vm_t *vm, uint32_t flags, uint64_t count)
{
    return !vm->gc_count || flags & DURING_GC || (flags & GC_MODE) == GC_MARKING ? 0 : count + 1;
}
