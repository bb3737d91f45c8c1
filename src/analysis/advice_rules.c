/*
 * Each gain is the least of several limits: what the fault can cost, and what the kernel's other
 * roofs leave to be won. fmin and fmax skip a limit that is unknown, as that is NaN.
 */
#include "analysis/advice_rules.h"

#include "analysis/advice_causes.h"
#include "analysis/occupancy.h"
#include "base/demangled.h"
#include "base/files.h"

#include <math.h>
#include <string.h>

enum {
    WARPS_TO_FEED_AN_SM = 4, /* one for each scheduler */
    FIRST_TENSOR_MAJOR = 7,
};

static bool has_any(const char *text, const char *const *words) {
    for (; *words; words++)
        if (strcasestr(text, *words))
            return true;
    return false;
}

#define HAS_ANY(text, ...) has_any((text), (const char *const[]){__VA_ARGS__, NULL})

static bool is_from_library(const char *name) {
    static const char *const prefixes[] = {"at::",
                                           "at_cuda_detail::",
                                           "c10::",
                                           "pytorch_flash::",
                                           "flash::",
                                           "fmha_",
                                           "triton_poi_",
                                           "triton_red_",
                                           "triton_per_",
                                           "triton_tem_",
                                           "cub::",
                                           "thrust::",
                                           "cupy_",
                                           "Eigen::",
                                           "tensorflow::",
                                           "nvjet_",
                                           "sm50_",
                                           "sm70_",
                                           "sm75_",
                                           "sm80_",
                                           "sm86_",
                                           "sm89_",
                                           "sm90_",
                                           "sm100_",
                                           "sm120_",
                                           "volta_",
                                           "turing_",
                                           "ampere_",
                                           "cutlass::Kernel",
                                           "cutlass3x_",
                                           "regular_fft",
                                           "vector_fft",
                                           "gemv2",
                                           "gemvN",
                                           "gemmk1_",
                                           "gemmSN_",
                                           "internal::gemvx",
                                           "splitKreduce_",
                                           "magma_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i]))
            return true;
    bool is_from_xla =
        (starts_with(name, "loop_") || starts_with(name, "input_")) && strstr(name, "_fusion");
    return is_from_xla || HAS_ANY(name, "at::native", "at::Tensor", "c10::", "cudnn", "cublas",
                                  "cusparse", "cusolver", "cufft", "nccl");
}

bool advice_traits(const struct kernel_row *row, struct kernel_traits *traits) {
    const char *name = row->names->name;
    char *signature = demangled_name(row->kernel->mangled, true);
    if (!signature)
        return false;
    bool is_product = HAS_ANY(name, "gemm", "matmul", "matrixmul");
    *traits = (struct kernel_traits){
        .is_collective = HAS_ANY(name, "nccl", "nvshmem", "cross_device_reduce"),
        .is_from_library = is_from_library(name),
        .is_named_product = is_product,
        .is_named_scalar_product =
            HAS_ANY(name, "simt_sgemm", "_sgemm_") || (is_product && HAS_ANY(name, "_ffma")),
        /* A double passed by value, such as a learning rate, is how accidents begin. */
        .has_doubles = HAS_ANY(name, "<double", " double", "f64", "fp64", "dgemm", "zgemm") ||
                       HAS_ANY(signature, "double*", "double const*", "double2", "double3",
                               "double4", "<double"),
        .has_floats = HAS_ANY(signature, "float", "__half"),
    };
    free(signature);
    return true;
}

static double total(const struct evidence *evidence, enum metric_id figure) {
    return work_value(&evidence->work, figure);
}

/* The share of the launches' time that a level of memory would need for so many bytes. */
static double cost(const struct evidence *evidence, enum roof_kind level, double bytes) {
    double roof = evidence->device->roof[level];
    return roof > 0 ? bytes / roof * 1e9 / evidence->time_ns : NAN;
}

static double excess(const struct evidence *evidence, enum metric_id figure,
                     enum metric_id needed_figure) {
    return fmax(total(evidence, figure) - total(evidence, needed_figure), 0);
}

/* Reads and writes go apart, so that a broadcast read cannot hide a scattered write. */
static double unasked_sectors(const struct evidence *evidence) {
    double reads = excess(evidence, METRIC_SECTOR_READ, METRIC_REQUESTED_READ);
    double wasted = reads + excess(evidence, METRIC_SECTOR_WRITE, METRIC_REQUESTED_WRITE);
    double wasted_share = wasted / total(evidence, METRIC_SECTOR_BYTES);
    if (!(wasted_share >= 0.5))
        return 0;
    /* With a short stride, a later read that uses the rest of a sector finds it in L1. */
    double cached = 0;
    if (work_value(&evidence->work, METRIC_READ_COALESCING) >= 0.25)
        cached = fmax(reads - excess(evidence, METRIC_UNIQUE_READ, METRIC_REQUESTED_READ), 0);
    double lost = cost(evidence, ROOF_L1, cached) + cost(evidence, ROOF_DRAM, wasted - cached);
    if (isnan(lost))
        lost = (wasted - cached) / total(evidence, METRIC_SECTOR_BYTES);
    double needed =
        fmin(total(evidence, METRIC_REQUESTED_BYTES), total(evidence, METRIC_UNIQUE_BYTES));
    double floor = fmax(evidence->verdict.compute_share, cost(evidence, ROOF_DRAM, needed));
    return fmin(fmin(wasted_share, lost), 1 - floor);
}

static double uncoalesced(const struct evidence *evidence) {
    if (evidence->bottleneck.limiter == LIMITER_ATOMICS)
        return 0;
    return fmax(unasked_sectors(evidence), cause_waste_gain(WASTE_UNCOALESCED, evidence));
}

/* The share of the GPU that the grid can keep at work; NaN if unknown. */
static double filled(const struct evidence *evidence) {
    if (!evidence->shape)
        return NAN;
    double sms = as_real(evidence->device->sm_count), blocks = shape_volume(evidence->shape->grid);
    double warps = blocks * ceil(shape_volume(evidence->shape->block) / 32);
    return fmin(blocks / sms, warps / (sms * WARPS_TO_FEED_AN_SM));
}

void advice_weigh(struct evidence *evidence, const struct variant *variant) {
    evidence->time_ns = variant->batch.time_ns;
    evidence->shape = variant->shape;
    evidence->work = work_of_batch(&variant->batch);
    evidence->verdict = verdict_of(&evidence->work, evidence->device);
    evidence->bottleneck = bottleneck_of(&evidence->work, variant_launch_ns(variant),
                                         variant->shape, evidence->device);
    evidence->has_small_grid = filled(evidence) <= 0.5;
}

static double small_grid(const struct evidence *evidence) {
    if (!evidence->has_small_grid || evidence->traits.is_collective)
        return 0;
    return fmin(1 - filled(evidence), 1 - evidence->verdict.share) * evidence->alone_share;
}

static double local_traffic(const struct evidence *evidence) {
    double local = total(evidence, METRIC_LOCAL_READ) + total(evidence, METRIC_LOCAL_WRITE);
    double shared = total(evidence, METRIC_SHARED_READ) + total(evidence, METRIC_SHARED_WRITE);
    double local_share = local / (local + fmax(shared, 0) + total(evidence, METRIC_SECTOR_BYTES));
    if (!(local_share >= 0.25))
        return 0;
    double floor = fmax(evidence->verdict.compute_share, evidence->verdict.dram_share);
    return fmin(fmin(local_share, cost(evidence, ROOF_DRAM, local)), 1 - floor);
}

static double spills(const struct evidence *evidence) {
    double other_instructions = evidence->bottleneck.loads.busy[UNIT_ISSUE] *
                                (1 - loads_wasted(&evidence->work, WASTE_SPILLS, UNIT_ISSUE));
    return fmax(fmin(local_traffic(evidence), 1 - other_instructions),
                cause_waste_gain(WASTE_SPILLS, evidence));
}

static double accidental_fp64(const struct evidence *evidence) {
    const double *roof = evidence->device->roof;
    const struct work *work = &evidence->work;
    bool is_mixed = work_value(work, METRIC_FP32_MIX) + work_value(work, METRIC_FP16_MIX) >= 0.1;
    /* A kernel that only writes floats has none to widen by mistake. */
    bool may_read_floats =
        evidence->traits.has_floats && total(evidence, METRIC_REQUESTED_READ) != 0;
    if (evidence->traits.has_doubles || !(is_mixed || may_read_floats) || !roof[ROOF_FP64] ||
        !roof[ROOF_FP32])
        return 0;
    /* An add or a multiply takes as long as a multiply-add, which the roof counts as two. */
    double instructions =
        total(evidence, METRIC_DADD) + total(evidence, METRIC_DMUL) + total(evidence, METRIC_DFMA);
    double saved_ns = 2e9 * instructions * (1 / roof[ROOF_FP64] - 1 / roof[ROOF_FP32]);
    return saved_ns > 0 ? fmin(saved_ns / evidence->time_ns, 1 - evidence->verdict.dram_share) : 0;
}

enum roof_kind advice_scalar_unit(const struct work *work) {
    return work_value(work, METRIC_FP64_MIX) > 0.5   ? ROOF_FP64
           : work_value(work, METRIC_FP16_MIX) > 0.5 ? ROOF_FP16
                                                     : ROOF_FP32;
}

enum roof_kind advice_tensor_unit(const struct report_device *device, enum roof_kind scalar) {
    if (scalar == ROOF_FP64)
        return ROOF_TENSOR_FP64;
    bool has_tf32 = device->roof[ROOF_TENSOR_TF32] > 1.5 * device->roof[ROOF_FP32];
    if (scalar == ROOF_FP32 && has_tf32)
        return ROOF_TENSOR_TF32;
    return device->roof[ROOF_TENSOR_FP16_ACC32] > 0 ? ROOF_TENSOR_FP16_ACC32 : ROOF_TENSOR_BF16;
}

/* Nearly all multiply-adds, on operands that come from memory and are used many times. */
static bool looks_like_product(const struct evidence *evidence) {
    double fused = 2 * (total(evidence, METRIC_FFMA) + total(evidence, METRIC_DFMA)) +
                   (total(evidence, METRIC_HFMA) > 0 ? total(evidence, METRIC_FP16_FLOPS) : 0);
    double flops = total(evidence, METRIC_FLOPS);
    double loaded =
        total(evidence, METRIC_REQUESTED_READ) + fmax(total(evidence, METRIC_SHARED_READ), 0);
    double intensity = work_value(&evidence->work, METRIC_INTENSITY);
    if (work_value(&evidence->work, METRIC_TENSOR_MIX) != 0 || !(fused >= 0.9 * flops))
        return false;
    return evidence->traits.is_named_product ? !(intensity < 8)
                                             : intensity >= 16 && loaded >= 0.1 * flops;
}

static double no_tensor_cores(const struct evidence *evidence) {
    const struct report_device *device = evidence->device;
    bool is_product = evidence->work.counted ? looks_like_product(evidence)
                                             : evidence->traits.is_named_scalar_product;
    if (!is_product || evidence->has_small_grid || device->major < FIRST_TENSOR_MAJOR)
        return 0;
    enum roof_kind scalar = advice_scalar_unit(&evidence->work);
    if (!device->roof[scalar])
        return scalar == ROOF_FP64 ? 0 : 0.5; /* the slowest tensor cores are twice as fast */
    double speedup = device->roof[advice_tensor_unit(device, scalar)] / device->roof[scalar];
    return speedup >= 1.5 ? 1 - fmax(1 / speedup, evidence->verdict.dram_share) : 0;
}

static const struct {
    gain_rule *gain;
    enum limiter limiter; /* LIMITER_UNKNOWN: it holds for several, and only for the launch's own */
} rules[] = {
    [ADVICE_UNCOALESCED] = {uncoalesced, LIMITER_UNCOALESCED},
    [ADVICE_SMALL_GRID] = {small_grid, LIMITER_SMALL_GRID},
    [ADVICE_SPILLS] = {spills, LIMITER_SPILLS},
    [ADVICE_FP64] = {accidental_fp64, LIMITER_FP64},
    [ADVICE_NO_TENSOR_CORES] = {no_tensor_cores, LIMITER_FP32},
    [ADVICE_BANK_CONFLICTS] = {cause_bank_conflicts, LIMITER_BANK_CONFLICTS},
    [ADVICE_DIVERGENCE] = {cause_divergence, LIMITER_DIVERGENCE},
    [ADVICE_ATOMIC_COLLISIONS] = {cause_atomic_collisions, LIMITER_ATOMICS},
    [ADVICE_ATOMIC_CONTENTION] = {cause_atomic_contention, LIMITER_ATOMICS},
    [ADVICE_LOW_OCCUPANCY] = {cause_low_occupancy, LIMITER_UNKNOWN},
    [ADVICE_MEMORY_LATENCY] = {cause_memory_latency, LIMITER_MEMORY_LATENCY},
    [ADVICE_DEPENDENCY] = {cause_dependency, LIMITER_DEPENDENCY},
    [ADVICE_BARRIER] = {cause_barrier, LIMITER_BARRIER},
    [ADVICE_TAIL] = {cause_tail, LIMITER_TAIL},
    [ADVICE_SHORT_BLOCKS] = {cause_short_blocks, LIMITER_LAUNCH_RATE},
    [ADVICE_REREADS] = {cause_rereads, LIMITER_UNKNOWN},
    [ADVICE_SHARED_TRAFFIC] = {cause_shared_traffic, LIMITER_SHARED},
    [ADVICE_INSTRUCTIONS] = {cause_instructions, LIMITER_UNKNOWN},
    [ADVICE_SPECIAL_FUNCTIONS] = {cause_special_functions, LIMITER_SFU},
};
_Static_assert(COUNT_OF(rules) == ADVICE_KERNEL_RULES, "every rule about a kernel");

double advice_gain(enum advice_rule rule, const struct evidence *evidence) {
    return fmax(rules[rule].gain(evidence), 0);
}

enum limiter advice_limiter(enum advice_rule rule, enum limiter own) {
    return rules[rule].limiter ? rules[rule].limiter : own;
}
