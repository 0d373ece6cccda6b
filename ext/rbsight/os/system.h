/* Which system the code is built for. RS_PORTABLE_OS makes Linux take the path of any other POSIX system. */
#ifndef RS_OS_SYSTEM_H
#define RS_OS_SYSTEM_H

#if defined(__linux__) && !defined(RS_PORTABLE_OS)
#define RS_LINUX 1
#else
#define RS_LINUX 0
#endif

#ifdef _WIN32
#define RS_WINDOWS 1
#else
#define RS_WINDOWS 0
#endif

/* Whether `rbsight record` can pass signals on to its command. The forced path does without, as Windows must. */
#if RS_WINDOWS || defined(RS_PORTABLE_OS)
#define RS_JOB_CONTROL 0
#else
#define RS_JOB_CONTROL 1
#endif

#endif
