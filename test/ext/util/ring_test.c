#include "../check.h"
#include "util/ring.h"

#include <pthread.h>
#include <sched.h>

enum { RECORDS = 20000, LONGEST = 200 };

static _Alignas(8) uint8_t bytes[4096];
static rs_ring_t ring = {.bytes = bytes, .size = sizeof(bytes)};

static size_t
size_of(uint32_t number)
{
    return sizeof(number) + number * 37 % LONGEST;
}

static void *
write_all(void *unused)
{
    size_t room;

    for (uint32_t number = 0; number < RECORDS; number++) {
        uint8_t *record;

        while (!(record = rs_ring_claim(&ring, size_of(number), &room))) sched_yield();
        memset(record, (uint8_t)number, size_of(number));
        memcpy(record, &number, sizeof(number));
        rs_ring_publish(&ring, size_of(number));
    }
    return NULL;
}

static void
test_records_arrive_whole_and_in_order(void)
{
    pthread_t writer;

    CHECK(!pthread_create(&writer, NULL, write_all, NULL));
    for (uint32_t number = 0; number < RECORDS; number++) {
        const uint8_t *record;

        while (!(record = rs_ring_peek(&ring))) sched_yield();
        CHECK(!memcmp(record, &number, sizeof(number)));
        for (size_t i = sizeof(number); i < size_of(number); i++) CHECK(record[i] == (uint8_t)number);
        rs_ring_release(&ring, size_of(number));
    }
    CHECK(!pthread_join(writer, NULL));
    CHECK(!rs_ring_peek(&ring));
}

static void
test_a_full_ring_refuses_until_it_is_read(void)
{
    size_t room;

    CHECK(rs_ring_claim(&ring, 4000, &room) == bytes && room == sizeof(bytes));
    rs_ring_publish(&ring, 4000);
    CHECK(!rs_ring_claim(&ring, 97, &room));
    rs_ring_release(&ring, 4000);
    CHECK(rs_ring_claim(&ring, 97, &room) == bytes);
}

int
main(void)
{
    test_records_arrive_whole_and_in_order();
    test_a_full_ring_refuses_until_it_is_read();
    return 0;
}
