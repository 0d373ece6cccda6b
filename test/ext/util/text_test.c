#include "util/text.h"

#include "../check.h"

/* Converting later must give what converting at once gives, whatever the bytes are. */
static void
test_deferred_text_ends_up_the_same(const char *encoding)
{
    for (int round = 0; round < 2000; round++) {
        static const uint8_t BYTES[] = {0, 'a', '/', '0', '3', 0x82, 0xA0, 0xE9, 0xFD, 0xFE, 0xFF};
        rs_buffer_t at_once = {0}, deferred = {.defers_conversion = true}, later = {0};
        uint8_t bytes[6];

        for (int piece = 0; piece < 2; piece++) {
            size_t size = 1 + random_bits() % sizeof(bytes);

            for (size_t i = 0; i < size; i++) bytes[i] = BYTES[random_bits() % sizeof(BYTES)];
            rs_text_add(&at_once, bytes, size, encoding);
            rs_text_add(&deferred, bytes, size, encoding);
        }
        rs_text_add_deferred(&later, deferred.bytes, deferred.size);
        CHECK(later.size == at_once.size && !memcmp(later.bytes, at_once.bytes, later.size));
        rs_buffer_free(&at_once);
        rs_buffer_free(&deferred);
        rs_buffer_free(&later);
    }
}

int
main(void)
{
    test_deferred_text_ends_up_the_same(NULL);
    test_deferred_text_ends_up_the_same("ISO-8859-1");
    test_deferred_text_ends_up_the_same("Shift_JIS");
    test_deferred_text_ends_up_the_same("UTF-16LE");
    return 0;
}
