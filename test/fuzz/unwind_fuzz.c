/* Any bytes as unwind tables, registers and a stack: a walk must end, and read nothing outside them. */
#include "unwind/unwind.h"

static rs_return_kind_t
classify(uint64_t address)
{
    return (rs_return_kind_t)(address % 3);
}

static rs_region_t
take(rs_cursor_t *input, uint64_t address)
{
    rs_region_t region = rs_cursor_split(input, rs_cursor_unsigned(input, 2) % (input->rest.size + 1)).rest;
    uint8_t *copy = malloc(region.size + !region.size); /* apart, so that ASan sees a step out of it */

    if (region.size) memcpy(copy, region.bytes, region.size);
    return (rs_region_t){copy, region.size, address};
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    enum { INDEX_AT = 0x1000, FRAMES_AT = 0x1100, STACK_AT = 0x4000 };
    rs_cursor_t input = {{bytes, size, 0}, false};
    rs_unwinder_t unwinder = {.reaches_base = rs_cursor_byte(&input) & 1};
    rs_eh_frame_t tables;
    rs_unwind_rule_t rule;

    for (int i = 0; i < RS_REGISTER_COUNT; i++) unwinder.registers[i] = (uint64_t)rs_cursor_signed(&input, 2);
    tables.index = take(&input, INDEX_AT);
    tables.frames = take(&input, FRAMES_AT);
    unwinder.stack = take(&input, STACK_AT);
    rs_eh_frame_address(tables.index);
    for (rs_step_t step = RS_STEPPED; step == RS_STEPPED;) {
        uint64_t pointer = unwinder.registers[RS_RSP], address = unwinder.registers[RS_RIP];

        if (rs_eh_frame_find(&tables, address, &rule)) {
            step = rs_unwind_step(&unwinder, &rule);
        } else if (address % 4 == 0) {
            step = rs_unwind_bare_step(&unwinder);
        } else {
            step = (address & 1 ? rs_unwind_yjit_step : rs_unwind_zjit_step)(&unwinder, classify);
        }
        if (step == RS_STEPPED ? unwinder.registers[RS_RSP] <= pointer : unwinder.registers[RS_RSP] != pointer) abort();
    }
    free((void *)tables.index.bytes);
    free((void *)tables.frames.bytes);
    free((void *)unwinder.stack.bytes);
    return 0;
}
