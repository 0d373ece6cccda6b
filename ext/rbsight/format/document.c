#include "format/document.h"

enum { MAX_VARINT_SIZE = 10, COLUMN_CHUNK = 4096, DELTA_TRIAL_STEP = 16 };

/* Values are unsigned here so that differences wrap instead of overflowing. */
static inline uint64_t
zigzag(uint64_t value)
{
    return value << 1 ^ (0 - (value >> 63));
}

static inline uint64_t
unzigzag(uint64_t value)
{
    return value >> 1 ^ (0 - (value & 1));
}

static inline uint8_t *
put_varint(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static void
add_head(rs_buffer_t *doc, rs_doc_tag_t tag, uint64_t number)
{
    uint8_t head[1 + MAX_VARINT_SIZE] = {(uint8_t)tag};

    rs_buffer_add(doc, head, (size_t)(put_varint(head + 1, number) - head));
}

void
rs_doc_tag(rs_buffer_t *doc, rs_doc_tag_t tag)
{
    rs_buffer_add(doc, &(uint8_t){(uint8_t)tag}, 1);
}

void
rs_doc_integer(rs_buffer_t *doc, int64_t value)
{
    add_head(doc, RS_DOC_INTEGER, zigzag((uint64_t)value));
}

void
rs_doc_bytes(rs_buffer_t *doc, const void *utf8, size_t size)
{
    add_head(doc, RS_DOC_TEXT, size);
    rs_buffer_add(doc, utf8, size);
}

void
rs_doc_text(rs_buffer_t *doc, const char *utf8)
{
    rs_doc_bytes(doc, utf8, strlen(utf8));
}

static bool
deltas_are_shorter(const int64_t *values, size_t count)
{
    int64_t saved_bits = 0;

    for (size_t i = 1; i < count; i += DELTA_TRIAL_STEP) {
        uint64_t value = (uint64_t)values[i];
        saved_bits += __builtin_clzll(zigzag(value - (uint64_t)values[i - 1]) | 1) - __builtin_clzll(zigzag(value) | 1);
    }
    return saved_bits > 0;
}

void
rs_doc_column(rs_buffer_t *doc, const int64_t *values, size_t count)
{
    bool deltas = deltas_are_shorter(values, count);
    uint64_t base = 0;

    add_head(doc, deltas ? RS_DOC_DELTA_COLUMN : RS_DOC_COLUMN, count);
    for (size_t i = 0; i < count;) {
        size_t stop = count - i < COLUMN_CHUNK ? count : i + COLUMN_CHUNK;
        uint8_t *start = rs_buffer_room(doc, (stop - i) * MAX_VARINT_SIZE), *out = start;

        if (!start) return;
        for (; i < stop; i++) {
            out = put_varint(out, zigzag((uint64_t)values[i] - base));
            if (deltas) base = (uint64_t)values[i];
        }
        doc->size += (size_t)(out - start);
    }
}

void
rs_doc_open(rs_buffer_t *doc, const char *key, rs_doc_tag_t tag)
{
    rs_doc_text(doc, key);
    rs_doc_tag(doc, tag);
}

void
rs_doc_put_integer(rs_buffer_t *doc, const char *key, int64_t value)
{
    rs_doc_text(doc, key);
    rs_doc_integer(doc, value);
}

void
rs_doc_put_text(rs_buffer_t *doc, const char *key, const char *utf8)
{
    rs_doc_text(doc, key);
    rs_doc_text(doc, utf8);
}

void
rs_doc_put_flag(rs_buffer_t *doc, const char *key, bool value)
{
    rs_doc_open(doc, key, value ? RS_DOC_TRUE : RS_DOC_FALSE);
}

void
rs_doc_put_column(rs_buffer_t *doc, const char *key, const int64_t *values, size_t count)
{
    rs_doc_text(doc, key);
    rs_doc_column(doc, values, count);
}

static inline bool
take_varint(rs_doc_reader_t *reader, uint64_t *value)
{
    uint64_t sum = 0;

    for (int shift = 0; shift < 64 && reader->next < reader->end; shift += 7) {
        uint8_t byte = *reader->next++;

        sum |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            *value = sum;
            return true;
        }
    }
    return false;
}

bool
rs_doc_read(rs_doc_reader_t *reader, rs_doc_token_t *token)
{
    uint64_t number;

    if (reader->next == reader->end || *reader->next > RS_DOC_DELTA_COLUMN) return false;
    *token = (rs_doc_token_t){.tag = (rs_doc_tag_t)*reader->next++};
    if (token->tag < RS_DOC_INTEGER || token->tag == RS_DOC_LIST || token->tag == RS_DOC_MAP) return true;
    if (!take_varint(reader, &number)) return false;
    if (token->tag == RS_DOC_INTEGER) {
        token->integer = (int64_t)unzigzag(number);
        return true;
    }
    if (number > (uint64_t)(reader->end - reader->next)) return false;
    token->size = (size_t)number;
    token->bytes = reader->next;
    if (token->tag == RS_DOC_TEXT) reader->next += number;
    return true;
}

bool
rs_doc_read_column(rs_doc_reader_t *reader, const rs_doc_token_t *token, int64_t *values)
{
    rs_doc_reader_t local = *reader; /* stays in registers */
    bool deltas = token->tag == RS_DOC_DELTA_COLUMN;
    uint64_t base = 0, number;

    for (size_t i = 0; i < token->size; i++) {
        if (!take_varint(&local, &number)) return false;
        values[i] = (int64_t)(base + unzigzag(number));
        if (deltas) base = (uint64_t)values[i];
    }
    *reader = local;
    return true;
}

uint64_t
rs_doc_size_when_read(rs_doc_reader_t reader)
{
    enum { WORD = 8, OBJECT = 40, MAP = 160 };
    uint64_t size = 0;

    for (rs_doc_token_t token; rs_doc_read(&reader, &token);) {
        size += WORD;
        if (token.tag == RS_DOC_LIST) size += OBJECT;
        if (token.tag == RS_DOC_MAP) size += MAP;
        if (token.tag == RS_DOC_TEXT) size += token.size;
        if (token.tag != RS_DOC_COLUMN && token.tag != RS_DOC_DELTA_COLUMN) continue;
        size += OBJECT + token.size * WORD;
        for (size_t left = token.size; left && reader.next < reader.end;) left -= *reader.next++ < 0x80;
    }
    return size;
}
