/* What only some architectures have. tests/sass holds their encodings against nvdisasm. */
#include "sass/architectures.h"
#include "sass/tables.h"
#include "support/cubins.h"
#include "support/planned.h"
#include "unit/count/scenario.h"
#include "unit/testing.h"

enum {
    WARPS = 4,
    UR_DESCRIPTOR = 9,

    /* A tcgen05 product's kind, and the bits of its descriptor. */
    HALF = 0,
    INTEGER = 1,
    QUARTER = 3,
    SPARSE = 1 << 2,
    ACC32 = 1 << 4,
    BF16 = 1 << 7,
    TF32 = 2 << 7,
    E2M1 = 5 << 7,
};
#define SHAPE(m, n) ((m) / 16u << 24 | (n) / 8u << 17)
#define PRODUCT(kind, low) op_raw(0x0b800000 | (kind) << 8, (UR_DESCRIPTOR - 1ull) << 40 | (low))
#define PLAIN 0x5ea
#define SCALED 0xdea
#define FP4 (PLAIN | 1ull << 63)

static void every_architecture_has_every_form(void **state) {
    (void)state;
    for (size_t i = 0; sass_arch_at(i); i++) {
        const struct sass_arch *arch = sass_arch_at(i);
        const struct sass_word *forms = (const struct sass_word *)&arch->forms;
        for (size_t form = 0; form < sizeof arch->forms / sizeof *forms; form++)
            if (!arch->opcodes[field_get(forms[form], FIELD_OPERATION)])
                fail_msg("sm_%u lacks form %zu of struct sass_forms", arch->sm, form);
        assert_int_equal(arch->checked_on_hardware, arch->sm == 90);
    }
    assert_null(sass_arch_find(61));
}

static void no_opcode_row_hides_another(void **state) {
    (void)state;
    for (size_t i = 0; sass_arch_at(i); i++)
        for (const struct opcode *row = sass_opcodes; row < sass_opcodes + sass_opcode_count; row++)
            if (sm_range_holds(row->targets, sass_arch_at(i)->sm))
                assert_ptr_equal(sass_arch_at(i)->opcodes[row->operation], row);
}

/* Later architectures give some numbers to other instructions. */
static void a_work_rule_meets_only_one_instruction(void **state) {
    (void)state;
    for (size_t i = 0; i < sass_work_rule_count; i++) {
        const struct work_rule *rule = &sass_work_rules[i];
        const char *name = NULL;
        for (size_t j = 0; sass_arch_at(j); j++) {
            const struct opcode *opcode = sass_arch_at(j)->opcodes[rule->operation];
            if (!opcode || !sm_range_holds(rule->targets, sass_arch_at(j)->sm))
                continue;
            name = name ? name : opcode->name;
            assert_string_equal(opcode->name, name);
        }
        assert_non_null(name);
    }
}

