#include "remote/stack.h"

/* How far a stack may grow between the look at its size and the copy. */
enum { SPARE_FRAMES = 24, SPARE_VALUE_BYTES = 2048 };
enum { LARGEST_STACK_BYTES = 64 << 20, MOST_NESTED_BLOCKS = 256, NEAREST_BLOCK_OWNERS = 16, MOST_CODES = 200000 };

/* A VM stack holds values from its start upward, and frames from its end downward. */
typedef struct {
    const rs_remote_vm_t *vm;
    rs_region_t frames, frames_again, values;
    size_t depth, still_depth;
    uint64_t gc_period;
} copy_t;

/* The three words that end at a frame's `ep`. */
typedef struct {
    uint64_t entry, outer, flags;
} env_t;

static const uint8_t *
frame_in(const copy_t *copy, rs_region_t frames, size_t index)
{
    return frames.bytes + frames.size - (index + 1) * copy->vm->layout->frame_size;
}

/* RS_NONE unless `cfp` is a frame in the region. */
static size_t
depth_at(const copy_t *copy, uint64_t cfp)
{
    uint64_t size = copy->frames.address + copy->frames.size - cfp, frame_size = copy->vm->layout->frame_size;

    return size <= copy->frames.size && size % frame_size == 0 ? size / frame_size : RS_NONE;
}

static size_t
count_still_frames(const copy_t *copy, size_t depth_again)
{
    const rs_layout_t *layout = copy->vm->layout;
    size_t count = 0, most = depth_again < copy->depth ? depth_again : copy->depth;

    while (count < most) {
        const uint8_t *first = frame_in(copy, copy->frames, count), *again = frame_in(copy, copy->frames_again, count);

        if (rs_word_in(first, layout->frame_iseq) != rs_word_in(again, layout->frame_iseq) ||
            rs_word_in(first, layout->frame_ep) != rs_word_in(again, layout->frame_ep)) {
            break;
        }
        count++;
        if (rs_word_in(first, layout->frame_pc) != rs_word_in(again, layout->frame_pc)) break;
    }
    return count;
}

static bool
make_room(rs_buffer_t *buffer, uint64_t address, size_t size, rs_region_t *region)
{
    buffer->failed = false;
    *region = (rs_region_t){rs_buffer_room(buffer, size), size, address};
    return region->bytes != NULL;
}

