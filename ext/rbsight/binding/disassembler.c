/* x86-64 machine code as text, through Capstone, which is loaded when a report first needs it. */
#include "binding/binding.h"

#ifdef HAVE_DLFCN_H
#include <dlfcn.h>
#else
#define dlopen(name, flags) ((void)(name), NULL)
#define dlsym(library, name) NULL
#endif

/* The start of capstone.h's cs_insn. Version 4 has room for 16 bytes before the text, and version 5 for 24. */
typedef struct {
    unsigned id;
    uint64_t address;
    uint16_t size;
    char rest[];
} instruction_t;

enum { ARCH_X86 = 3, MODE_64 = 1 << 3, MNEMONIC_SIZE = 32 };

static struct {
    size_t handle, text_at;
    instruction_t *instruction;
    bool (*next)(size_t handle, const uint8_t **code, size_t *size, uint64_t *address, instruction_t *instruction);
} capstone;

static void
open_capstone(void *library)
{
    unsigned (*version)(int *, int *) = dlsym(library, "cs_version");
    int (*open)(int, int, size_t *) = dlsym(library, "cs_open"), major = 0;
    instruction_t *(*allocate)(size_t) = dlsym(library, "cs_malloc");

    capstone.next = dlsym(library, "cs_disasm_iter");
    if (!version || !open || !allocate || !capstone.next) return;
    version(&major, &(int){0});
    if ((major != 4 && major != 5) || open(ARCH_X86, MODE_64, &capstone.handle)) return;
    capstone.text_at = major == 4 ? 16 : 24;
    capstone.instruction = allocate(capstone.handle);
}

/* Tries the libraries of these names in turn. */
static VALUE
load_disassembler(VALUE self, VALUE names)
{
    Check_Type(names, T_ARRAY);
    for (long i = 0; i < RARRAY_LEN(names) && !capstone.instruction; i++) {
        VALUE name = RARRAY_AREF(names, i);
        void *library = dlopen(StringValueCStr(name), RTLD_LAZY | RTLD_LOCAL);

        if (library) open_capstone(library);
    }
    return capstone.instruction ? Qtrue : Qfalse;
}

/* [address, text] for each instruction, up to the first bytes that are none. */
static VALUE
disassemble(VALUE self, VALUE bytes, VALUE start)
{
    uint64_t address = NUM2ULL(start);
    VALUE code = rb_str_new_frozen(StringValue(bytes)), rows = rb_ary_new();
    const uint8_t *next = (const uint8_t *)RSTRING_PTR(code);
    size_t size = (size_t)RSTRING_LEN(code);
    instruction_t *instruction = capstone.instruction;

    if (!instruction) rs_raise("Error", "Capstone is not loaded");
    while (capstone.next(capstone.handle, &next, &size, &address, instruction)) {
        const char *mnemonic = instruction->rest + capstone.text_at, *operands = mnemonic + MNEMONIC_SIZE;
        VALUE text = rb_utf8_str_new_cstr(mnemonic);

        if (*operands) rb_str_catf(text, " %s", operands);
        rb_ary_push(rows, rb_assoc_new(ULL2NUM(instruction->address), text));
    }
    RB_GC_GUARD(code);
    return rows;
}

void
rs_define_disassembler(void)
{
    rb_define_singleton_method(rs_native_module, "load_disassembler", load_disassembler, 1);
    rb_define_singleton_method(rs_native_module, "disassemble", disassemble, 2);
}
