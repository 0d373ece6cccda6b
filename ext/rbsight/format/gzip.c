#include "format/gzip.h"

#include "format/crc32.h"
#include "format/huffman.h"

enum {
    MIN_MATCH = 4,
    MAX_MATCH = 258,
    WINDOW = 32768,
    TABLE_SIZE = 1 << 15,
    MOST_TRIES = 32,
    /* After a match this long, a longer one is not worth looking for. */
    GOOD_MATCH = 64,
    END_OF_BLOCK = 256,
    FIRST_LENGTH = 257,
    LONGEST_LENGTH = 285,
    DISTANCE_SYMBOLS = 30,
    WIDTH_SYMBOLS = 19,
    WIDEST_WIDTH = 7,
    BLOCK_TOKENS = 1 << 14,
    MOST_TOKEN_BYTES = 6,
    MOST_HEADER_BYTES = 512
};

/* With a distance of 0, `length` is a literal byte. */
typedef struct {
    uint16_t length, distance;
} token_t;

/* A symbol, and the bits that follow it as they are. */
typedef struct {
    unsigned symbol, extra, extra_width;
} coded_t;

typedef struct {
    const uint8_t *bytes;
    size_t size;
    /* Chains of the places that start with like bytes, each plus 1. All before `indexed` are in them. */
    size_t latest[TABLE_SIZE], earlier[WINDOW], indexed;
    token_t tokens[BLOCK_TOKENS];
    size_t token_count;
    rs_buffer_t *out;
    uint64_t bits;
    unsigned bit_count;
} deflater_t;

static size_t *
chain_of(deflater_t *deflater, size_t at)
{
    uint32_t word;

    memcpy(&word, deflater->bytes + at, MIN_MATCH);
    return &deflater->latest[rs_hash(word) % TABLE_SIZE];
}

/* `at` never goes back. The length is 0 if there is no match. */
static token_t
longest_match(deflater_t *deflater, size_t at)
{
    const uint8_t *here = deflater->bytes + at;
    size_t most = deflater->size - at < MAX_MATCH ? deflater->size - at : MAX_MATCH;
    token_t best = {0};

    if (most < MIN_MATCH) return best;
    for (; deflater->indexed < at; deflater->indexed++) {
        size_t *chain = chain_of(deflater, deflater->indexed);

        deflater->earlier[deflater->indexed % WINDOW] = *chain;
        *chain = deflater->indexed + 1;
    }

    size_t link = *chain_of(deflater, at);
    for (int tries = MOST_TRIES; tries && link && at - link < WINDOW && best.length < most; tries--) {
        const uint8_t *there = deflater->bytes + link - 1;
        size_t length = 0;

        if (there[best.length] == here[best.length]) {
            while (length < most && there[length] == here[length]) length++;
        }
        if (length >= MIN_MATCH && length > best.length) best = (token_t){(uint16_t)length, (uint16_t)(here - there)};
        link = deflater->earlier[(link - 1) % WINDOW];
    }
    return best;
}

/* Fills the block from `at` on, and returns where it ends. A match gives way to a longer one at the next byte. */
static size_t
find_tokens(deflater_t *deflater, size_t at)
{
    token_t match = longest_match(deflater, at);

    for (deflater->token_count = 0; at < deflater->size && deflater->token_count < BLOCK_TOKENS;) {
        token_t next = match.length < GOOD_MATCH ? longest_match(deflater, at + 1) : (token_t){0};

        if (match.length && match.length >= next.length) {
            deflater->tokens[deflater->token_count++] = match;
            at += match.length;
            match = longest_match(deflater, at);
        } else {
            deflater->tokens[deflater->token_count++] = (token_t){deflater->bytes[at++], 0};
            match = next;
        }
    }
    return at;
}

/* A length or distance is coded by its `kept` highest bits. */
static coded_t
by_high_bits(unsigned value, unsigned kept, unsigned first_symbol)
{
    unsigned width = value >> kept ? 32 - (unsigned)__builtin_clz(value) - kept : 0;

    return (coded_t){first_symbol + (width << (kept - 1)) + (value >> width), value & ((1U << width) - 1), width};
}

static coded_t
coded_length(token_t token)
{
    if (!token.distance) return (coded_t){.symbol = token.length};
    if (token.length == MAX_MATCH) return (coded_t){.symbol = LONGEST_LENGTH};
    return by_high_bits(token.length - 3U, 3, FIRST_LENGTH);
}

