#include "os/yardstick.h"

#include "os/clock.h"

#if RS_HAVE_TSC
#include <cpuid.h>

/* In assembly, so that every build does the same work. Saved profiles are compared by it: never change it. */
static __attribute__((noinline)) void
work(uint32_t rounds)
{
    uint64_t memory[9] = {0};

    __asm__ volatile(".p2align 6\n"
                     "1:\n .rept 8\n"
                     "mov (%1), %%r8\n mov 8(%1), %%r9\n lea 1(%q0), %%r10d\n lea 2(%q0), %%r11d\n"
                     "mov %q0, 64(%1)\n lea 3(%q0), %%esi\n jmp 2f\n ud2\n"
                     "2:\n .endr\n"
                     "dec %0\n jnz 1b"
                     : "+c"(rounds)
                     : "d"(memory)
                     : "r8", "r9", "r10", "r11", "rsi", "cc", "memory");
}

uint64_t
rs_yardstick_ns(void)
{
    enum { WARM_UP_ROUNDS = 20, ROUNDS = 200 };

    work(WARM_UP_ROUNDS);

    uint64_t start_ns = rs_clock_monotonic_ns();
    work(ROUNDS);
    return rs_clock_monotonic_ns() - start_ns;
}

uint32_t
rs_yardstick_processor(void)
{
    static unsigned signature; /* CPUID traps to the hypervisor, so ask once */
    unsigned ebx, ecx, edx;

    if (!signature) __get_cpuid(1, &signature, &ebx, &ecx, &edx);
    return signature;
}
#else
uint64_t
rs_yardstick_ns(void)
{
    return 0;
}

uint32_t
rs_yardstick_processor(void)
{
    return 0;
}
#endif
