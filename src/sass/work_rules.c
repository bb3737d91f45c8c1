/* What each instruction counts for. Fields are {first bit, width}. */
#include "base/vec.h"
#include "sass/tables.h"

// clang-format off
/*
 * A warp's product of M x N x K is 2MNK operations, so each of its 32 threads adds MNK/16. Four
 * warps share a wgmma of M = 64. A sparse product counts as the dense one of the same shape.
 */
#define MMA_K .amount = {8 * 8, 8 * 16, 8 * 4, 8 * 32}, .selector = {{75, 1}, {78, 1}}
#define QMMA_K .amount = {8 * 16, 8 * 32, 8 * 64}, .selector = {{75, 2}}
#define WGMMA_K .amount = {16, 8, 32}, .selector = {{58, 2}}, .width = WIDTH_BY_EIGHT
#define QGMMA_K .amount = {32, 64}, .selector = {{58, 1}}, .width = WIDTH_BY_EIGHT
#define PLAIN_BYTES .amount = {1, 1, 2, 2, 4, 8, 16, 16}, .selector = {{73, 3}}
#define ATOMIC_BYTES .amount = {4, 4, 8, 8, 16}, .selector = {{73, 3}}
#define ATOMIC_BYTES_75 .amount = {4, 4, 8, 8}, .selector = {{73, 2}}
#define MATRIX_BYTES .amount = {4, 8, 16}, .selector = {{72, 2}}

