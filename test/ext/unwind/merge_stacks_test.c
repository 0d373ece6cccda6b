#include "../check.h"
#include "unwind/merge_stacks.h"

/* A stack is written outermost first. Native: X starts a run, I interprets, a letter is a C method's function and a
 * dot any other. Ruby: E is an entry, r other Ruby code, and a letter a C method. Merged, Ruby frames are in brackets.
 */
static void
check(const char *ruby, const char *native, bool complete, const char *expected)
{
    uint64_t links[32];
    rs_native_link_t frames[32];
    uint32_t outside[32], next = 0;
    char merged[128], *out = merged;

    for (size_t i = 0; ruby[i]; i++)
        links[i] = ruby[i] == 'E' ? RS_LINK_ENTRY : ruby[i] == 'r' ? RS_LINK_NONE : (uint64_t)ruby[i];
    for (size_t i = 0; native[i]; i++)
        frames[i] = (rs_native_link_t){(uint64_t)native[i], native[i] == 'X', native[i] == 'I'};
    rs_merge_native_stack(links, strlen(ruby), frames, strlen(native), complete, outside);
    for (size_t i = 0; ruby[i]; i++) {
        CHECK(outside[i] >= next && outside[i] <= strlen(native));
        while (next < outside[i]) *out++ = native[next++];
        out += sprintf(out, "[%c]", ruby[i]);
    }
    memcpy(out, native + next, strlen(native + next) + 1);
    CHECK(!expected || !strcmp(merged, expected));
}

static void
random_text(char *text, const char *alphabet)
{
    size_t size = random_below(16);

    for (size_t i = 0; i < size; i++) text[i] = alphabet[random_below(strlen(alphabet))];
    text[size] = '\0';
}

int
main(void)
{
    char ruby[17], native[17];

    check("EraErb", ".XI.a.XI.b.", true, ".X[E][r]I.[a]a.X[E][r]I.[b]b.");
    check("Eaa", "XI.a.a", true, "X[E]I.[a]a.[a]a");              /* the same function twice */
    check("EaE", "XI..XI", true, "X[E]I[a]..X[E]I");              /* a tail call left no frame */
    check("EaE", "XI.a..", true, "X[E]I.[a]a.[E].");              /* pushed, but not yet running */
    check("Ea", "XI.a.X", true, "X[E]I.[a]a.X");                  /* popped already */
    check("EaEaEb", "a.XI.b", false, "[E][a][E][a]a.X[E]I.[b]b"); /* the outer frames are missing */
    check("a", ".a.", true, ".[a]a.");
    for (int i = 0; i < 20000; i++) {
        random_text(ruby, "Erab");
        random_text(native, "XI.ab");
        check(ruby, native, i % 2, NULL);
    }
    return 0;
}
