#include "base/vec.h"
#include "gpu/bursts.h"
#include "unit/testing.h"

/* An H200's microseconds to reread 1, 3, 5 and so on to 59 MiB, interpolated from even sizes. */
static const double times[] = {124, 124, 124, 124, 124, 124, 124, 124, 124, 124,
                               124, 124, 124, 124, 136, 155, 172, 197, 209, 207,
                               211, 215, 214, 220, 224, 225, 230, 235, 237, 240};
static const double HIT = 123, MISS = 289, STEP_MIB = 2;

static double usable_mib(double miss) {
    double missed[COUNT_OF(times)];
    for (size_t i = 0; i < COUNT_OF(times); i++)
        missed[i] = (times[i] - HIT) / (miss - HIT);
    return STEP_MIB * bursts_steps_held(missed, COUNT_OF(times));
}

static void noise_hardly_moves_an_edge_that_is_a_plateau(void **state) {
    (void)state;
    for (int noise = -6; noise <= 6; noise++)
        assert_float_equal(usable_mib(MISS + noise), 39.2, 1.5);
}

static void a_sharp_edge_is_found_and_none_leaves_all(void **state) {
    (void)state;
    assert_float_equal(bursts_steps_held((double[]){0, -0.02, 0.1, 0.9, 1.05}, 5), 3, 1e-6);
    assert_float_equal(bursts_steps_held((double[]){0, 0, 0.2}, 3), 3, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_hardly_moves_an_edge_that_is_a_plateau),
        cmocka_unit_test(a_sharp_edge_is_found_and_none_leaves_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