static uint64_t
smaller(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static bool
copy_stack(rs_remote_walker_t *walker, uint64_t thread, uint64_t context, copy_t *copy)
{
    const rs_remote_vm_t *vm = copy->vm;
    const rs_layout_t *layout = vm->layout;
    rs_struct_t fields;

    if (!rs_remote_struct(vm, context, layout->context_size, &fields)) return false;

    uint64_t start = rs_word_in(&fields, layout->context_stack), cfp = rs_word_in(&fields, layout->context_frame);
    uint64_t size = rs_word_in(&fields, layout->context_stack_words) * 8, cfp_again;
    if (rs_word_in(&fields, layout->context_thread) != thread) return false;
    if (!start || !cfp) return true; /* the thread has not begun, or has ended */
    if (size > LARGEST_STACK_BYTES || cfp - start > size) return false;

    /* The innermost frame may be half written. */
    uint64_t used = smaller(rs_remote_word(vm, cfp + layout->frame_sp) - start, cfp - start);
    uint64_t frames = cfp - smaller(cfp - start, (uint64_t)SPARE_FRAMES * layout->frame_size);
    size_t frames_size = start + size - frames, outer = used - smaller(used, SPARE_VALUE_BYTES);
    if (!make_room(&walker->frames, frames, frames_size, &copy->frames) ||
        !make_room(&walker->frames_again, frames, frames_size, &copy->frames_again) ||
        !make_room(&walker->values, start, smaller(used + SPARE_VALUE_BYTES, size), &copy->values)) {
        return false;
    }

    /* What changes fastest is read closest together. */
    size_t inner = smaller(frames_size, 2ULL * SPARE_FRAMES * layout->frame_size);
    uint64_t gc_count = 0;
    uint32_t gc_flags = 0;
    const rs_range_t ranges[] = {
        {context + layout->context_frame, sizeof(cfp), &cfp},
        {frames, inner, walker->frames.bytes},
        {start + outer, copy->values.size - outer, walker->values.bytes + outer},
        {frames + inner, frames_size - inner, walker->frames.bytes + inner},
        {context + layout->context_frame, sizeof(cfp), &cfp_again},
        {frames, frames_size, walker->frames_again.bytes},
        {start, outer, walker->values.bytes},
        {vm->gc_count, vm->gc_count ? sizeof(gc_count) : 0, &gc_count},
        {vm->gc_flags, vm->gc_flags ? sizeof(gc_flags) : 0, &gc_flags},
    };
    if (!vm->memory->read(vm->memory, ranges, RS_LENGTH(ranges))) return false;
    copy->gc_period = rs_remote_gc_period(vm, gc_flags, gc_count);
    copy->depth = depth_at(copy, cfp);
    if (copy->depth == RS_NONE) return false;
    copy->still_depth = count_still_frames(copy, depth_at(copy, cfp_again));
    return true;
}

/* It is on the heap once a Proc has captured it. */
static bool
read_env(const copy_t *copy, uint64_t ep, env_t *env)
{
    uint64_t address = ep - offsetof(env_t, flags);

    if (rs_region_holds(copy->values, address, sizeof(*env))) {
        memcpy(env, copy->values.bytes + (address - copy->values.address), sizeof(*env));
    } else if (!rs_memory_read(copy->vm->memory, address, env, sizeof(*env))) {
        return false;
    }
    return env->flags & 1;
}

/* As rb_vm_frame_method_entry() in vm_insnhelper.c. The method is 0 for code outside any. */
static bool
find_method(const rs_remote_codes_t *codes, const copy_t *copy, uint64_t iseq, env_t env, uint64_t *method)
{
    const rs_remote_vm_t *vm = copy->vm;
    const rs_layout_t *layout = vm->layout;

    for (int i = 0; i < MOST_NESTED_BLOCKS; i++) {
        *method = env.entry;
        if (env.entry && rs_remote_code_is_checked(codes, iseq, env.entry)) return true;

        uint64_t type = env.entry ? rs_remote_word(vm, env.entry) & layout->imemo_mask : 0;

        if (type == layout->imemo_svar) {
            env.entry = rs_remote_word(vm, env.entry + layout->svar_method);
            type = rs_remote_word(vm, env.entry) & layout->imemo_mask;
        }
        *method = type == layout->imemo_method ? env.entry : 0;
        if (*method || env.flags & layout->env_is_local) return true;
        if (!read_env(copy, env.outer & ~3ULL, &env)) return false;
    }
    return false;
}

/* The values are copied a moment after the frames, so a short call's may be gone. Its iseq still tells what it was.
 * But a frame that stands still with another's values is one that the thread was about to overwrite. */
static uint32_t
find_code(rs_remote_codes_t *codes, const copy_t *copy, uint64_t iseq, const env_t *env, bool *is_still)
{
    uint64_t method;
    uint32_t code =
        env && find_method(codes, copy, iseq, *env, &method) ? rs_remote_code(codes, iseq, method) : RS_NONE;

    if (code != RS_NONE && (*is_still || !codes->all.items[code].is_doubtful)) return code;
    *is_still = false;
    return rs_remote_code_as_before(codes, iseq);
}

/* Only the values tell which C method runs. If they are gone, its caller's instruction does. */
static uint32_t
find_c_code(rs_remote_codes_t *codes, const rs_remote_frame_t *frame, const rs_remote_frame_t *caller, bool has_entry,
            bool is_still)
{
    uint32_t code = has_entry ? rs_remote_code(codes, 0, frame->entry) : RS_NONE;

    if (!caller || !caller->place.called_id) return code;
    if (code != RS_NONE && (uint32_t)codes->all.items[code].identity.called_id == caller->place.called_id) {
        rs_remote_note_c_call(codes, caller->pc, code);
        return code;
    }
    return code != RS_NONE && is_still ? code : rs_remote_c_call_as_before(codes, caller->pc);
}

static bool
is_passed_as_block(const copy_t *copy, size_t index, uint64_t iseq)
{
    for (size_t outer = index; outer-- && index - outer <= NEAREST_BLOCK_OWNERS;) {
        if (rs_word_in(frame_in(copy, copy->frames, outer), copy->vm->layout->frame_block) == iseq) return true;
    }
    return false;
}

static bool
is_called_by(const copy_t *copy, size_t index, const rs_remote_frame_t *frame, const rs_remote_frame_t *caller)
{
    if (frame->kind == RS_REMOTE_BLOCK) return !caller->place.called_id && is_passed_as_block(copy, index, frame->iseq);
    if ((frame->kind != RS_REMOTE_METHOD && frame->kind != RS_REMOTE_C) || !frame->called_id) return false;

    bool is_super = !caller->place.called_id && frame->called_id == caller->called_id && frame->self == caller->self;
    return is_super || frame->called_id == caller->place.called_id;
}

/* False if it is torn. */
static bool
describe(rs_remote_codes_t *codes, const copy_t *copy, size_t index, const env_t *env, rs_remote_frame_t *frame)
{
    const rs_layout_t *layout = copy->vm->layout;
    uint64_t magic = frame->flags & layout->magic_mask;
    bool is_still = index < copy->still_depth;
    uint32_t found;

    if (magic == layout->magic_dummy || magic == layout->magic_c_block) return is_still;
    if (frame->iseq) {
        found = find_code(codes, copy, frame->iseq, magic == layout->magic_c_method ? NULL : env, &is_still);
    } else {
        found = find_c_code(codes, frame, index ? frame - 1 : NULL, magic == layout->magic_c_method, is_still);
    }
    if (found == RS_NONE) return false;

    const rs_remote_code_t *code = &codes->all.items[found];
    frame->function = code->function;
    frame->kind = code->kind;
    frame->called_id = (uint32_t)code->identity.called_id;
    if (frame->iseq && !rs_remote_place(codes, found, frame->pc, &frame->place) && index + 1 < copy->depth &&
        index + 1 >= copy->still_depth) {
        return false;
    }
    return is_still || (index && is_called_by(copy, index, frame, frame - 1));
}

static bool
walk(rs_remote_codes_t *codes, const copy_t *copy, rs_remote_stack_t *stack)
{
    const rs_layout_t *layout = copy->vm->layout;
    size_t known = stack->count;

    for (stack->count = 0; stack->count < copy->depth; stack->count++) {
        const uint8_t *bytes = frame_in(copy, copy->frames, stack->count);
        rs_remote_frame_t frame = {.pc = rs_word_in(bytes, layout->frame_pc),
                                   .iseq = rs_word_in(bytes, layout->frame_iseq),
                                   .self = rs_word_in(bytes, layout->frame_self),
                                   .ep = rs_word_in(bytes, layout->frame_ep),
                                   .function = RS_NONE};

        if (!RS_RESERVE(*stack, stack->count + 1)) return false;

        rs_remote_frame_t *kept = &stack->items[stack->count];
        bool is_as_it_was = stack->count < known && !memcmp(kept, &frame, offsetof(rs_remote_frame_t, entry));
        if (is_as_it_was && frame.iseq) continue;

        env_t env;
        bool has_env = read_env(copy, frame.ep, &env);
        if (has_env) {
            frame.entry = env.entry;
            frame.flags = env.flags;
        }
        if (is_as_it_was && kept->entry == frame.entry && kept->flags == frame.flags) continue;
        known = 0;
        *kept = frame;
        if (!describe(codes, copy, stack->count, has_env ? &env : NULL, kept)) return false;
    }
    return true;
}

static bool
has_function(const rs_remote_stack_t *stack)
{
    return stack->count && stack->items[stack->count - 1].function != RS_NONE;
}

bool
rs_remote_read_stack(rs_remote_walker_t *walker, uint64_t thread, uint64_t context, int attempts,
                     rs_remote_stack_t *stack)
{
    rs_remote_codes_t *codes = &walker->codes;

    if (codes->all.count > MOST_CODES) rs_remote_codes_forget(codes);
    for (int i = 0; i < attempts; i++) {
        copy_t copy = {.vm = codes->vm};
        bool is_copied = copy_stack(walker, thread, context, &copy);

        if (!copy.gc_period || copy.gc_period != walker->gc_period) codes->round++;
        walker->gc_period = copy.gc_period;
        if (is_copied && walk(codes, &copy, stack)) return true;
        walker->torn_reads++;
        if (!is_copied || !has_function(stack)) continue;

        /* A thread that was suspended as it pushed a frame stays so for many attempts. */
        bool lacks_innermost = stack->count + 1 == copy.depth;
        if (walker->keeps_callers ? lacks_innermost || stack->count >= copy.still_depth
                                  : lacks_innermost && i + 1 == attempts) {
            return true;
        }
    }
    return false;
}

static bool
is_clause(const rs_remote_stack_t *stack, size_t index)
{
    const rs_remote_frame_t *frame = &stack->items[index];

    return frame->function != RS_NONE && frame->kind == RS_REMOTE_RESCUE && index && frame[-1].function != RS_NONE &&
           frame[-1].kind != RS_REMOTE_C;
}

bool
rs_remote_shown_frame(const rs_remote_stack_t *stack, size_t index, int32_t *line)
{
    if (stack->items[index].function == RS_NONE || is_clause(stack, index)) return false;
    while (index + 1 < stack->count && is_clause(stack, index + 1)) index++;
    *line = stack->items[index].place.line;
    return true;
}

void
rs_remote_walker_free(rs_remote_walker_t *walker)
{
    rs_remote_codes_free(&walker->codes);
    rs_buffer_free(&walker->frames);
    rs_buffer_free(&walker->frames_again);
    rs_buffer_free(&walker->values);
}
