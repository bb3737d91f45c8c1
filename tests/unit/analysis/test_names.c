#include "unit/testing.h"

#include "analysis/digest.h"
#include "analysis/names.h"
#include "base/demangled.h"

#include <stdio.h>
#include <string.h>

static void digests_by_general_rules(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"my::(anonymous namespace)::add_kernel", "add_kernel"},
        {"my::tiled_kernel<__half, 16, (my::Mode)2>", "tiled_kernel<half, 16, 2>"},
        {"apply<main::{lambda(double)#1}>", "apply<main, double>"},
        {"cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_128x64_16x6_nn_align4>",
         "Kernel2<cutlass_80_tensorop_s1688gemm_128x64_16x6_nn_align4>"},
        {"at::native::vectorized_elementwise_kernel<4, at::native::BinaryFunctor<float, float, "
         "float, at::native::binary_internal::MulFunctor<float> >, std::array<char*, 3ul> >",
         "vectorized_elementwise<Mul, float>"},
        {"at::native::vectorized_elementwise_kernel<8, at::native::BinaryFunctor<c10::BFloat16, "
         "c10::BFloat16, c10::BFloat16, at::native::binary_internal::MulFunctor<float> >, "
         "std::array<char*, 3ul> >",
         "vectorized_elementwise<Mul, bf16>"},
        {"at::native::elementwise_kernel<128, 4, at::native::gpu_kernel_impl_nocast<at::native::"
         "AUnaryFunctor<c10::Half, c10::Half, c10::Half, at::native::binary_internal::MulFunctor<"
         "float> > >(at::TensorIteratorBase&)::{lambda(int)#1}>",
         "elementwise<Mul, half>"},
        {"at::native::reduce_kernel<512, 1, at::native::ReduceOp<c10::Half, "
         "at::native::MeanOps<c10::Half, float, float, c10::Half>, unsigned int, c10::Half, 4> >",
         "reduce<MeanOps, half>"},
        {"flash::flash_fwd_kernel<Flash_fwd_kernel_traits<64, 128, 128, 4, cutlass::bfloat16_t>, "
         "false, true>",
         "flash_fwd<bf16>"},
        {"cub::detail::for_each::static_kernel<cub::detail::for_each::policy_hub_t::policy_500_t, "
         "long, thrust::cuda_cub::__transform::unary_transform_f<float*, float*, saxpy_functor> >",
         "static<saxpy, float>"},
        {"triton_poi_fused_add_0", "triton_poi_fused_add_0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *digest = digest_name(cases[i][0]);
        assert_string_equal(digest, cases[i][1]);
        free(digest);
    }
}

static void tags_kernels_that_would_share_a_name(void **state) {
    (void)state;
    static const struct {
        struct report_kernel kernel;
        const char *short_name;
    } cases[] = {
        {{"1", "_Z4copyPf"}, "copy [float]"},
        {{"2", "_Z4copyPj"}, "copy [uint]"},
        {{"3", "_ZN3cpu4scanEv"}, "scan [cpu]"},
        {{"4", "_ZN3gpu4scanEv"}, "scan [gpu]"},
        {{"5", "_Z36a_rather_long_name_for_a_gemm_kernelIfLi64EEvv"},
         "a_rather_long_name_for_a_gemm<float> [64]"},
        {{"6", "_Z36a_rather_long_name_for_a_gemm_kernelIfLi640EEvv"},
         "a_rather_long_name_for_a_gemm<float> [640]"},
        {{"0123456789abcdef", "tuned"}, "tuned [#012345]"},
        {{"fedcba9876543210", "tuned"}, "tuned [#fedcba]"},
        {{"fedcba0000000000", "tuned"}, "tuned [#fedcba, no. 2]"},
        {{NULL, "tuned"}, "tuned"},
        {{NULL, "__nv_static_21__8a_4_a_cu_f00__ZL6hiddenv"}, "hidden"},
        {{"7", "_ZN8__main__5saxpyB2v1B9cw51cXTLSEf5ArrayIfLi1EE"}, "saxpy [float]"},
        {{"8", "_ZN8__main__5saxpyB2v2B9cw51cXTLSEd5ArrayIdLi1EE"}, "saxpy [double]"},
        {{NULL, ""}, "(unnamed)"},
    };
    struct report_kernel kernels[COUNT_OF(cases)];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        kernels[i] = cases[i].kernel;
    struct launch_traits traits[COUNT_OF(cases)] = {0};
    struct kernel_names *names = names_make(kernels, traits, COUNT_OF(kernels));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(names[i].short_name, cases[i].short_name);
    names_free(names, COUNT_OF(kernels));
}

