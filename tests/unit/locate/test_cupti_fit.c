#include "unit/testing.h"

#include "base/vec.h"
#include "locate/cupti_fit.h"

#include <string.h>

static struct device gpu(uint32_t sm, uint32_t cuda_version) {
    return (struct device){.major = sm / 10, .minor = sm % 10, .cuda_version = cuda_version};
}

static void the_name_gives_the_major(void **state) {
    (void)state;
    assert_int_equal(cupti_major_of_name("/a.so.9/libcupti.so.13"), 13);
    assert_int_equal(cupti_major_of_name("libcupti.so.11.8"), 11);
    assert_int_equal(cupti_major_of_name("libcupti.so.2025.3.1"), 0);
    assert_int_equal(cupti_major_of_name("/a.so.9/libcupti.so"), 0);
}

static void releases_are_held_against_driver_and_gpu(void **state) {
    (void)state;
    static const struct {
        struct cupti_release release;
        uint32_t sm, driver;
        const char *objection;
    } cases[] = {
        {{13, 130001}, 90, 13000, NULL},
        {{13, 130200}, 75, 13000, NULL},
        {{12, 26}, 120, 13000, NULL},
        {{11, 18}, 50, 11000, NULL},
        {{0, 0}, 120, 12080, NULL},
        {{13, 0}, 90, 12080, "for CUDA 13, and the driver only for CUDA 12.8"},
        {{0, 130001}, 90, 12080, "for CUDA 13"},
        {{12, 18}, 80, 11040, "for CUDA 12"},
        {{0, 22}, 80, 11040, "for CUDA 12"},
        {{13, 0}, 70, 13000, "needs sm_75 or later, and the GPU is sm_70"},
        {{12, 24}, 120, 13000, "sm_120 needs CUPTI 12.8"},
        {{11, 14}, 80, 12000, "needs CUPTI 11.8"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct device device = gpu(cases[i].sm, cases[i].driver);
        struct error why_not;
        assert_int_equal(cupti_fits(cases[i].release, &device, 1, &why_not), !cases[i].objection);
        if (cases[i].objection)
            assert_non_null(strstr(why_not.message, cases[i].objection));
    }
}

static void every_card_must_be_suited(void **state) {
    (void)state;
    struct device devices[] = {gpu(61, 13000), gpu(89, 13000)};
    struct error why_not;
    assert_false(cupti_fits((struct cupti_release){13, 130001}, devices, 2, &why_not));
    assert_true(cupti_fits((struct cupti_release){12, 26}, devices, 2, &why_not));
}

static void the_advised_package_fits(void **state) {
    (void)state;
    struct device devices[] = {gpu(90, 13010), gpu(70, 13000), gpu(86, 12040), gpu(75, 11040)};
    const char *packages[] = {"'nvidia-cuda-cupti==13.*'", "nvidia-cuda-cupti-cu12",
                              "nvidia-cuda-cupti-cu12", "nvidia-cuda-cupti-cu11"};
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        char package[64];
        cupti_package_for(&devices[i], 1, package, sizeof package);
        assert_string_equal(package, packages[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_name_gives_the_major),
        cmocka_unit_test(releases_are_held_against_driver_and_gpu),
        cmocka_unit_test(every_card_must_be_suited),
        cmocka_unit_test(the_advised_package_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
