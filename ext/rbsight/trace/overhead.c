#include "trace/overhead.h"

#include "os/clock.h"

/* Untraced, the interpreter runs operators, attribute readers and the simplest builtins without a frame. The kinds
 * before C_CALL are those that fire Ruby's events. */
typedef enum {
    RUBY_CALL,
    BUILTIN,
    BLOCK,
    DEFINED,
    C_CALL,
    OPERATOR,
    ATTRIBUTE,
    KIND_COUNT,
    NO_CALL = KIND_COUNT
} kind_t;

typedef rs_call_cost_t cost_t;
_Static_assert(RS_CALL_KINDS == NO_CALL + 1, "a cost for each kind");

enum { ROUNDS = 21, RUNS_PER_ROUND = 24, CALLS_PER_RUN = 6, ENOUGH_CALLS = 2000 };

/* Calls in real code overlap in the processor a little better than the probes' do. */
static const double LEAST_SHARE = 0.85;

static const char *const PROBES[KIND_COUNT] = {"ruby_calls", "builtins",  "blocks",    "defined_calls",
                                               "c_calls",    "operators", "attributes"};

/* Operators whose own work takes next to no time: what they seem to take is the cost of tracing them. */
static const char *const TRIVIAL_OPERATORS[] = {
    "Integer#+", "Integer#-",     "Integer#<",     "Integer#>",      "Integer#<=",    "Integer#>=",   "Integer#==",
    "Integer#&", "Integer#|",     "Integer#succ",  "Array#length",   "Array#size",    "Array#empty?", "Kernel#nil?",
    "Symbol#==", "NilClass#nil?", "BasicObject#!", "BasicObject#==", "String#empty?", "Hash#empty?",  "Hash#size",
};
static const char *const OTHER_OPERATORS[] = {
    "Integer#*", "Integer#/", "Integer#%",   "Integer#[]",    "Float#+",     "Float#-",        "Float#*",   "Float#/",
    "Float#%",   "Float#<",   "Float#>",     "Float#<=",      "Float#>=",    "Float#==",       "Array#[]",  "Array#[]=",
    "Array#<<",  "Array#+",   "Hash#[]",     "Hash#[]=",      "Hash#length", "String#+",       "String#<<", "String#==",
    "String#=~", "Regexp#=~", "String#size", "String#length", "String#succ", "BasicObject#!=",
};

static const VALUE ONE = INT2FIX(1);
static double untraced_ns[KIND_COUNT];

static int
compare_doubles(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

/* A busy machine slows some rounds down. The fast ones keep the kinds in proportion. */
static double
lower_quartile(double *rounds)
{
    qsort(rounds, ROUNDS, sizeof(*rounds), compare_doubles);
    return rounds[ROUNDS / 4];
}

static VALUE
block_for(VALUE probes, const char *name)
{
    return name == PROBES[BLOCK] ? rb_const_get(probes, rb_intern("BLOCK")) : Qnil;
}

static void
run_probe(VALUE probes, const char *name)
{
    ID id = rb_intern(name);
    VALUE block = block_for(probes, name);

    for (int run = 0; run < RUNS_PER_ROUND; run++) rb_funcall_with_block(probes, id, 1, &ONE, block);
}

static double
time_probe_ns(VALUE probes, const char *name)
{
    uint64_t start = rs_clock_fine_ns();

    run_probe(probes, name);
    return (double)(rs_clock_fine_ns() - start) / RUNS_PER_ROUND;
}

/* In fewer runs than it takes a JIT to compile the probe. */
static double
time_interpreted_probe_ns(VALUE probes, const char *name)
{
    enum { EARLY_ROUNDS = 4, EARLY_RUNS = 6 };
    ID id = rb_intern(name);
    VALUE block = block_for(probes, name);
    uint64_t best_ns = UINT64_MAX;

    for (int round = 0; round < EARLY_ROUNDS; round++) {
        uint64_t start = rs_clock_fine_ns();
        for (int run = 0; run < EARLY_RUNS; run++) rb_funcall_with_block(probes, id, 1, &ONE, block);

        uint64_t took_ns = rs_clock_fine_ns() - start;
        if (took_ns < best_ns) best_ns = took_ns;
    }
    return (double)best_ns / EARLY_RUNS;
}

void
rs_costs_time_untraced(VALUE probes)
{
    /* A JIT compiles the probes' empty calls away. Real code seldom gains more than this from it. */
    const double MOST_JIT_GAIN = 3;
    static bool timed;

    if (timed) return;

    double interpreted_empty = time_interpreted_probe_ns(probes, "nothing"), floor_ns[KIND_COUNT];
    double empty[ROUNDS], rounds[KIND_COUNT][ROUNDS];
    for (int kind = 0; kind < KIND_COUNT; kind++)
        floor_ns[kind] = (time_interpreted_probe_ns(probes, PROBES[kind]) - interpreted_empty) / MOST_JIT_GAIN;
    for (int round = 0; round < ROUNDS; round++) {
        empty[round] = time_probe_ns(probes, "nothing");
        for (int kind = 0; kind < KIND_COUNT; kind++) rounds[kind][round] = time_probe_ns(probes, PROBES[kind]);
    }
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        double probe_ns = lower_quartile(rounds[kind]) - lower_quartile(empty);

        untraced_ns[kind] = (probe_ns > floor_ns[kind] ? probe_ns : floor_ns[kind]) / CALLS_PER_RUN;
    }
    timed = true;
}