static void tags_variants_by_what_differs_in_their_launches(void **state) {
    (void)state;
    static const struct {
        int64_t threads, blocks[2], shared_bytes, registers;
        const char *short_name;
    } cases[] = {
        {256, {64, 64}, 0, 40, "tuned [8 warps]"},
        {128, {32, 32}, 0, 40, "tuned [4 warps, 32 blocks]"},
        {128, {64, 64}, 49152, 40, "tuned [4 warps, 64 blocks, 48 KiB shared]"},
        {128, {64, 64}, 520, 40, "tuned [4 warps, 64 blocks, 520 B shared]"},
        {32, {8, 16}, 0, 40, "tuned [32 threads, 40 regs]"},
        {32, {8, 32}, 0, 48, "tuned [32 threads, 48 regs]"},
    };
    struct report_kernel kernels[COUNT_OF(cases)];
    struct launch_traits traits[COUNT_OF(cases)] = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        kernels[i] = (struct report_kernel){.mangled = "tuned"};
        for (size_t launch = 0; launch < 2; launch++)
            traits_add(&traits[i], &(struct report_shape){.grid = {cases[i].blocks[launch], 1, 1},
                                                          .block = {cases[i].threads, 1, 1},
                                                          .registers = cases[i].registers,
                                                          .dynamic_shared = cases[i].shared_bytes});
    }
    struct kernel_names *names = names_make(kernels, traits, COUNT_OF(kernels));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(names[i].short_name, cases[i].short_name);
    names_free(names, COUNT_OF(kernels));
}

static void gives_any_texts_different_names(void **state) {
    (void)state;
    static const char *const pieces[] = {"<", ">", "(",     ")",        "::",      ", ",  "k",
                                         " ", "}", "float", "{lambda(", "_kernel", " [k]"};
    enum {
        COUNT = 1500
    };
    static char texts[COUNT][256];
    static struct report_kernel kernels[COUNT];
    static struct launch_traits traits[COUNT];
    uint64_t seed = 7;
    for (size_t i = 0; i < COUNT; i++) {
        char *end = stpcpy(texts[i], i % 2 ? "k<" : "");
        for (size_t length = next_random(&seed) % 24; length; length--)
            end = stpcpy(end, pieces[next_random(&seed) % COUNT_OF(pieces)]);
        kernels[i].mangled = texts[i];
    }
    struct kernel_names *names = names_make(kernels, traits, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        assert_true(names[i].short_name[0]);
        for (size_t j = 0; j < i; j++)
            assert_string_not_equal(names[i].short_name, names[j].short_name);
    }
    names_free(names, COUNT);
}

static void assert_left_mangled(const char *mangled, bool expected) {
    char *name = demangled_name(mangled, true);
    assert_int_equal(!strcmp(name, mangled), expected);
    free(name);
}

static void demangles_long_names_but_not_endless_ones(void **state) {
    (void)state;
    static char mangled[40000] = "_Z1f";
    memset(mangled + 4, 'i', 900);
    assert_left_mangled(mangled, false);
    memset(mangled + 4, 'P', 15000);
    mangled[15004] = 'i';
    assert_left_mangled(mangled, true);
    memset(mangled + 4, 'i', sizeof mangled - 5);
    assert_left_mangled(mangled, true);

    /* Each parameter is a pair of the one before. */
    char *end = stpcpy(mangled, "_Z1f1pIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
        end += sprintf(end, "S_IS%c_S%c_E", *digit, *digit);
    assert_left_mangled(mangled, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(digests_by_general_rules),
        cmocka_unit_test(tags_kernels_that_would_share_a_name),
        cmocka_unit_test(tags_variants_by_what_differs_in_their_launches),
        cmocka_unit_test(gives_any_texts_different_names),
        cmocka_unit_test(demangles_long_names_but_not_endless_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
