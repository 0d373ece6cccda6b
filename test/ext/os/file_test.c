/* Runs in an empty folder. */
#include "../check.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/windows/gaps.h"

#include <dirent.h>
#include <errno.h>

static const uint8_t BYTES[] = "line\nline\r\n\x1A\0end";

static bool
holds(const char *path, size_t size)
{
    rs_buffer_t read = {0};
    bool same =
        !rs_file_read(path, sizeof(BYTES), UINT64_MAX, &read) && read.size == size && !memcmp(read.bytes, BYTES, size);

    rs_buffer_free(&read);
    return same;
}

static int
entries_of(const char *folder)
{
    DIR *listing = opendir(folder);
    int count = -2;

    CHECK(listing);
    while (readdir(listing)) count++;
    closedir(listing);
    return count;
}

static void
test_a_file_is_replaced_byte_for_byte(void)
{
    const char *path = "one/two/caf\xC3\xA9 \xE6\x97\xA5.rbsight";

    CHECK(rs_file_replace(path, BYTES, 4) == ENOENT);
    rs_file_make_parents(path);
    CHECK(!rs_file_replace(path, BYTES, sizeof(BYTES)) && holds(path, sizeof(BYTES)));
    CHECK(!rs_file_replace(path, BYTES, 4) && holds(path, 4));
    CHECK(entries_of("one/two") == 1);
}

static void
test_a_failure_leaves_nothing_behind(void)
{
    rs_file_make_parents("only/folder/");
    CHECK(rs_file_replace("only/folder", BYTES, 4) != 0);
    CHECK(entries_of("only") == 1);
}

static void
test_a_device_is_written_in_place(void)
{
    int before = entries_of(".");

    CHECK(!rs_file_replace(RS_WINDOWS ? "NUL" : "/dev/null", BYTES, sizeof(BYTES)));
    CHECK(entries_of(".") == before);
}

static void
test_reading_refuses(void)
{
    uint64_t now_ns = rs_clock_epoch_ns(), minute_ns = 60 * RS_NS_PER_SECOND;
    rs_buffer_t read = {0};

    CHECK(!rs_file_replace("source.rb", BYTES, 8));
    CHECK(rs_file_read("missing.rb", 8, UINT64_MAX, &read) == ENOENT);
    CHECK(rs_file_read("source.rb", 7, UINT64_MAX, &read) == EFBIG);
    CHECK(rs_file_read("source.rb", 8, now_ns - minute_ns, &read) != 0);
    CHECK(rs_file_read(".", 1 << 20, UINT64_MAX, &read) != 0 && !read.size);
    CHECK(!rs_file_read("source.rb", 8, now_ns + minute_ns, &read) && read.size == 8);
    rs_buffer_free(&read);
}

static void
test_paths_and_searches(void)
{
    const char text[] = "a./\0./b";

    CHECK(rs_file_is_absolute("/a") && !rs_file_is_absolute("a/b") && !rs_file_is_absolute(""));
    CHECK(rs_file_is_absolute("C:/a") == RS_WINDOWS && !rs_file_is_absolute("C:a"));
    CHECK(memmem(text, 7, "./b", 3) == text + 4 && !memmem(text, 6, "./b", 3) && !memmem(text, 1, "a.", 2));
}

int
main(void)
{
    test_a_file_is_replaced_byte_for_byte();
    test_a_failure_leaves_nothing_behind();
    test_a_device_is_written_in_place();
    test_reading_refuses();
    test_paths_and_searches();
    return 0;
}
