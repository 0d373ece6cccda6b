#include "sample/native/machine_state.h"

#include "unwind/x86.h"
#include "vm/private/jit_state.h"

#if RS_CAN_UNWIND
/* A tier needs only the frames up to the nearest Ruby code. */
enum { TIER_STACK_SIZE = 16 << 10, WHOLE_STACK_SIZE = 4 << 20 };

static void
reset(rs_machine_t *machine)
{
    rs_native_t *native = (rs_native_t *)machine;

    rs_jit_lines_reset(native);
    rs_native_stacks_free(native);
    for (size_t i = 0; i < native->addresses.all.count; i++) native->addresses.all.items[i].was_innermost = false;
    native->samples = native->jit_samples = native->unplaced_jit_samples = 0;
}

static void
free_all(rs_machine_t *machine)
{
    rs_native_t *native = (rs_native_t *)machine;

    reset(machine);
    rs_native_export_free(native);
    rs_code_addresses_free(&native->addresses);
    RS_RELEASE(native->native_frames);
    free(native);
}

/* The sampler's own thread has descriptors of its own. On any other, the program must not find ours open. */
static _Thread_local bool is_background;

static void
enter_background(void)
{
    is_background = true;
}

static void
leave_background(void)
{
    rs_machine_close_probe();
}

static void
rest(void)
{
    if (!is_background) rs_machine_close_probe();
}

static size_t
copy_stack(rs_machine_t *machine, const void *context, rs_execution_context_t fiber, uint8_t *room, size_t room_size,
           rs_unwinder_t *copy)
{
    rs_native_t *native = (rs_native_t *)machine;

    if (room_size > native->most_stack_size) room_size = native->most_stack_size;
    rs_machine_capture(context, rs_vm_machine_stack(fiber), room, room_size, copy);
    if (!fiber) rs_machine_capture_unknown_stack(room, room_size, copy);
    return copy->stack.size;
}

static void
load(rs_machine_t *machine, const rs_unwinder_t *copy, rs_execution_context_t fiber)
{
    rs_native_t *native = (rs_native_t *)machine;

    native->unwinder = *copy;
    native->fiber = fiber;
}

/* For classify_return(), which is a callback without state. */
static const rs_native_t *unwinding;

/* Ruby's own code stays mapped, so it can be read where it is. */
static rs_return_kind_t
classify_return(uint64_t address)
{
    enum { CALL_SIZE = 7, FIRST_PAGE = 4096 };
    const rs_code_addresses_t *addresses = &unwinding->addresses;

    if (rs_code_addresses_in_ruby(addresses, address) && rs_code_addresses_in_ruby(addresses, address - CALL_SIZE)) {
        rs_region_t call = {(const uint8_t *)(address - CALL_SIZE), CALL_SIZE, 0};
        return rs_x86_ends_with_indirect_call(call) ? RS_CALLS_JIT_CODE : RS_NOT_CODE;
    }
    if (!unwinding->is_zjit || address < FIRST_PAGE) return RS_NOT_CODE;
    return rs_libraries_find(&addresses->libraries, address) == RS_NONE ? RS_GENERATED_CODE : RS_NOT_CODE;
}

/* FFI stubs and other JITs generate code too. Ruby's JITs keep the fiber in r12, but for the first and last few
 * instructions, which Ruby's own code calls and returns to. */
static rs_step_t
step_over_generated_code(rs_native_t *native, rs_code_address_t *code_address)
{
    rs_unwinder_t *unwinder = &native->unwinder;
    bool holds_fiber = native->fiber && unwinder->registers[RS_R12] == (uintptr_t)native->fiber;
    bool may_be_edge =
        native->fiber && native->native_frames.count == 1 && (native->jit_samples || *native->recording->options.jit);
    uint64_t pointer = unwinder->registers[RS_RSP];

    if (!holds_fiber && !may_be_edge && code_address->vm_function_kind != RS_VM_FUNCTION_JIT_CODE)
        return native->native_frames.count == 1 ? rs_unwind_bare_step(unwinder) : RS_STUCK;

    unwinding = native;

    bool by_frame_pointer =
        native->is_zjit && (holds_fiber || code_address->vm_function_kind == RS_VM_FUNCTION_JIT_CODE);
    rs_step_t step = (by_frame_pointer ? rs_unwind_zjit_step : rs_unwind_yjit_step)(unwinder, classify_return);
    if (holds_fiber || (step == RS_STEPPED && unwinder->registers[RS_RSP] - pointer <= 48))
        code_address->vm_function_kind = RS_VM_FUNCTION_JIT_CODE;
    return step;
}