static cost_t
trace_probe(rs_recording_t *recording, kind_t kind)
{
    const double calls = RUNS_PER_ROUND * CALLS_PER_RUN;
    cost_t traced = {0};

    for (size_t i = 0; i < recording->tree.nodes.count; i++) {
        recording->tree.nodes.items[i].count = recording->tree.nodes.items[i].amount = 0;
    }
    run_probe(recording->options.probes, PROBES[kind]);
    /* Other threads may have run too, but hardly with these very counts. */
    for (size_t i = 1; i < recording->tree.nodes.count; i++) {
        const rs_node_t *node = &recording->tree.nodes.items[i];

        if (node->count == RUNS_PER_ROUND) traced.in_caller += (double)node->amount / calls;
        if (node->count == RUNS_PER_ROUND * CALLS_PER_RUN / (kind == BLOCK ? 1 : 2))
            traced.in_callee += (double)node->amount / calls;
    }
    return traced;
}

static double
at_least_zero(double value)
{
    return value > 0 ? value : 0;
}

void
rs_costs_calibrate(rs_trace_t *trace, rs_recording_t *recording)
{
    int kinds = recording->options.c_calls ? KIND_COUNT : C_CALL;
    double in_callee[KIND_COUNT][ROUNDS], in_caller[KIND_COUNT][ROUNDS];
    uint64_t start_ns = rs_clock_monotonic_ns(), start_tsc = rs_clock_tsc();

    for (int round = 0; round < ROUNDS; round++) {
        for (int kind = 0; kind < kinds; kind++) {
            cost_t traced = trace_probe(recording, (kind_t)kind);
            in_callee[kind][round] = traced.in_callee;
            in_caller[kind][round] = traced.in_caller;
        }
    }

    double units_per_ns = 1;
    if (trace->now == rs_trace_tsc) {
        units_per_ns = (double)(rs_clock_tsc() - start_tsc) / (double)(rs_clock_monotonic_ns() - start_ns);
    }
    for (int kind = 0; kind < kinds; kind++) {
        double own = at_least_zero(untraced_ns[kind]) * units_per_ns, own_in_callee = kind >= OPERATOR ? 0 : own / 2;

        trace->costs.least[kind] = (cost_t){own_in_callee, own - own_in_callee};
        trace->costs.traced[kind].in_callee =
            at_least_zero(lower_quartile(in_callee[kind]) - trace->costs.least[kind].in_callee);
        /* The probe is a Ruby method itself, and holds the cost of its own call too. */
        trace->costs.traced[kind].in_caller = at_least_zero(
            lower_quartile(in_caller[kind]) - trace->costs.least[kind].in_caller -
            (trace->costs.traced[RUBY_CALL].in_callee + trace->costs.least[RUBY_CALL].in_callee) / CALLS_PER_RUN);
    }
}

void
rs_costs_split(rs_trace_t *trace, bool keep_system)
{
    enum { READS = 64 };
    uint64_t start = rs_clock_cpu_ns();

    for (int i = 1; i < READS; i++) rs_clock_cpu_ns();

    double system_call = (double)(rs_clock_cpu_ns() - start) / READS;
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        cost_t rest = {at_least_zero(trace->costs.traced[kind].in_callee - system_call),
                       at_least_zero(trace->costs.traced[kind].in_caller - system_call)};
        cost_t in_kernel = {system_call, system_call};

        if (keep_system) trace->costs.least[kind] = (cost_t){0};
        trace->costs.traced[kind] = keep_system ? in_kernel : rest;
    }
}

static bool
is_listed(const char *name, const char *const *list, size_t count)
{
    while (count--) {
        if (!strcmp(name, list[count])) return true;
    }
    return false;
}

typedef struct {
    kind_t kind;
    bool trivial;
} frame_cost_t;

static frame_cost_t
classify(const rs_names_t *names, uint32_t frame)
{
    const rs_function_t *function = rs_names_function_of(names, frame);

    if (!function || function->key.kind == RS_FUNCTION_VM) return (frame_cost_t){NO_CALL, false};
    if (function->is_attribute) return (frame_cost_t){ATTRIBUTE, false};
    if (function->has_block_as_body) return (frame_cost_t){DEFINED, false};

    const char *name = rs_names_text(names, function->key.name);
    if (rs_trace_is_block(name)) return (frame_cost_t){BLOCK, false};
    if (function->key.kind == RS_FUNCTION_RUBY) {
        bool builtin = !strncmp(rs_names_text(names, function->key.file), "<internal:", strlen("<internal:"));
        return (frame_cost_t){builtin ? BUILTIN : RUBY_CALL, false};
    }

    bool trivial = is_listed(name, TRIVIAL_OPERATORS, RS_LENGTH(TRIVIAL_OPERATORS));
    bool inlined = trivial || is_listed(name, OTHER_OPERATORS, RS_LENGTH(OTHER_OPERATORS));
    return (frame_cost_t){inlined ? OPERATOR : C_CALL, trivial};
}

