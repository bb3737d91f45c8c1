/* In kernels made at random, copies count just what the interpreter saw the originals do. */
#include "support/interpreter.h"
#include "unit/count/scenario.h"
#include "unit/testing.h"

enum {
    ROUNDS = 150,
    PHRASES = 30, /* runs of instructions that no branch enters */
    R_TEMPORARY = 2,
    R_LOADED = 3,
    R_FLOAT = 6,
    R_POINTER = 8,
    R_TRIPS = 10,
};

struct author {
    uint64_t seed;
    unsigned predicate_count;
    struct sass_word body[LONGEST_BODY];
    size_t length, starts[PHRASES + 1];
    struct {
        size_t at, phrase;
    } branches[PHRASES];
    size_t branch_count;
};

static unsigned pick(struct author *author, unsigned choices) {
    return next_random(&author->seed) % choices;
}

static uint8_t any_predicate(struct author *author) {
    return pick(author, author->predicate_count);
}

static uint8_t any_guard(struct author *author) {
    return pick(author, 2) ? ALWAYS : any_predicate(author) | NOT * pick(author, 2);
}

static void say(struct author *author, struct sass_word word) {
    author->body[author->length++] = word;
}

static void say_guarded(struct author *author, struct sass_word word) {
    say(author, guarded(any_guard(author), word));
}

static void say_branch(struct author *author, uint8_t guard, size_t phrase) {
    author->branches[author->branch_count].at = author->length;
    author->branches[author->branch_count++].phrase = phrase;
    say(author, guarded(guard, op_yield()));
}

/* Addresses that rise, fall, repeat or scatter with the lane. */
static void say_pointer(struct author *author) {
    static const int32_t strides[] = {0, 1, 3, 8, 40, -1, -8, 1237};
    say(author, op_index(R_POINTER, R_LANE, strides[pick(author, COUNT_OF(strides))], RZ));
    say(author, op_and(R_TEMPORARY, R_POINTER, (FLOATS / 2 - 1) >> pick(author, 8)));
    say(author, op_constant(R_POINTER, PARAMETER_BASE, true));
    say(author, op_index(R_POINTER, R_TEMPORARY, sizeof(float), R_POINTER));
}

static void say_generic_load(struct author *author) {
    uint64_t window = pick(author, 2) ? INTERPRETER_SHARED_WINDOW : INTERPRETER_LOCAL_WINDOW;
    uint8_t guard = any_guard(author);
    say(author, guarded(guard, op_add(R_POINTER, RZ, (int32_t)window)));
    say(author, guarded(guard, op_add(R_POINTER + 1, RZ, window >> 32)));
    say_guarded(author, op_generic_load(R_LOADED, R_POINTER));
}

static void say_access(struct author *author) {
    unsigned kind = pick(author, 4);
    say_pointer(author);
    if (kind == 0)
        say_guarded(author, op_load(R_FLOAT, R_POINTER, 4 * (int32_t)pick(author, 9)));
    else if (kind == 1)
        say_guarded(author, op_store(R_POINTER, 4 * (int32_t)pick(author, 9), R_FLOAT));
    else if (kind == 2)
        say_guarded(author, op_load_if(any_guard(author), R_FLOAT, R_POINTER));
    else
        say_generic_load(author);
}

/* A probe that runs while a predicate is on its way. */
static void say_late_predicate(struct author *author) {
    struct sass_word load = op_load(R_LOADED, R_ADDRESS, 0);
    field_set(&load, FIELD_WAIT_MASK, 0);
    say(author, op_late_test(any_predicate(author), R_LANE));
    say(author, load);
}

static void say_control(struct author *author, size_t phrase) {
    unsigned kind = pick(author, 8);
    uint8_t predicate = any_predicate(author);
    if (kind == 0) {
        say(author, guarded(predicate, op_exit()));
    } else if (kind <= 2) {
        say(author, op_add(R_TRIPS, R_TRIPS, -1));
        say(author, op_compare(predicate, R_TRIPS, LESS, 0));
        say_branch(author, NOT | predicate, pick(author, phrase + 1));
    } else {
        size_t target = phrase + 1 + pick(author, 4);
        say_branch(author, kind == 3 ? ALWAYS : predicate | NOT * (kind % 2),
                   target < PHRASES ? target : PHRASES);
    }
}

