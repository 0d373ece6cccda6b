/* From the name of a symbol to that of its function. */
#ifndef RS_UNWIND_RUST_DEMANGLE_H
#define RS_UNWIND_RUST_DEMANGLE_H

#include "util/base.h"

/* The size of the name without its version and what the compiler added for a part or copy, such as ".cold". */
size_t rs_symbol_stem(const char *symbol);
/* Adds the path that a Rust symbol stands for, in Rust's legacy scheme. False, and nothing added, if it is none. */
bool rs_demangle_rust(const char *symbol, rs_buffer_t *name);

#endif
