/* Any bytes as the saved memory of a Ruby process: reading ends, and writes a well-formed document. */
#include "format/document.h"
#include "remote/dump.h"
#include "remote/sampler.h"

static void
check(rs_buffer_t *doc)
{
    rs_doc_reader_t reader = {doc->bytes, doc->bytes + doc->size};
    rs_doc_token_t token;
    long depth = 0;

    while (reader.next != reader.end) {
        if (!rs_doc_read(&reader, &token)) abort();
        depth += (token.tag == RS_DOC_LIST || token.tag == RS_DOC_MAP) - (token.tag == RS_DOC_END);
        if (token.tag != RS_DOC_COLUMN && token.tag != RS_DOC_DELTA_COLUMN) continue;

        int64_t *values = calloc(token.size + 1, sizeof(*values));
        if (!values || !rs_doc_read_column(&reader, &token, values)) abort();
        free(values);
    }
    if (depth) abort();
    rs_buffer_free(doc);
}

static void
dump_and_sample(const rs_remote_vm_t *vm)
{
    rs_remote_sampler_t sampler;
    rs_buffer_t doc = {0};

    if (rs_remote_dump(vm, &doc)) check(&doc);
    if (rs_remote_sampler_init(&sampler, vm, (rs_remote_options_t){.interval_ns = 1, .most_nodes = 24}, 0)) {
        rs_remote_sample(&sampler, 1);
        rs_remote_sample(&sampler, 2);
        rs_remote_sampler_take(&sampler, &doc);
        check(&doc);
    }
    rs_remote_sampler_free(&sampler);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    rs_remote_roots_t roots;
    rs_remote_vm_t vm;

    if (size < sizeof(roots)) return 0;
    memcpy(&roots, bytes, sizeof(roots));

    rs_memory_reader_t memory = rs_memory_saved(bytes + sizeof(roots), size - sizeof(roots));
    if (rs_remote_open(&vm, &memory, roots) == RS_VM_FOUND) dump_and_sample(&vm);
    rs_memory_free(&memory);
    return 0;
}

/* Most changes to the size of the bytes would only break the framing of all that follows, so this keeps it: it changes
 * a few bytes, or copies a word from elsewhere, which makes wrong pointers and circles. */
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

size_t
LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    enum { HEADER = 12, WORD = 8, MOST = 4096 };
    static size_t words[MOST];
    size_t count = 0;

    for (size_t at = sizeof(rs_remote_roots_t); at + HEADER <= size;) {
        size_t length = rs_int_in(bytes, at + WORD), end = at + HEADER + length;

        /* Of a stack, the last words are the ones in use. */
        for (size_t i = 0; end <= size && i < length / WORD && i < 32 && count < MOST; i++) {
            words[count++] = at + HEADER + (length / WORD - 1 - i) * WORD;
        }
        at = end;
    }
    if (!count || seed % 16 == 0) return LLVMFuzzerMutate(bytes, size, room);

    uint8_t *word = bytes + words[rs_hash(seed) % count];
    if (seed % 2) {
        memmove(word, bytes + words[rs_hash(seed + 1ULL) % count], WORD);
    } else {
        LLVMFuzzerMutate(word, WORD, WORD);
    }
    return size;
}
