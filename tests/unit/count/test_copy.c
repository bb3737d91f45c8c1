/* What copies count in small kernels, and what cannot be copied. */
#include "support/cubins.h"
#include "support/interpreter.h"
#include "support/planned.h"
#include "unit/count/scenario.h"
#include "unit/testing.h"

#include <string.h>

static struct error error;

static void assert_reads(struct counts counts, uint64_t requested, uint64_t sectors,
                         uint64_t unique) {
    assert_int_equal(counts.value[METRIC_REQUESTED_READ], requested);
    assert_int_equal(counts.value[METRIC_SECTOR_READ], sectors * SECTOR_BYTES);
    assert_int_equal(counts.value[METRIC_UNIQUE_READ], unique * SECTOR_BYTES);
}

static void counts_a_streaming_kernel(void **state) {
    (void)state;
    struct counts counts = count((struct scenario){BODY(op_load(6, R_ADDRESS, 0), op_fadd_one(6),
                                                        op_store(R_ADDRESS, 0, 6))})
                               .counts;
    assert_int_equal(counts.value[METRIC_FADD], THREADS);
    assert_reads(counts, 4 * THREADS, THREADS / 8, THREADS / 8);
    assert_int_equal(counts.value[METRIC_UNIQUE_WRITE], 4 * THREADS);
    assert_exact(&counts);
    assert_int_equal(counts.gaps, 0);
    assert_true(data[THREADS - 1] == THREADS && data[THREADS] == THREADS);
}

static void tells_the_three_kinds_of_bytes_apart(void **state) {
    (void)state;
    struct sass_word base = op_constant(8, PARAMETER_BASE, true);
    /* Every thread reads one float: four warps, one sector each. */
    assert_reads(count((struct scenario){BODY(base, op_load(6, 8, 0))}).counts, 4 * THREADS, 4, 1);
    struct scenario strided = {
        BODY(base, op_index(8, R_LANE, 64, 8), op_load(6, 8, 0), op_load(6, 8, 4))};
    assert_reads(count(strided).counts, 8 * THREADS, 2 * THREADS, THREADS);
    struct scenario backwards = {
        BODY(op_add(6, RZ, 64), op_index(8, 6, 1, R_ADDRESS), op_load(6, 8, -60))};
    assert_reads(count(backwards).counts, 4 * THREADS, THREADS / 8 + 4, THREADS / 8 + 1);
}

static void follows_loops_that_diverge(void **state) {
    (void)state;
    struct scenario scenario = {
        BODY(op_add(6, RZ, 0), op_add(8, R_LANE, 0), op_compare(P0, 8, EQUAL, 0),
             guarded(P0, op_branch(AT(3), AT(7))), op_ffma_half(6), op_add(8, 8, -1),
             op_branch(AT(6), AT(2)), op_store(R_ADDRESS, 0, 6))};
    struct counts counts = count(scenario).counts;
    assert_int_equal(counts.value[METRIC_FFMA], THREADS * (THREADS - 1) / 2);
    assert_int_equal(counts.value[METRIC_SECTOR_WRITE], 4 * THREADS);
}

static void a_guard_that_changes_inside_a_block_is_counted_anew(void **state) {
    (void)state;
    struct scenario scenario = {
        BODY(op_compare(P1, R_LANE, LESS, 10), guarded(P1, op_fadd_one(R_VALUE)),
             guarded(P1, op_fadd_one(R_VALUE)), guarded(NOT | P1, op_ffma_half(R_VALUE)),
             op_compare(P1, R_LANE, LESS, 3), guarded(P1, op_fadd_one(R_VALUE)),
             guarded(P1, op_load(6, R_ADDRESS, 0)), guarded(NEVER, op_fadd_one(R_VALUE)),
             guarded(NOT | P1, op_exit()), op_ffma_half(R_VALUE))};
    struct counts counts = count(scenario).counts;
    assert_int_equal(counts.value[METRIC_FADD], 2 * 10 + 3);
    assert_int_equal(counts.value[METRIC_FFMA], THREADS - 10 + 3);
    assert_reads(counts, 12, 1, 1);
}

