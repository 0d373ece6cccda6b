#include "unwind/unwind.h"

enum { WORD = 8 };

static bool
load(const rs_unwinder_t *unwinder, uint64_t address, uint64_t *value)
{
    if (!rs_region_holds(unwinder->stack, address, WORD)) return false;
    memcpy(value, unwinder->stack.bytes + (address - unwinder->stack.address), WORD);
    return true;
}

static uint64_t
address_of(const rs_unwinder_t *unwinder, rs_location_t location, uint64_t frame_address)
{
    uint64_t base = location.base < RS_REGISTER_COUNT ? unwinder->registers[location.base] : frame_address;

    return base + (uint64_t)location.offset;
}

rs_step_t
rs_unwind_step(rs_unwinder_t *unwinder, const rs_unwind_rule_t *rule)
{
    const uint64_t LARGEST_BASE_FRAME = 256 << 20, end = unwinder->stack.address + unwinder->stack.size;
    uint64_t frame_address = address_of(unwinder, rule->frame_address, 0), values[RS_PRESERVED_COUNT];
    rs_location_kind_t return_kind = rule->saved[RS_PRESERVED_COUNT - 1].kind;

    if (return_kind == RS_LOST) return RS_AT_ROOT;
    if (rule->frame_address.kind == RS_IN_MEMORY && !load(unwinder, frame_address, &frame_address)) return RS_STUCK;
    frame_address += (uint64_t)rule->frame_address_addend;
    if (return_kind == RS_KEPT || frame_address <= unwinder->registers[RS_RSP]) return RS_STUCK;
    /* What Ruby takes for the base of a thread's stack lies inside the frame that starts the thread, which
     * on 3.1 holds the whole Ruby stack too. */
    if (frame_address > end)
        return unwinder->reaches_base && frame_address - end < LARGEST_BASE_FRAME ? RS_AT_ROOT : RS_STUCK;

    for (int i = 0; i < RS_PRESERVED_COUNT; i++) {
        rs_location_t location = rule->saved[i];
        uint64_t address = address_of(unwinder, location, frame_address);

        values[i] = location.kind == RS_IS_VALUE ? address : unwinder->registers[RS_PRESERVED[i]];
        /* An epilogue's rules still name the slots that it has popped. */
        bool popped = address < unwinder->registers[RS_RSP] && RS_PRESERVED[i] != RS_RIP;
        if (location.kind == RS_IN_MEMORY && !popped && !load(unwinder, address, &values[i])) return RS_STUCK;
    }
    if (!values[RS_PRESERVED_COUNT - 1]) return RS_AT_ROOT; /* a fiber's first frame */
    for (int i = 0; i < RS_PRESERVED_COUNT; i++) unwinder->registers[RS_PRESERVED[i]] = values[i];
    unwinder->registers[RS_RSP] = frame_address;
    return RS_STEPPED;
}

rs_step_t
rs_unwind_bare_step(rs_unwinder_t *unwinder)
{
    static const rs_unwind_rule_t AT_ENTRY = {
        .frame_address = {RS_IS_VALUE, RS_RSP, WORD},
        .saved[RS_PRESERVED_COUNT - 1] = {RS_IN_MEMORY, RS_FRAME_ADDRESS, -WORD},
    };

    return rs_unwind_step(unwinder, &AT_ENTRY) == RS_STEPPED ? RS_STEPPED : RS_STUCK;
}

/* Both JITs push r13, r12 and rbx on entry, in that order, from `first_slot` down. */
static rs_step_t
leave_jit_code(rs_unwinder_t *unwinder, uint64_t return_slot, uint64_t first_slot)
{
    static const uint8_t PUSHED[] = {RS_R13, RS_R12, RS_RBX};

    for (size_t i = 0; i < RS_LENGTH(PUSHED) && first_slot - i * WORD >= unwinder->registers[RS_RSP]; i++) {
        load(unwinder, first_slot - i * WORD, &unwinder->registers[PUSHED[i]]);
    }
    load(unwinder, return_slot, &unwinder->registers[RS_RIP]);
    unwinder->registers[RS_RSP] = return_slot + WORD;
    return RS_STEPPED;
}

/* YJIT's methods call each other without touching the machine stack, which holds only registers that it has pushed:
 * three, and more around some calls. So the first word that could be the return address is it. */
rs_step_t
rs_unwind_yjit_step(rs_unwinder_t *unwinder, rs_classify_return_t classify)
{
    enum { MOST_PUSHED = 32 };
    uint64_t slot = unwinder->registers[RS_RSP], word;

    for (int i = 0; i < MOST_PUSHED && load(unwinder, slot, &word); i++, slot += WORD) {
        if (classify(word) != RS_CALLS_JIT_CODE) continue;

        /* With --yjit-perf, and in ZJIT's prologues, a frame pointer comes first. */
        bool framed = i > 0 && unwinder->registers[RS_RBP] == slot - WORD;
        if (framed) load(unwinder, slot - WORD, &unwinder->registers[RS_RBP]);
        return leave_jit_code(unwinder, slot, slot - WORD - (framed ? WORD : 0));
    }
    return RS_STUCK;
}

rs_step_t
rs_unwind_zjit_step(rs_unwinder_t *unwinder, rs_classify_return_t classify)
{
    uint64_t frame = unwinder->registers[RS_RBP], lowest = unwinder->registers[RS_RSP], outer, address;

    while (frame >= lowest && load(unwinder, frame, &outer) && load(unwinder, frame + WORD, &address)) {
        rs_return_kind_t kind = classify(address);

        if (kind == RS_NOT_CODE) break;
        if (kind == RS_CALLS_JIT_CODE) {
            unwinder->registers[RS_RBP] = outer;
            return leave_jit_code(unwinder, frame + WORD, frame - WORD);
        }
        lowest = frame + WORD;
        frame = outer;
    }
    return rs_unwind_yjit_step(unwinder, classify);
}
