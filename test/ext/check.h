/* Assertions and seeded random data for the C tests. */
#ifndef RS_TEST_CHECK_H
#define RS_TEST_CHECK_H

#include <stdio.h>

#include "util/base.h"

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))

static inline _Noreturn void
fail(const char *file, int line, const char *condition)
{
    (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    abort();
}

/* SplitMix64, with the same seed on every run. */
static inline uint64_t
random_bits(void)
{
    static uint64_t state;
    uint64_t bits = state += 0x9E3779B97F4A7C15ULL;

    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
    return bits ^ bits >> 31;
}

static inline size_t
random_below(size_t limit)
{
    return limit ? random_bits() % limit : 0;
}

static inline void
random_fill(uint8_t *bytes, size_t size, size_t alphabet)
{
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)random_below(alphabet);
}

/* A copy with no slack after it, so that ASan sees a step past the end. The caller frees it. */
static inline uint8_t *
exact_copy(const void *bytes, size_t size)
{
    uint8_t *copy = malloc(size ? size : 1);

    CHECK(copy);
    if (size) memcpy(copy, bytes, size);
    return copy;
}

#endif