static void generic_loads_count_only_where_they_are_global(void **state) {
    (void)state;
    struct scenario scenario = {
        BODY(op_compare(P0, R_LANE, LESS, 16), guarded(NOT | P0, op_add(R_ADDRESS, RZ, 0)),
             guarded(NOT | P0, op_add(R_ADDRESS + 1, RZ, INTERPRETER_SHARED_WINDOW >> 32)),
             op_generic_load(6, R_ADDRESS))};
    struct counts counts = count(scenario).counts;
    assert_reads(counts, 64, 2, 2);
    assert_int_equal(counts.value[METRIC_SHARED_READ], 4 * (THREADS - 16));
    assert_exact(&counts);
}

static void a_load_without_a_scoreboard_keeps_its_register(void **state) {
    (void)state;
    struct sass_word leaning = op_load(2, R_ADDRESS, 0);
    field_set(&leaning, FIELD_WRITE_SCOREBOARD, NO_SCOREBOARD);
    struct scenario scenario = {BODY(leaning, op_load(6, R_ADDRESS, 4 * THREADS), op_fadd_one(2),
                                     op_store(R_ADDRESS, 0, 2))};
    assert_reads(count(scenario).counts, 8 * THREADS, THREADS / 4, THREADS / 4);
}

static void an_unknown_address_makes_only_its_direction_partial(void **state) {
    (void)state;
    struct counts counts =
        count((struct scenario){BODY(op_load(6, R_ADDRESS, 0)), .data_is_unknown = true}).counts;
    assert_int_equal(counts.gaps, GAP_OUTSIDE_ADDRESS);
    ASSERT_ONLY(counts, VALUE_LOWER_BOUND, METRIC_SECTOR_READ, METRIC_UNIQUE_READ);
    assert_int_equal(counts.value[METRIC_REQUESTED_READ], 4 * THREADS);

    counts =
        count((struct scenario){BODY(op_load(6, R_ADDRESS, 0)), .map_has_no_room = true}).counts;
    assert_int_equal(counts.gaps, GAP_NO_ROOM);
    assert_int_equal(counts.certainty[METRIC_UNIQUE_READ], VALUE_UNKNOWN);
    assert_int_equal(counts.certainty[METRIC_UNIQUE_WRITE], VALUE_EXACT);
}

static void the_barrier_of_a_cooperative_grid_is_no_gap(void **state) {
    (void)state;
    struct scenario scenario = {
        BODY(op_constant(8, PARAMETER_BASE, true), op_load(6, 8, 0), op_store(8, 0, 6)),
        .data_is_unknown = true};
    assert_int_equal(count(scenario).counts.gaps, GAP_OUTSIDE_ADDRESS);
    scenario.is_cooperative = true;
    assert_int_equal(count(scenario).counts.gaps, 0);
}

static void an_argument_has_a_use_only_on_the_paths_that_ran(void **state) {
    (void)state;
    for (int readers = 0; readers <= 1; readers++) {
        struct scenario scenario = {
            BODY(op_store(R_ADDRESS, 0, R_VALUE), op_compare(P0, R_LANE, LESS, readers),
                 guarded(NOT | P0, op_exit()), op_compare(P1, R_VALUE, EQUAL, 0),
                 guarded(P1, op_fadd_one(R_VALUE)))};
        struct outcome outcome = count(scenario);
        assert_int_equal(outcome.uses_of_arguments[0], USE_WRITE);
        assert_int_equal(outcome.uses_of_arguments[8] & USE_CHOICE, readers ? USE_CHOICE : 0);
        assert_int_equal(outcome.uses_of_data, 0);
    }
}

static void data_steers_only_on_the_paths_that_ran(void **state) {
    (void)state;
    for (int value = 0; value <= 1; value++) {
        struct scenario scenario = {BODY(op_load(6, R_ADDRESS, 0),
                                         op_compare(P0, R_VALUE, EQUAL, 0), guarded(P0, op_exit()),
                                         op_compare(P1, 6, EQUAL, 0), guarded(P1, op_fadd_one(6))),
                                    .value = value};
        assert_int_equal(count(scenario).uses_of_data & USE_CHOICE, value ? USE_CHOICE : 0);
    }
}

