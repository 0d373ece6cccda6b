#include "remote/vm.h"

#include "remote/image.h"
#include "remote/objects.h"

enum { LARGEST_DATA = 16 << 20, SCAN_WORDS = 512, FIRST_ADDRESS = 1 << 16 };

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

/* No header has the GC's structure, but on x86-64 rb_during_gc() shows where its flags are:
 * mov OBJSPACE(%rax), %rax; a load from FLAGS(%rax); a shift right by 5. */
static void
find_gc_flags(rs_remote_vm_t *vm, uint64_t function)
{
    uint8_t code[64];

    if (!rs_memory_read(vm->memory, function, code, sizeof(code))) return;
    for (const uint8_t *at = code; at + 14 <= code + sizeof(code); at++) {
        const uint8_t *load = at + 7 + (at[7] == 0x0F);

        if (memcmp(at, "\x48\x8B\x80", 3) != 0) continue;
        if ((*load != 0xB6 && *load != 0xB7 && *load != 0x8B) || load[1] != 0x40) return;
        if ((load[3] & 0xFE) != 0xC0 || load[4] != 0xE8 || load[5] != 5) return;
        vm->objspace_offset = rs_int_in(at, 3);
        vm->gc_flags_offset = load[2];
        return;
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
    uint64_t during_gc = rs_image_symbol(&image, "rb_during_gc");
    if (!during_gc || !read_text(&image, "ruby_version", text, sizeof(text))) return RS_VM_NOT_RUBY;
    read_text(&image, "ruby_description", vm->description, sizeof(vm->description));
    for (size_t i = 0; i < RS_LENGTH(version); i++) version[i] = (uint32_t)strtoul(rest + (*rest == '.'), &rest, 10);

    bool is_release = (int32_t)rs_remote_int(vm, rs_image_symbol(&image, "ruby_patchlevel")) >= 0;
    if (!is_release || !rs_layout_for(version, 0)) return RS_VM_UNKNOWN_VERSION;
    find_gc_flags(vm, during_gc);
    for (size_t attempt = 0; (vm->layout = rs_layout_for(version, attempt)); attempt++) {
        if (try_layout(vm, &image, roots)) return RS_VM_FOUND;
    }
    return RS_VM_DOES_NOT_FIT;
}

bool
rs_remote_is_alive(const rs_remote_vm_t *vm)
{
    return rs_remote_word(vm, vm->roots.vm_slot) == vm->address && is_vm(vm, vm->address);
}

/* The flags start with the mode: none, marking, sweeping or compacting. */
rs_remote_gc_t
rs_remote_gc(const rs_remote_vm_t *vm)
{
    enum { MODE = 3, DURING_GC = 1 << 5, SWEEPING = 2 };

    if (!vm->objspace_offset) return RS_REMOTE_NO_GC;

    uint32_t flags = rs_remote_int(vm, rs_remote_word(vm, vm->address + vm->objspace_offset) + vm->gc_flags_offset);
    if (!(flags & DURING_GC)) return RS_REMOTE_NO_GC;
    return (flags & MODE) >= SWEEPING ? RS_REMOTE_SWEEPING : RS_REMOTE_MARKING;
}
