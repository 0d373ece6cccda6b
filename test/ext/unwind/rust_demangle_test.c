#include "../check.h"
#include "unwind/rust_demangle.h"

static bool
reads_as(const char *symbol, const char *expected)
{
    rs_buffer_t name = {0};
    bool is_rust = rs_demangle_rust(symbol, &name);
    bool right = expected ? is_rust && name.size == strlen(expected) && !memcmp(name.bytes, expected, name.size)
                          : !is_rust && !name.size;

    rs_buffer_free(&name);
    return right;
}

int
main(void)
{
    CHECK(reads_as("_ZN4yjit4core15branch_stub_hit17hd842a5ec003741e6E", "yjit::core::branch_stub_hit"));
    CHECK(reads_as("_ZN4core3ptr33drop_in_place$LT$$RF$ir..Insn$GT$17h60c6b6c0bdebc2c1E",
                   "core::ptr::drop_in_place<&ir::Insn>"));
    CHECK(reads_as("_ZN1f28_$u7b$$u7b$closure$u7d$$u7d$17ha7e6cb4415ffe725E", "f::{{closure}}"));
    CHECK(reads_as("_ZN6shapes6Circle4areaEl", NULL));
    CHECK(reads_as("_ZN99999999999999999999999short", NULL));
    CHECK(reads_as("vm_exec", NULL));
    CHECK(rs_symbol_stem("vm_sendish.constprop.0.cold") == strlen("vm_sendish"));
    CHECK(rs_symbol_stem("memcpy@@GLIBC_2.14") == strlen("memcpy"));
    CHECK(rs_symbol_stem("") == 0);
    return 0;
}
