#include "unwind/rust_demangle.h"

#include <ctype.h>

size_t
rs_symbol_stem(const char *symbol)
{
    static const char *const SUFFIXES[] = {".cold",      ".part.", ".isra.",      ".constprop.",
                                           ".lto_priv.", ".llvm.", ".localalias", "@"};
    size_t size = strlen(symbol);

    for (size_t i = 0; i < RS_LENGTH(SUFFIXES) && size; i++) {
        const char *found = strstr(symbol + 1, SUFFIXES[i]);

        if (found && (size_t)(found - symbol) < size) size = (size_t)(found - symbol);
    }
    return size;
}

/* The size of the escape at `text`, or 0. */
static size_t
unescape(const char *text, size_t size, char *letter)
{
    static const char *const ESCAPES[] = {"@$SP$", "*$BP$", "&$RF$", "<$LT$", ">$GT$", "($LP$", ")$RP$", ",$C$"};

    for (size_t i = 0; i < RS_LENGTH(ESCAPES); i++) {
        size_t escape_size = strlen(ESCAPES[i] + 1);

        *letter = ESCAPES[i][0];
        if (escape_size <= size && !memcmp(text, ESCAPES[i] + 1, escape_size)) return escape_size;
    }
    if (size < 5 || memcmp(text, "$u", 2) != 0 || text[4] != '$') return 0;
    *letter = (char)strtol((char[]){text[2], text[3], '\0'}, NULL, 16);
    return *letter >= ' ' && *letter <= '~' ? 5 : 0;
}

static void
add_part(rs_buffer_t *name, const char *text, size_t size)
{
    size_t at = size >= 2 && !memcmp(text, "_$", 2);

    while (at < size) {
        char letter;
        size_t escape_size = unescape(text + at, size - at, &letter);
        bool dots = size - at >= 2 && !memcmp(text + at, "..", 2);

        rs_buffer_add(name, dots ? "::" : escape_size ? &letter : text + at, dots ? 2 : 1);
        at += dots ? 2 : escape_size ? escape_size : 1;
    }
}

/* "_ZN", parts that start with their sizes, and "E". The last part is a hash, which no C++ name has. */
bool
rs_demangle_rust(const char *symbol, rs_buffer_t *name)
{
    enum { HASH_SIZE = 17 };
    size_t start = name->size;

    if (strncmp(symbol, "_ZN", 3) != 0) return false;
    for (const char *at = symbol + 3; isdigit((unsigned char)*at);) {
        char *text;
        size_t size = strtoul(at, &text, 10);

        if (size >= strlen(text)) break;
        if (size == HASH_SIZE && *text == 'h' && text[size] == 'E' && name->size > start &&
            strspn(text + 1, "0123456789abcdef") == HASH_SIZE - 1) {
            return true;
        }
        if (name->size > start) rs_buffer_add_text(name, "::");
        add_part(name, text, size);
        at = text + size;
    }
    name->size = start;
    return false;
}