static coded_t
coded_distance(token_t token)
{
    return by_high_bits(token.distance - 1U, 2, 0);
}

/* The caller has made room. */
static void
put_bits(deflater_t *deflater, uint32_t bits, unsigned count)
{
    deflater->bits |= (uint64_t)bits << deflater->bit_count;
    for (deflater->bit_count += count; deflater->bit_count >= 8; deflater->bit_count -= 8) {
        deflater->out->bytes[deflater->out->size++] = (uint8_t)deflater->bits;
        deflater->bits >>= 8;
    }
}

static void
put_coded(deflater_t *deflater, const rs_huffman_t *code, coded_t coded)
{
    put_bits(deflater, code->codes[coded.symbol], code->widths[coded.symbol]);
    put_bits(deflater, coded.extra, coded.extra_width);
}

/* A block starts with the width of every symbol, in a code of their own. */
static void
put_codes(deflater_t *deflater, const rs_huffman_t *lengths, const rs_huffman_t *distances)
{
    static const uint8_t ORDER[WIDTH_SYMBOLS] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    uint8_t widths[RS_HUFFMAN_SYMBOLS + DISTANCE_SYMBOLS];
    rs_huffman_t code = {0};

    memcpy(widths, lengths->widths, RS_HUFFMAN_SYMBOLS);
    memcpy(widths + RS_HUFFMAN_SYMBOLS, distances->widths, DISTANCE_SYMBOLS);
    for (size_t i = 0; i < sizeof(widths); i++) code.uses[widths[i]]++;
    rs_huffman_assign(&code, WIDTH_SYMBOLS, WIDEST_WIDTH);
    put_bits(deflater, RS_HUFFMAN_SYMBOLS - FIRST_LENGTH, 5);
    put_bits(deflater, DISTANCE_SYMBOLS - 1, 5);
    put_bits(deflater, WIDTH_SYMBOLS - 4, 4);
    for (size_t i = 0; i < WIDTH_SYMBOLS; i++) put_bits(deflater, code.widths[ORDER[i]], 3);
    for (size_t i = 0; i < sizeof(widths); i++) put_coded(deflater, &code, (coded_t){.symbol = widths[i]});
}

static void
put_block(deflater_t *deflater, bool last)
{
    rs_huffman_t lengths = {.uses[END_OF_BLOCK] = 1}, distances = {0};
    const token_t *end = deflater->tokens + deflater->token_count;

    for (const token_t *token = deflater->tokens; token < end; token++) {
        lengths.uses[coded_length(*token).symbol]++;
        if (token->distance) distances.uses[coded_distance(*token).symbol]++;
    }
    rs_huffman_assign(&lengths, RS_HUFFMAN_SYMBOLS, RS_HUFFMAN_WIDEST);
    rs_huffman_assign(&distances, DISTANCE_SYMBOLS, RS_HUFFMAN_WIDEST);
    put_bits(deflater, last, 1);
    put_bits(deflater, 2, 2); /* with codes of its own */
    put_codes(deflater, &lengths, &distances);
    for (const token_t *token = deflater->tokens; token < end; token++) {
        put_coded(deflater, &lengths, coded_length(*token));
        if (token->distance) put_coded(deflater, &distances, coded_distance(*token));
    }
    put_coded(deflater, &lengths, (coded_t){.symbol = END_OF_BLOCK});
}

static void
put_blocks_and_trailer(deflater_t *deflater)
{
    size_t at = 0;

    do {
        at = find_tokens(deflater, at);
        if (!rs_buffer_room(deflater->out, deflater->token_count * MOST_TOKEN_BYTES + MOST_HEADER_BYTES)) return;
        put_block(deflater, at == deflater->size);
    } while (at < deflater->size);
    put_bits(deflater, 0, (8 - deflater->bit_count) % 8);
    put_bits(deflater, rs_crc32(deflater->bytes, deflater->size), 32);
    put_bits(deflater, (uint32_t)deflater->size, 32);
}

void
rs_gzip(rs_buffer_t *out, const uint8_t *bytes, size_t size)
{
    /* Deflated, with no name or time, on an unknown system. */
    static const uint8_t HEADER[] = {0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 255};
    deflater_t *deflater = calloc(1, sizeof(*deflater));

    if (!deflater) {
        out->failed = true;
        return;
    }
    deflater->bytes = bytes;
    deflater->size = size;
    deflater->out = out;
    rs_buffer_add(out, HEADER, sizeof(HEADER));
    put_blocks_and_trailer(deflater);
    free(deflater);
}
