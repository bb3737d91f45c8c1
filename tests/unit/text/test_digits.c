#include "unit/testing.h"

#include "text/digits.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static void expect_printf(double number) {
    char ours[40] = "", theirs[40];
    FILE *out = fmemopen(ours, sizeof ours, "w");
    digits_write_real(out, number);
    fclose(out);
    snprintf(theirs, sizeof theirs, "%.6g", number);
    assert_string_equal(ours, theirs);
}

static void writes_reals_as_printf_does(void **state) {
    (void)state;
    static const double edges[] = {0,        -0.0,    -1.5,     1,       1.5,     1.000005,
                                   1.234565, 9.99999, 9.999995, DBL_MIN, DBL_MAX, NAN};
    unsigned short seed[3] = {1, 2, 3};
    for (int exponent = -30; exponent <= 30; exponent++) {
        for (size_t i = 0; i < sizeof edges / sizeof *edges; i++) {
            double number = edges[i] * pow(10, exponent);
            expect_printf(number);
            expect_printf(nextafter(number, 0));
            expect_printf(nextafter(number, INFINITY));
        }
        for (int i = 0; i < 300; i++) {
            expect_printf(erand48(seed) * pow(10, exponent));
            expect_printf((floor(erand48(seed) * 1e6) + 0.5) * pow(10, exponent));
        }
    }
}

static void writes_whole_numbers(void **state) {
    (void)state;
    char text[40] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    digits_write_whole(out, 0);
    digits_write_whole(out, 100);
    digits_write_whole(out, UINT64_MAX);
    fclose(out);
    assert_string_equal(text, "010018446744073709551615");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_reals_as_printf_does),
        cmocka_unit_test(writes_whole_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