static double
cpu_wait_of(const rs_trace_t *trace, size_t node)
{
    const uint64_t *sum = rs_map_find(&trace->cpu_waited, node + 1, 0);

    return sum ? (double)*sum : 0;
}

/* Operators that took far longer than the probes' did real work, on big integers say. */
static bool
did_no_work(const rs_trace_t *trace, const rs_node_t *node, const frame_cost_t *frames, double spent)
{
    return frames[node->frame].trivial && spent <= 2.5 * trace->costs.traced[OPERATOR].in_callee * (double)node->count;
}

/* The probes ran for milliseconds, with warm caches. The program's own trivial operators show how much more expensive
 * or cheaper an event was on average while it ran. */
static double
drift(rs_trace_t *trace, const rs_tree_t *tree, const frame_cost_t *frames, const int64_t *waited)
{
    double expected = trace->costs.traced[OPERATOR].in_callee, calls = 0, spent = 0;

    for (size_t i = 1; i < tree->nodes.count; i++) {
        const rs_node_t *node = &tree->nodes.items[i];
        double amount = (double)((int64_t)node->amount - waited[i]) - cpu_wait_of(trace, i);

        if (!node->count || !did_no_work(trace, node, frames, amount)) continue;
        calls += (double)node->count;
        spent += amount;
    }
    return calls >= ENOUGH_CALLS && expected > 0 ? spent / calls / expected : 1;
}

/* Calls past the node limit have their time in a "(truncated)" node, and their counts in a list without time. */
static cost_t
cost_of_truncated_calls(rs_trace_t *trace, const rs_tree_t *tree, const frame_cost_t *frames)
{
    double calls = 0;
    cost_t sum = {0};

    for (size_t i = 1; i < tree->nodes.count; i++) {
        const rs_node_t *node = &tree->nodes.items[i];
        if (node->amount || frames[node->frame].kind == NO_CALL) continue;
        calls += (double)node->count;
        sum.in_callee += (double)node->count * trace->costs.traced[frames[node->frame].kind].in_callee;
        sum.in_caller += (double)node->count * trace->costs.traced[frames[node->frame].kind].in_caller;
    }
    return calls > 0 ? (cost_t){(sum.in_callee + sum.in_caller) / calls, 0} : sum;
}

void
rs_costs_estimate(rs_trace_t *trace, const rs_recording_t *recording, const int64_t *waited, int64_t *overhead)
{
    const rs_tree_t *tree = &recording->tree;
    size_t frame_count = rs_pool_count(&recording->names.frames);
    frame_cost_t *frames = calloc(frame_count, sizeof(*frames));
    struct {
        double cost, least;
    } *of_callees = frames ? calloc(tree->nodes.count, sizeof(*of_callees)) : NULL;

    for (uint32_t i = 0; of_callees && i < frame_count; i++) frames[i] = classify(&recording->names, i);

    double scale = of_callees ? drift(trace, tree, frames, waited) : 1;
    bool any_truncated = of_callees && recording->losses[RS_LOSS_TRUNCATED_CALLS];
    cost_t truncated = any_truncated ? cost_of_truncated_calls(trace, tree, frames) : (cost_t){0};
    for (size_t i = tree->nodes.count - 1; of_callees && i; i--) {
        const rs_node_t *node = &tree->nodes.items[i];
        kind_t kind = frames[node->frame].kind;
        if (kind == BUILTIN && of_callees[i].cost > 0) kind = RUBY_CALL; /* it calls others, so it has a frame */

        cost_t cost = node->frame == RS_TRUNCATED ? truncated : trace->costs.traced[kind];
        double calls = scale * (double)node->count, cpu_wait = cpu_wait_of(trace, i);
        double spent = (double)((int64_t)node->amount - waited[i]) - cpu_wait;

        if (spent <= 0) continue;

        double real = calls * trace->costs.least[kind].in_callee + of_callees[i].least;
        double removable = at_least_zero(spent - LEAST_SHARE * real);
        double estimate = calls * cost.in_callee + of_callees[i].cost;
        double removed = did_no_work(trace, node, frames, spent) ? spent : estimate < removable ? estimate : removable;
        /* A wait for a CPU strikes the tracer's work and the program's alike. */
        overhead[i] = (int64_t)(removed * (1 + cpu_wait / spent));
        /* Where the split between callee and caller is off, what the callee cannot pay the caller does. */
        of_callees[node->parent].cost += calls * cost.in_caller + at_least_zero(calls * cost.in_callee - removable);
        of_callees[node->parent].least += calls * trace->costs.least[kind].in_caller;
    }
    free(of_callees);
    free(frames);
}
