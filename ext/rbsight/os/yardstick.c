#include "os/yardstick.h"

#include "os/clock.h"

#if RS_HAVE_TSC
#include <cpuid.h>

/* In assembly, so that every build does the same work. Saved profiles are compared by it: never change it. */
static __attribute__((noinline)) void
work(uint32_t rounds)
{
    __asm__ volatile(".p2align 6\n"
                     "1: add %0, %%r8d\n xor %0, %%r9d\n sub %0, %%r10d\n"
                     "add %0, %%r11d\n xor %0, %%esi\n sub %0, %%edi\n"
                     "dec %0\n jnz 1b"
                     : "+c"(rounds)
                     :
                     : "r8", "r9", "r10", "r11", "rsi", "rdi", "cc");
}

uint64_t
rs_yardstick_ns(void)
{
    enum { WARM_UP_ROUNDS = 50, ROUNDS = 1000 };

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