static void data_that_is_replaced_on_the_way_to_a_branch_steers_nothing(void **state) {
    (void)state;
    for (int guard = P0; guard <= P1; guard++) {
        struct scenario scenario = {BODY(op_load(6, R_ADDRESS, 0), op_compare(P0, R_LANE, LESS, 8),
                                         op_compare(P1, R_LANE, LESS, 4),
                                         guarded(guard, op_add(6, RZ, 0)),
                                         guarded(P0, op_branch(AT(4), AT(6))), op_exit(),
                                         op_compare(P1, 6, EQUAL, 0), guarded(P1, op_fadd_one(6)))};
        assert_int_equal(count(scenario).uses_of_data != 0, guard != P0);
    }
}

static void assert_refused(struct scenario scenario, const char *reason) {
    size_t size;
    void *file = cubin_of(&scenario, &size);
    struct cubin cubin;
    struct planned planned;
    CHECK(cubin_open(&cubin, file, size, &error));
    assert_false(planned_make(&cubin, TEST_KERNEL_SYMBOL, METRIC_PASS_WORK, &planned, &error));
    if (!strstr(error.message, reason))
        fail_msg("%s", error.message);
    planned_clear(&planned);
    free(file);
}

static void refuses_what_it_cannot_follow(void **state) {
    (void)state;
    assert_refused((struct scenario){BODY(op_raw(0, 0x9ff))}, "opcode 0x9ff");
    assert_refused((struct scenario){BODY(op_raw(0x03800000, 0x949))}, "targets are not listed");
    assert_refused((struct scenario){BODY(op_branch(AT(0), 500))}, "unexpected place");
    assert_refused((struct scenario){BODY(op_branch(AT(0), 0))}, "unexpected place");
    assert_refused((struct scenario){BODY(op_raw(0x03c00000, 0x40348), op_load(6, R_ADDRESS, 0))},
                   "warp-collective");
}

static void damaged_cubins_are_refused_or_rewritten_without_a_fault(void **state) {
    (void)state;
    size_t size, copy_size, rewritten = 0, refused = 0;
    struct sass_word code[PROLOGUE_LENGTH + 2];
    assemble_prologue(code);
    code[AT(0)] = op_load(6, R_ADDRESS, 0), code[AT(1)] = op_exit();
    uint8_t *sound = test_cubin_of_code("k", code, AT(2), true, &size);
    static const uint64_t addresses[256] = {[TEST_VARIABLE_SYMBOL] = 0x1000};
    for (uint64_t seed = 1, round = 0; round < 20000; round++) {
        size_t length = round % 50 ? size : 1 + next_random(&seed) % size;
        uint8_t *file = memcpy(malloc(length), sound, length), *copy = NULL;
        for (int i = 0; i < 6; i++)
            file[next_random(&seed) % length] = next_random(&seed) >> (seed % 2 ? 56 : 61);
        struct cubin cubin;
        struct planned planned = {0};
        if (cubin_open(&cubin, file, length, &error) &&
            planned_make(&cubin, TEST_KERNEL_SYMBOL, METRIC_PASS_WORK, &planned, &error))
            copy = copy_build(
                &(struct copy_request){
                    &cubin, &planned.kernel, &planned.plan, {0}, round % 2, addresses},
                &copy_size, &error);
        *(copy ? &rewritten : &refused) += 1;
        planned_clear(&planned);
        free(copy);
        free(file);
    }
    assert_true(rewritten > 1000 && refused > 1000);
    free(sound);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_a_streaming_kernel),
        cmocka_unit_test(tells_the_three_kinds_of_bytes_apart),
        cmocka_unit_test(follows_loops_that_diverge),
        cmocka_unit_test(a_guard_that_changes_inside_a_block_is_counted_anew),
        cmocka_unit_test(generic_loads_count_only_where_they_are_global),
        cmocka_unit_test(a_load_without_a_scoreboard_keeps_its_register),
        cmocka_unit_test(an_unknown_address_makes_only_its_direction_partial),
        cmocka_unit_test(the_barrier_of_a_cooperative_grid_is_no_gap),
        cmocka_unit_test(an_argument_has_a_use_only_on_the_paths_that_ran),
        cmocka_unit_test(data_steers_only_on_the_paths_that_ran),
        cmocka_unit_test(data_that_is_replaced_on_the_way_to_a_branch_steers_nothing),
        cmocka_unit_test(refuses_what_it_cannot_follow),
        cmocka_unit_test(damaged_cubins_are_refused_or_rewritten_without_a_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