static void
unwind(rs_native_t *native, size_t most_frames)
{
    rs_code_addresses_t *addresses = &native->addresses;
    bool is_return = false, after_interpreter = false, whole = native->recording->options.native;
    rs_step_t step = RS_STEPPED;

    rs_code_addresses_refresh(addresses);
    for (native->native_frames.count = 0; step == RS_STEPPED && native->native_frames.count < most_frames;) {
        /* A return address may lie past the end of the function that made the call. */
        rs_code_address_t *code_address =
            rs_code_addresses_at(addresses, native->unwinder.registers[RS_RIP] - is_return);

        if (!code_address || !RS_APPEND(native->native_frames, (uint32_t)(code_address - addresses->all.items))) break;
        if (after_interpreter && !addresses->knows_run) rs_code_addresses_learn_run(addresses, code_address);
        if (code_address->has_rule) {
            step = rs_unwind_step(&native->unwinder, &code_address->rule);
        } else if (code_address->library == RS_NONE) {
            step = step_over_generated_code(native, code_address);
        } else if (rs_libraries_is_entry_point(code_address->address)) {
            step = RS_AT_ROOT;
        } else {
            step = is_return ? RS_STUCK : rs_unwind_bare_step(&native->unwinder);
        }
        /* Where the guess was wrong, this is no code at all. */
        native->native_frames.count -=
            step == RS_STUCK && is_return && code_address->library == RS_NONE && !code_address->vm_function_kind;
        is_return = !code_address->rule.is_signal_frame;
        after_interpreter = code_address->vm_function_kind == RS_VM_FUNCTION_INTERPRETER;
        if (!whole && (rs_code_address_runs_ruby(code_address) || code_address->vm_function_kind == RS_VM_FUNCTION_RUN))
            break;
    }
    native->reached_root = step == RS_AT_ROOT;
}

static rs_vm_frame_t *
innermost_of(const rs_stack_copy_t *stack)
{
    return stack->count ? &stack->frames[stack->count - 1] : NULL;
}

static rs_tier_t
tier_of_c_code(rs_native_t *native, const rs_stack_copy_t *stack)
{
    if (!native->fiber) return RS_TIER_EXTENSION;

    uint64_t function = stack->count ? rs_vm_c_function(innermost_of(stack)) : 0;
    return function && !rs_code_addresses_in_ruby(&native->addresses, function) ? RS_TIER_EXTENSION : RS_TIER_VM;
}

/* The depth of the code that runs the innermost Ruby frame, or of the outermost frame. Notes what is on the way. */
static size_t
find_runner(rs_native_t *native, rs_jit_evidence_t *evidence)
{
    size_t depth = 0;

    for (; depth < native->native_frames.count; depth++) {
        const rs_code_address_t *code_address = rs_machine_address(native, depth);

        if (rs_code_address_runs_ruby(code_address) || code_address->vm_function_kind == RS_VM_FUNCTION_RUN) {
            evidence->runner = code_address->vm_function_kind;
            break;
        }
        evidence->is_compiling |= code_address->vm_function_kind == RS_VM_FUNCTION_COMPILER;
        evidence->in_lookup |= code_address->vm_function_kind == RS_VM_FUNCTION_LOOKUP;
        evidence->helpers |= 1U << code_address->helper;
        evidence->first_helper = code_address->helper;
    }
    return depth;
}

/* False unless the JIT code is found to be the innermost frame's. */
static bool
correct_jit_frame(rs_native_t *native, rs_stack_copy_t *stack, size_t depth)
{
    uint64_t address = rs_machine_address(native, depth)->address;

    /* JIT code pushes and pops the frames of C methods itself. */
    if (!depth && stack->count > 1 && !innermost_of(stack)->iseq) {
        memmove(stack->frames + 1, stack->frames, --stack->count * sizeof(*stack->frames));
        memmove(stack->is_entry + RS_MAX_DEPTH - stack->count, stack->is_entry + RS_MAX_DEPTH - stack->count - 1,
                stack->count);
        stack->frames++;
    }
    if (!stack->count || !innermost_of(stack)->iseq) return false;

    bool placed = rs_jit_lines_correct(native, innermost_of(stack), address + (depth > 0), depth > 0);
    if (depth) return placed;
    native->jit_samples++;
    native->unplaced_jit_samples += !placed;
    if (native->recording->options.native) rs_jit_lines_keep_code(native, innermost_of(stack), address);
    return placed;
}

/* YJIT leaves its return address in the frames that it enters. ZJIT does not, but it compiles whole methods. */
static bool
has_left_jit(rs_native_t *native, const rs_stack_copy_t *stack)
{
    return native->is_zjit ? stack->count && rs_vm_is_compiled(innermost_of(stack)) : stack->has_jit_return;
}