static void say_phrase(struct author *author, size_t phrase) {
    const struct sass_word simple[] = {op_fadd_one(R_FLOAT),      op_ffma_half(R_FLOAT),
                                       op_reciprocal(R_LOADED),   op_shared_load(R_LOADED),
                                       op_local_store(0, R_LANE), op_yield()};
    unsigned kind = pick(author, 12);
    if (kind < 3) {
        say_control(author, phrase);
    } else if (kind < 5) {
        say(author, op_and(R_TEMPORARY, R_LANE, pick(author, 128)));
        say(author,
            op_compare(any_predicate(author), R_TEMPORARY, LESS, (int32_t)pick(author, 32)));
    } else if (kind < 7) {
        say_access(author);
    } else if (kind < 8) {
        say_late_predicate(author);
    } else {
        say_guarded(author, simple[pick(author, COUNT_OF(simple))]);
    }
}

static void write_kernel(struct author *author) {
    say(author, op_and(R_TRIPS, R_LANE, 3));
    say(author, op_and(R_FLOAT, R_LANE, 7));
    for (unsigned predicate = 0; predicate < author->predicate_count; predicate++)
        say(author, op_compare(predicate, R_LANE, LESS, (int32_t)pick(author, THREADS)));
    for (size_t phrase = 0; phrase < PHRASES; phrase++) {
        author->starts[phrase] = author->length;
        say_phrase(author, phrase);
    }
    author->starts[PHRASES] = author->length;
    say(author, op_store(R_ADDRESS, 0, R_FLOAT));
    for (size_t i = 0; i < author->branch_count; i++) {
        size_t at = author->branches[i].at, to = author->starts[author->branches[i].phrase];
        author->body[at] = guarded(field_get(author->body[at], FIELD_GUARD), op_branch(at, to));
    }
}

static void copies_count_what_originals_do(void **state) {
    (void)state;
    bool seen[STORED_METRIC_COUNT] = {0};
    unsigned seen_count = 0;
    unsigned exact_rounds = 0;
    for (unsigned round = 1; round <= ROUNDS; round++) {
        struct author author = {.seed = round * 0x9e3779b97f4a7c15,
                                .predicate_count = round % 2 ? ALWAYS : 3};
        write_kernel(&author);
        struct outcome outcome =
            count((struct scenario){.body = author.body, .length = author.length});
        if (outcome.counts.certainty[METRIC_INSTRUCTIONS] == VALUE_EXACT) {
            assert_exact(&outcome.counts);
            exact_rounds++;
        } else {
            ASSERT_ONLY(outcome.counts, VALUE_LOWER_BOUND, METRIC_INSTRUCTIONS);
        }
        for (unsigned i = 0; metric_table[i].pass == METRIC_PASS_WORK; i++) {
            uint64_t got = outcome.counts.value[i], wanted = outcome.observed.value[i];
            bool is_lower_bound = outcome.counts.certainty[i] == VALUE_LOWER_BOUND;
            if (i != METRIC_UNIQUE_READ && i != METRIC_UNIQUE_WRITE &&
                (is_lower_bound ? got > wanted : got != wanted))
                fail_msg("round %u, counter %u: %lu, not %lu", round, i, got, wanted);
            seen_count += wanted && !seen[i];
            seen[i] |= wanted != 0;
        }
    }
    assert_int_equal(seen_count, 11);
    assert_in_range(exact_rounds, ROUNDS * 3 / 4, ROUNDS);
}

static void later_passes_leave_results_alone_and_count_every_warp(void **state) {
    (void)state;
    for (unsigned round = 1; round <= ROUNDS / 8; round++) {
        struct author author = {.seed = round * 0x9e3779b97f4a7c15,
                                .predicate_count = round % 2 ? ALWAYS : 3};
        write_kernel(&author);
        struct scenario scenario = {.body = author.body, .length = author.length};
        enum register_mode mode = round / 2 % 2 ? SPARE_REGISTERS : BORROWED_REGISTERS;
        struct outcome outcome = diagnose(scenario, METRIC_PASS_INSTRUCTIONS, mode);
        uint64_t lanes = count(scenario).counts.value[METRIC_INSTRUCTIONS];
        assert_in_range(outcome.counts.value[METRIC_LANE_INSTRUCTIONS], lanes,
                        outcome.observed.value[METRIC_INSTRUCTIONS]);
        if (lanes == outcome.observed.value[METRIC_INSTRUCTIONS])
            assert_int_equal(outcome.counts.value[METRIC_WARP_INSTRUCTIONS],
                             outcome.observed.value[METRIC_WARP_INSTRUCTIONS]);
        for (enum metric_pass pass = METRIC_PASS_OCCUPANCY; pass < METRIC_PASS_HARDWARE; pass++)
            diagnose(scenario, pass, mode);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_count_what_originals_do),
        cmocka_unit_test(later_passes_leave_results_alone_and_count_every_warp)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