const struct work_rule sass_work_rules[] = {
    {FADD, METRIC_FADD, .amount = {1}},
    {FMUL, METRIC_FMUL, .amount = {1}},
    {FFMA, METRIC_FFMA, .amount = {1}},
    {FADD2, METRIC_FADD, .amount = {2}, SM(100, 103)},
    {FMUL2, METRIC_FMUL, .amount = {2}, SM(100, 103)},
    {FFMA2, METRIC_FFMA, .amount = {2}, SM(100, 103)},
    /* One of these stands for the same operation in every thread, and takes the same issue slot. */
    {UFADD, METRIC_FADD, .amount = {1}},
    {UFMUL, METRIC_FMUL, .amount = {1}},
    {UFFMA, METRIC_FFMA, .amount = {1}},
    {DADD, METRIC_DADD, .amount = {1}},
    {DMUL, METRIC_DMUL, .amount = {1}},
    {DFMA, METRIC_DFMA, .amount = {1}},
    {HADD2, METRIC_HADD, .amount = {1}},
    {HMUL2, METRIC_HMUL, .amount = {1}},
    {HFMA2, METRIC_HFMA, .amount = {1}},
    {HFMA2_MMA, METRIC_HFMA, .amount = {1}, SM(80, 90)},
    /* With bit 78, HADD2 converts to fp32. */
    {HADD2, METRIC_FP16_FLOPS, .amount = {2}, .when = {{{78, 1}, 0}}, .skips_moves = true},
    {HMUL2, METRIC_FP16_FLOPS, .amount = {2}, .skips_moves = true},
    {HFMA2, METRIC_FP16_FLOPS, .amount = {4}, .skips_moves = true},
    {HFMA2_MMA, METRIC_FP16_FLOPS, .amount = {4}, .skips_moves = true, SM(80, 90)},
    {IDP, METRIC_DP4A_OPS, .amount = {8, 4}, .selector = {{76, 1}}},
    {HMMA, METRIC_TENSOR_FP16_ACC16, MMA_K, .when = {{{82, 2}, 0}, {{76, 1}, 0}}},
    {HMMA, METRIC_TENSOR_FP16_ACC32, MMA_K, .when = {{{82, 2}, 0}, {{76, 1}, 1}}},
    {HMMA, METRIC_TENSOR_BF16, MMA_K, .when = {{{82, 2}, 1}}},
    {HMMA, METRIC_TENSOR_TF32, MMA_K, .when = {{{82, 2}, 2}}},
    /* Four products of 8x8x4, in four steps if they accumulate in 32 bits, else in two. */
    {HMMA_884, METRIC_TENSOR_FP16_ACC16, .amount = {32}, .when = {{{75, 2}, 0}}, UNTIL(75)},
    {HMMA_884, METRIC_TENSOR_FP16_ACC32, .amount = {16}, .when = {{{75, 2}, 2}}, UNTIL(75)},
    {QMMA, METRIC_TENSOR_FP8_ACC16, QMMA_K, .when = {{{9, 3}, 1}, {{77, 1}, 0}}},
    {QMMA, METRIC_TENSOR_FP8_ACC32, QMMA_K, .when = {{{9, 3}, 1}, {{77, 1}, 1}}},
    {QMMA, METRIC_TENSOR_FP8_ACC32, .amount = {8 * 32, 8 * 64}, .selector = {{80, 1}}, .when = {{{9, 3}, 2}}},
    {OMMA, METRIC_TENSOR_FP4, .amount = {8 * 64, 8 * 128}, .selector = {{80, 1}}, .when = {{{9, 3}, 2}}},
    {DMMA, METRIC_TENSOR_FP64, .amount = {4 * 4, 8 * 4, 8 * 8, 8 * 16}, .selector = {{76, 2}}, FROM(90)},
    {DMMA, METRIC_TENSOR_FP64, .amount = {4 * 4}, UNTIL(89)},
    {IMMA, METRIC_TENSOR_INT8, .amount = {4 * 16, 4 * 32, 4 * 32, 4 * 64, 8 * 16, 8 * 32, 8 * 64, 8 * 128},
     .selector = {{75, 1}, {85, 2}}, FROM(80)},
    {IMMA, METRIC_TENSOR_INT8, .amount = {4 * 16, 4 * 32}, .selector = {{85, 1}}, UNTIL(75)},
    {BMMA, METRIC_TENSOR_INT1, .amount = {4 * 128, 8 * 128, 8 * 256}, .selector = {{75, 2}}},
    {HGMMA, METRIC_TENSOR_FP16_ACC16, WGMMA_K, .when = {{{76, 2}, 0}, {{75, 1}, 0}}},
    {HGMMA, METRIC_TENSOR_FP16_ACC32, WGMMA_K, .when = {{{76, 2}, 0}, {{75, 1}, 1}}},
    {HGMMA, METRIC_TENSOR_BF16, WGMMA_K, .when = {{{76, 2}, 1}}},
    {HGMMA, METRIC_TENSOR_TF32, WGMMA_K, .when = {{{76, 2}, 2}}},
    {QGMMA, METRIC_TENSOR_FP8_ACC16, QGMMA_K, .when = {{{75, 1}, 0}}},
    {QGMMA, METRIC_TENSOR_FP8_ACC32, QGMMA_K, .when = {{{75, 1}, 1}}},
    {IGMMA, METRIC_TENSOR_INT8, .amount = {32, 64}, .selector = {{73, 1}}, .width = WIDTH_INTEGER_STEPS},
    {BGMMA, METRIC_TENSOR_INT1, .amount = {256}, .width = WIDTH_BIT_STEPS},

    {MUFU, METRIC_SFU, .amount = {1}},
    {LDL, METRIC_LOCAL_READ, PLAIN_BYTES},
    {STL, METRIC_LOCAL_WRITE, PLAIN_BYTES},
    {LDS, METRIC_SHARED_READ, PLAIN_BYTES},
    {STS, METRIC_SHARED_WRITE, PLAIN_BYTES},
    {STAS, METRIC_SHARED_WRITE, PLAIN_BYTES},
    {LDGSTS, METRIC_SHARED_WRITE, PLAIN_BYTES, UNTIL(90)},
    {LDGSTS, METRIC_SHARED_WRITE, .amount = {4, 8, 16}, .selector = {{74, 2}}, FROM(100)},
    {LDSM, METRIC_SHARED_READ, MATRIX_BYTES, UNTIL(90)},
    {LDSM, METRIC_SHARED_READ, .amount = {4, 8, 16, 0, 8, 16}, .selector = {{72, 2}, {80, 1}}, FROM(100)},
    {STSM, METRIC_SHARED_WRITE, MATRIX_BYTES},
    {ATOMS, METRIC_SHARED_READ, ATOMIC_BYTES_75, UNTIL(89)},
    {ATOMS, METRIC_SHARED_READ, ATOMIC_BYTES, FROM(90)},
    {ATOMS, METRIC_SHARED_WRITE, ATOMIC_BYTES_75, UNTIL(89)},
    {ATOMS, METRIC_SHARED_WRITE, ATOMIC_BYTES, FROM(90)},
    {ATOMS_CAS, METRIC_SHARED_READ, ATOMIC_BYTES_75, UNTIL(89)},
    {ATOMS_CAS, METRIC_SHARED_READ, ATOMIC_BYTES, FROM(90)},
    {ATOMS_CAS, METRIC_SHARED_WRITE, ATOMIC_BYTES_75, UNTIL(89)},
    {ATOMS_CAS, METRIC_SHARED_WRITE, ATOMIC_BYTES, FROM(90)},
    {REDAS, METRIC_SHARED_READ, ATOMIC_BYTES},
    {REDAS, METRIC_SHARED_WRITE, ATOMIC_BYTES},
};
const size_t sass_work_rule_count = COUNT_OF(sass_work_rules);
// clang-format on
