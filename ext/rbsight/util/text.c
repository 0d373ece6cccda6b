#include "util/text.h"

#include "util/utf8.h"

#ifdef HAVE_ICONV_OPEN
#include <iconv.h>
#include <strings.h>

static bool
add_converted(rs_buffer_t *out, const void *bytes, size_t size, const char *encoding)
{
    /* iconv's Shift_JIS turns a backslash into a yen sign; its superset does not. */
    iconv_t converter = iconv_open("UTF-8", strcasecmp(encoding, "Shift_JIS") ? encoding : "CP932");

    if ((intptr_t)converter == -1) return false;

    size_t room = size * 4, left = room;
    char *input = (char *)bytes, *output = (char *)rs_buffer_room(out, room);
    bool converted = output && iconv(converter, &input, &size, &output, &left) != (size_t)-1;
    if (converted) out->size += room - left;
    iconv_close(converter);
    return converted;
}
#else
#define add_converted(out, bytes, size, encoding) false
#endif

/* Deferred text is OPEN, the encoding, OPEN, the bytes and CLOSE. No UTF-8 has these three. Among the bytes, each of
 * them and NUL is written as ESCAPE and a digit. */
enum { ESCAPE = 0xFD, CLOSE = 0xFE, OPEN = 0xFF };

static void
add_byte(rs_buffer_t *out, uint8_t byte)
{
    rs_buffer_add(out, &byte, 1);
}

/* An ASCII start stays outside, so that it can be compared. */
static void
defer(rs_buffer_t *out, const uint8_t *bytes, size_t size, const char *encoding, bool wide)
{
    size_t at = 0;

    while (!wide && at < size && bytes[at] < 0x80) at++;
    rs_utf8_add_scrubbed(out, bytes, at);
    add_byte(out, OPEN);
    rs_buffer_add_text(out, encoding);
    add_byte(out, OPEN);
    for (; at < size; at++) {
        bool is_special = !bytes[at] || bytes[at] >= ESCAPE;

        if (is_special) add_byte(out, ESCAPE);
        add_byte(out, is_special ? (uint8_t)(bytes[at] - ESCAPE + '0') : bytes[at]);
    }
    add_byte(out, CLOSE);
}

/* From just after the first OPEN. Returns where it ends. */
static const uint8_t *
add_marked(rs_buffer_t *out, const uint8_t *at, const uint8_t *end)
{
    rs_buffer_t raw = {0};

    for (; at < end && *at != OPEN; at++) add_byte(&raw, *at);
    add_byte(&raw, 0);

    size_t start = raw.size;
    for (at += at < end; at < end && *at != CLOSE; at++)
        add_byte(&raw, *at == ESCAPE && at + 1 < end ? (uint8_t)(*++at - '0' + ESCAPE) : *at);
    out->failed |= raw.failed;
    if (!raw.failed) rs_text_add(out, raw.bytes + start, raw.size - start, (const char *)raw.bytes);
    rs_buffer_free(&raw);
    return at + (at < end);
}

void
rs_text_add_deferred(rs_buffer_t *out, const void *bytes, size_t size)
{
    for (const uint8_t *at = bytes, *end = at + size; at < end;) {
        const uint8_t *open = memchr(at, OPEN, (size_t)(end - at));

        rs_buffer_add(out, at, (size_t)((open ? open : end) - at));
        at = open ? add_marked(out, open + 1, end) : end;
    }
}

void
rs_text_add(rs_buffer_t *out, const void *bytes, size_t size, const char *encoding)
{
    bool wide = encoding && !strncmp(encoding, "UTF-", 4) && encoding[4] != '8';
    bool foreign = wide || (encoding && strcmp(encoding, "UTF-8") != 0 && !rs_utf8_is_ascii(bytes, size));

    if (foreign && out->defers_conversion) {
        defer(out, bytes, size, encoding, wide);
    } else if (!foreign || !add_converted(out, bytes, size, encoding)) {
        rs_utf8_add_scrubbed(out, bytes, size);
    }
}