static void a_tcgen05_product_counts_as_its_descriptor_says(void **state) {
    (void)state;
    const struct {
        struct sass_word product;
        uint32_t descriptor;
        enum metric_id counter;
        uint64_t mnk;
    } cases[] = {
        {PRODUCT(HALF, PLAIN), SHAPE(64, 8), METRIC_TENSOR_FP16_ACC16, 64ul * 8 * 16},
        {PRODUCT(HALF, PLAIN), SHAPE(128, 256) | ACC32, METRIC_TENSOR_FP16_ACC32, 128ul * 256 * 16},
        {PRODUCT(HALF, PLAIN), SHAPE(256, 192) | ACC32 | BF16 | SPARSE, METRIC_TENSOR_BF16,
         256ul * 192 * 32},
        {PRODUCT(HALF, PLAIN), SHAPE(128, 24) | ACC32 | TF32, METRIC_TENSOR_TF32, 128ul * 24 * 8},
        {PRODUCT(INTEGER, PLAIN), SHAPE(128, 64) | 2 << 4 | 1 << 7, METRIC_TENSOR_INT8,
         128ul * 64 * 32},
        {PRODUCT(QUARTER, PLAIN), SHAPE(64, 16) | E2M1, METRIC_TENSOR_FP8_ACC16, 64ul * 16 * 32},
        {PRODUCT(QUARTER, SCALED), SHAPE(128, 16), METRIC_TENSOR_FP8_ACC32, 128ul * 16 * 32},
        {PRODUCT(HALF, FP4), SHAPE(128, 128) | 1 << 7, METRIC_TENSOR_FP4, 128ul * 128 * 64},
        {PRODUCT(HALF, FP4), SHAPE(256, 256) | 7u << 29, METRIC_TENSOR_FP4, 256ul * 256 * 96},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome =
            count((struct scenario){BODY(op_uniform(UR_DESCRIPTOR, cases[i].descriptor),
                                         cases[i].product, guarded(P1, cases[i].product)),
                                    .is_for_sm_100 = true});
        assert_int_equal(outcome.counts.value[cases[i].counter], 2 * cases[i].mnk * WARPS);
        assert_exact(&outcome.counts);
    }
}

static void a_kernel_without_a_stack_pointer_is_counted(void **state) {
    (void)state;
    struct outcome outcome =
        count((struct scenario){BODY(op_uniform(4, 0), op_uniform(8, 0), op_load(2, R_ADDRESS, 0),
                                     op_fadd_one(2), op_store(R_ADDRESS, 0, 2)),
                                .has_no_stack = true});
    assert_int_equal(outcome.counts.value[METRIC_FADD], THREADS);
    assert_int_equal(outcome.counts.value[METRIC_UNIQUE_WRITE], THREADS * sizeof(float));
}

static void no_probe_stands_where_a_value_is_parked(void **state) {
    (void)state;
    const struct sass_word code[] = {op_add(2, RZ, 0), op_raw(0, 0x352), op_add(2, RZ, 0),
                                     op_raw(0, 0x353), op_add(2, RZ, 0), op_exit()};
    struct sass_source source = {.code = (const uint8_t *)code, .code_size = sizeof code};
    struct sass_program program;
    struct error error;
    CHECK(sass_program_read(sass_arch_find(120), &source, &program, &error));
    for (size_t i = 0; i < COUNT_OF(code); i++)
        assert_int_equal(program.steps[i].movable, i == 0 || i == 4);
    sass_program_clear(&program);
}

static bool reaches_variable(unsigned bank, unsigned offset) {
    struct sass_word code[] = {op_add(2, RZ, 0), op_constant(2, offset, true), op_exit()};
    field_set(&code[1], BITS(54, 58), bank);
    size_t size;
    void *file = test_cubin_of_code("k", code, COUNT_OF(code), true, &size);
    struct cubin cubin;
    struct planned planned;
    struct error error;
    CHECK(cubin_open(&cubin, file, size, &error) &&
          planned_make(&cubin, TEST_KERNEL_SYMBOL, METRIC_PASS_WORK, &planned, &error));
    bool reaches =
        survey_reaches_variable(&cubin, &planned.kernel, &planned.survey, TEST_VARIABLE_SYMBOL);
    planned_clear(&planned);
    free(file);
    return reaches;
}

static void a_variable_is_reached_only_through_its_slot(void **state) {
    (void)state;
    assert_true(reaches_variable(4, 0));
    assert_false(reaches_variable(4, 8));
    assert_false(reaches_variable(3, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_architecture_has_every_form),
        cmocka_unit_test(no_opcode_row_hides_another),
        cmocka_unit_test(a_work_rule_meets_only_one_instruction),
        cmocka_unit_test(a_tcgen05_product_counts_as_its_descriptor_says),
        cmocka_unit_test(a_kernel_without_a_stack_pointer_is_counted),
        cmocka_unit_test(no_probe_stands_where_a_value_is_parked),
        cmocka_unit_test(a_variable_is_reached_only_through_its_slot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
