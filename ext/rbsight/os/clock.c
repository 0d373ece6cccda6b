#include "os/clock.h"

#if !RS_WINDOWS
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#if RS_HAVE_TSC
#include <cpuid.h>
#endif

static uint64_t
read_clock(clockid_t clock)
{
    struct timespec time;

    return clock_gettime(clock, &time) ? 0 : (uint64_t)time.tv_sec * RS_NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

uint64_t
rs_clock_monotonic_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

#ifdef __APPLE__
uint64_t
rs_clock_fine_ns(void)
{
    return read_clock(CLOCK_MONOTONIC_RAW);
}
#endif

uint64_t
rs_clock_epoch_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

uint64_t
rs_clock_cpu_ns(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

static uint64_t
read_usage(bool system)
{
#if RS_LINUX
    struct rusage usage;

    if (getrusage(RUSAGE_THREAD, &usage)) return 0;

    struct timeval time = system ? usage.ru_stime : usage.ru_utime;
    return (uint64_t)time.tv_sec * RS_NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
#else
    return 0;
#endif
}

uint64_t
rs_clock_user_ns(void)
{
    return read_usage(false);
}

uint64_t
rs_clock_system_ns(void)
{
    return read_usage(true);
}

bool
rs_clock_splits_cpu_by_thread(void)
{
    return RS_LINUX;
}

void
rs_clock_sleep(uint64_t duration_ns)
{
    nanosleep(&(struct timespec){(time_t)(duration_ns / RS_NS_PER_SECOND), (long)(duration_ns % RS_NS_PER_SECOND)},
              NULL);
}
#endif

#if RS_HAVE_TSC
/* The kernel withdraws the TSC from its clock sources when it finds that the cores disagree. */
static bool
kernel_trusts_tsc(void)
{
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/available_clocksource", "re");
    char sources[256] = "";

    if (!file) return false;

    bool listed = fgets(sources, sizeof(sources), file) && strstr(sources, "tsc ");
    (void)fclose(file);
    return listed;
}

bool
rs_clock_tsc_is_invariant(void)
{
    static int answer = -1; /* CPUID traps to the hypervisor, so ask once */
    unsigned eax, ebx, ecx, edx;

    if (answer < 0) answer = __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && edx >> 8 & 1 && kernel_trusts_tsc();
    return answer;
}
#else
bool
rs_clock_tsc_is_invariant(void)
{
    return false;
}
#endif

int64_t
rs_clock_times_blocked(void)
{
#if RS_LINUX
    struct rusage usage;

    if (!getrusage(RUSAGE_THREAD, &usage)) return usage.ru_nvcsw;
#endif
    return -1;
}
