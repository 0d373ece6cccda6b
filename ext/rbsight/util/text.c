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

void
rs_text_add(rs_buffer_t *out, const void *bytes, size_t size, const char *encoding)
{
    bool wide = encoding && !strncmp(encoding, "UTF-", 4) && encoding[4] != '8';
    bool foreign = wide || (encoding && strcmp(encoding, "UTF-8") != 0 && !rs_utf8_is_ascii(bytes, size));

    if (!foreign || !add_converted(out, bytes, size, encoding)) rs_utf8_add_scrubbed(out, bytes, size);
}