static void
count_sample(rs_native_t *native)
{
    native->samples++;
    native->recording->losses[RS_LOSS_CUT_NATIVE_STACKS] += !native->reached_root;
}

static size_t
room_beside(rs_native_t *native, const rs_stack_copy_t *stack)
{
    size_t taken = native->recording->options.native ? stack->count + RS_PSEUDO_FRAMES : 0;

    return taken < RS_MAX_DEPTH ? RS_MAX_DEPTH - taken : 0;
}

static rs_tier_t
complete(rs_machine_t *machine, rs_stack_copy_t *stack, rs_state_t gc_state, rs_jit_reason_t *reason)
{
    rs_native_t *native = (rs_native_t *)machine;
    rs_jit_evidence_t evidence = {0};

    unwind(native, room_beside(native, stack));

    size_t depth = find_runner(native, &evidence);
    rs_vm_function_kind_t runner = evidence.runner;
    if (runner == RS_VM_FUNCTION_JIT_CODE && !evidence.is_compiling)
        evidence.is_placed = correct_jit_frame(native, stack, depth);
    evidence.has_left_jit = runner == RS_VM_FUNCTION_INTERPRETER && has_left_jit(native, stack);
    if (stack->count) *reason = rs_jit_reason_of(native, &evidence, innermost_of(stack));

    rs_tier_t tier = tier_of_c_code(native, stack);
    if (evidence.in_lookup) tier = RS_TIER_LOOKUP;
    if (evidence.is_compiling) tier = RS_TIER_COMPILER;
    if (!depth && runner == RS_VM_FUNCTION_JIT_CODE) tier = RS_TIER_JIT;
    if (!depth && runner == RS_VM_FUNCTION_INTERPRETER)
        tier = evidence.has_left_jit ? RS_TIER_SIDE_EXIT : RS_TIER_INTERPRETER;
    if (native->recording->options.native) {
        count_sample(native);
        rs_native_stacks_merge(native, stack, gc_state, tier == RS_TIER_LOOKUP && !gc_state, false);
    }
    return tier;
}

static bool
complete_collector(rs_machine_t *machine, rs_stack_copy_t *stack, rs_state_t gc_state)
{
    rs_native_t *native = (rs_native_t *)machine;

    if (!native->fiber || !rs_native_stacks_restore_collector(native, stack)) return false;
    unwind(native, room_beside(native, stack));
    count_sample(native);
    rs_native_stacks_merge(native, stack, gc_state, false, true);
    return true;
}

static void
write_details(rs_machine_t *machine, rs_buffer_t *details)
{
    rs_native_t *native = (rs_native_t *)machine;

    rs_doc_put_integer(details, "samples_in_jit_code", (int64_t)native->jit_samples);
    rs_doc_put_integer(details, "samples_without_jit_line", (int64_t)native->unplaced_jit_samples);
    rs_doc_put_flag(details, "jit_reasons", true);
    if (native->has_seen_jit && native->jit_threshold)
        rs_doc_put_integer(details, "jit_call_threshold", *native->jit_threshold);
    if (native->addresses.is_scanned) rs_doc_put_flag(details, "ruby_has_symbols", native->addresses.ruby_has_symbols);
    if (!native->recording->options.native) return;
    rs_doc_put_flag(details, "native", true);
    rs_doc_put_integer(details, "native_samples", (int64_t)native->samples);
}

rs_machine_t *
rs_machine_new(rs_recording_t *recording)
{
    static const rs_machine_t INTERFACE = {
        .reset = reset,
        .free = free_all,
        .enter_background = enter_background,
        .leave_background = leave_background,
        .rest = rest,
        .copy = copy_stack,
        .load = load,
        .complete = complete,
        .keep_collector = rs_machine_keep_collector,
        .complete_collector = complete_collector,
        .write_details = write_details,
        .name_address = rs_machine_name_address,
        .write_code = rs_machine_write_code,
    };
    const char *debug_folder = getenv("RBSIGHT_DEBUG_DIR");
    rs_native_t *native = calloc(1, sizeof(*native));

    if (!native) return NULL;
    native->interface = INTERFACE;
    native->recording = recording;
    native->is_zjit = !strcmp(recording->options.jit, "ZJIT");
    native->has_seen_jit = *recording->options.jit;
    native->jit_threshold = rs_vm_find_jit_threshold(native->is_zjit);
    native->addresses.debug_folder = debug_folder ? strdup(debug_folder) : NULL;
    native->most_stack_size = recording->options.native ? WHOLE_STACK_SIZE : TIER_STACK_SIZE;
    return &native->interface;
}
#endif
