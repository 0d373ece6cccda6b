/* os/clock.h on Windows, which counts a thread's CPU time by the scheduler's tick. */
#include "os/clock.h"

#if RS_WINDOWS
#include <windows.h>

enum { NS_PER_UNIT = 100 };

static uint64_t
units_of(FILETIME time)
{
    return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

uint64_t
rs_clock_monotonic_ns(void)
{
    LARGE_INTEGER count, frequency;

    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);

    uint64_t ticks = (uint64_t)count.QuadPart, rate = (uint64_t)frequency.QuadPart;
    return ticks / rate * RS_NS_PER_SECOND + ticks % rate * RS_NS_PER_SECOND / rate;
}

uint64_t
rs_clock_epoch_ns(void)
{
    FILETIME time;

    GetSystemTimePreciseAsFileTime(&time);
    return rs_clock_from_file_time(units_of(time));
}

uint64_t
rs_clock_from_file_time(uint64_t units)
{
    const uint64_t FROM_1601_TO_1970 = 116444736000000000ULL;

    return units > FROM_1601_TO_1970 ? (units - FROM_1601_TO_1970) * NS_PER_UNIT : 0;
}

static uint64_t
thread_time_ns(bool with_user, bool with_system)
{
    FILETIME created, ended, system, user;

    if (!GetThreadTimes(GetCurrentThread(), &created, &ended, &system, &user)) return 0;
    return ((with_user ? units_of(user) : 0) + (with_system ? units_of(system) : 0)) * NS_PER_UNIT;
}

uint64_t
rs_clock_cpu_ns(void)
{
    return thread_time_ns(true, true);
}

uint64_t
rs_clock_user_ns(void)
{
    return thread_time_ns(true, false);
}

uint64_t
rs_clock_system_ns(void)
{
    return thread_time_ns(false, true);
}

bool
rs_clock_splits_cpu_by_thread(void)
{
    return true;
}

/* Sleep() waits for the scheduler's tick too. From Windows 10 1803 there is a timer that does not. */
void
rs_clock_sleep(uint64_t duration_ns)
{
    enum { HIGH_RESOLUTION = 2, NS_PER_MS = 1000000 };
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    LARGE_INTEGER due = {.QuadPart = -(LONGLONG)(duration_ns / NS_PER_UNIT + 1)};

    if (timer && SetWaitableTimer(timer, &due, 0, NULL, NULL, FALSE)) {
        WaitForSingleObject(timer, INFINITE);
    } else {
        Sleep((DWORD)(duration_ns / NS_PER_MS + 1));
    }
    if (timer) CloseHandle(timer);
}
#endif
