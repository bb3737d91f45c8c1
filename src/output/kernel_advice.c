#include "output/kernel_advice.h"

#include "output/wording.h"

#include <inttypes.h>
#include <math.h>

#define PERCENT(share) units_percent(share).text
#define BYTES(amount) units_scaled((amount), "B").text

struct sentences place_in_words(const struct report_line *place) {
    if (place_has_line(place))
        return sentences_format("%.200s:%" PRId64, basename(place->file->path), place->line);
    if (place->offset == UNKNOWN)
        return sentences_format("code without a line");
    return sentences_format(*place->opcode ? "offset 0x%" PRIx64 " (%s)" : "offset 0x%" PRIx64,
                            place->offset, place->opcode);
}

/* `work` is that of one launch. */
typedef struct sentences evidence_writer(const struct advice *advice, const struct work *work);

static struct sentences of_limiter(const struct advice *advice, const struct work *work) {
    (void)work;
    return limiter_evidence(advice_limiter(advice->rule, advice->worst->limiter), advice->worst,
                            advice->device);
}

static struct sentences with_occupancy(const struct advice *advice, const struct work *work) {
    return sentences_format("%s %s", of_limiter(advice, work).text,
                            occupancy_evidence(advice->worst, advice->device).text);
}

static struct sentences fp64(const struct advice *advice, const struct work *work) {
    const double *roof = advice->device->roof;
    return sentences_format(
        "It takes no array of doubles, yet %s of its operations are fp64, which is %.2g times "
        "slower than fp32 here.",
        PERCENT(work_value(work, METRIC_FP64_MIX)), roof[ROOF_FP32] / roof[ROOF_FP64]);
}

static struct sentences no_tensor_cores(const struct advice *advice, const struct work *work) {
    enum roof_kind scalar = advice_scalar_unit(work);
    enum roof_kind tensor = advice_tensor_unit(advice->device, scalar);
    struct units rate = units_scaled(work_rate(work, METRIC_FLOPS), "FLOP/s");
    if (!work->counted)
        return sentences_format("Its name is that of a library's fp32 kernel without them.");
    if (!advice->device->roof[tensor])
        return sentences_format("It does %s multiply-adds on reused data at %s.",
                                wording_roof(scalar), rate.text);
    return sentences_format("It does %s multiply-adds on reused data at %s; the %s roof is %s.",
                            wording_roof(scalar), rate.text, wording_roof(tensor),
                            wording_roof_value(advice->device, tensor).text);
}

static struct sentences bank_conflicts(const struct advice *advice, const struct work *work) {
    const struct counts *there = &advice->spot.place.counts;
    double ways =
        counts_total(there, METRIC_SHARED_WAVEFRONTS) / counts_total(there, METRIC_SHARED_IDEAL);
    if (!advice->spot.heat || !isfinite(ways))
        return of_limiter(advice, work);
    return sentences_format("Accesses there have %.2g-way conflicts. %s", ways,
                            of_limiter(advice, work).text);
}

static struct sentences rereads(const struct advice *advice, const struct work *work) {
    enum limiter limiter = advice->worst->limiter;
    double reads = work_value(work, limiter == LIMITER_L1   ? METRIC_SECTOR_READ
                                    : limiter == LIMITER_L2 ? METRIC_L2_READ
                                                            : METRIC_DRAM_READ);
    double unique = work_value(work, METRIC_UNIQUE_READ);
    return sentences_format("%s A launch reads %s through it: the same %s, %s times over.",
                            of_limiter(advice, work).text, BYTES(reads), BYTES(unique),
                            units_ratio(reads / unique).text);
}

static struct sentences instructions(const struct advice *advice, const struct work *work) {
    double floating = loads_arithmetic_share(work);
    if (isnan(floating))
        return of_limiter(advice, work);
    return sentences_format(
        "%s Of its instructions, %s are floating-point arithmetic and %s are memory accesses.",
        of_limiter(advice, work).text, PERCENT(floating),
        PERCENT(work_value(work, METRIC_LSU_PIPE) / work_value(work, METRIC_WARP_INSTRUCTIONS)));
}

#define OTHER_KERNEL                                                                               \
    "Try other sizes or layouts, for which the library may choose a better kernel, or fuse this "  \
    "step with its neighbours, as torch.compile does."
#define FEWER_DUPLICATES                                                                           \
    "Many elements go to few places: sort or merge duplicate indices first, or use a reduction "   \
    "in place of a scatter."

static const struct {
    const char *id, *title;
    evidence_writer *write_evidence;
    const char *remedy, *callers_remedy; /* the second is for a library's kernel */
} wordings[ADVICE_KERNEL_RULES] = {
    [ADVICE_UNCOALESCED] = {"uncoalesced", "Uncoalesced access", of_limiter,
                            "Give neighbouring threads neighbouring addresses, or go through "
                            "shared memory.",
                            "Pass contiguous data, laid out so that the call works along the last "
                            "dimension, and sort the indices of a gather or scatter."},
    [ADVICE_SMALL_GRID] = {"small_grid", "A grid too small for the GPU", of_limiter,
                           "Split the work over more blocks, batch it, or overlap it with other "
                           "kernels.",
                           "Give the call more work at once, batch several calls, or overlap it "
                           "with other kernels on another stream."},
    [ADVICE_SPILLS] = {"spills", "Spills to local memory", of_limiter,
                       "Allow more registers, keep fewer values live, or index arrays with "
                       "constants; nvcc -Xptxas -v shows which.",
                       OTHER_KERNEL},
    [ADVICE_FP64] = {"fp64", "fp64 that may be accidental", fp64,
                     "Unless you need the precision, look for double variables and literals: "
                     "write 0.5f, not 0.5.",
                     "Unless you need the precision, look for an argument or a compute type that "
                     "is float64."},
    [ADVICE_NO_TENSOR_CORES] =
        {"no_tensor_cores", "A matrix product without tensor cores", no_tensor_cores,
         "Use cuBLAS or CUTLASS with tf32, bf16 or fp16; in PyTorch, "
         "autocast or set_float32_matmul_precision(\"high\").",
         "Ask for tf32, bf16 or fp16, with sizes that are multiples of 8; in "
         "PyTorch, autocast or set_float32_matmul_precision(\"high\")."},
    [ADVICE_BANK_CONFLICTS] = {"bank_conflicts", "Bank conflicts", bank_conflicts,
                               "Pad each row of the tile by one element, or swizzle its columns, "
                               "so that a warp's lanes use different banks.",
                               OTHER_KERNEL},
    [ADVICE_DIVERGENCE] = {"divergence", "Divergence", of_limiter,
                           "Give the lanes of a warp the same path and trip count: let "
                           "neighbouring threads do the work, so that whole warps skip it.",
                           "Group the input so that neighbouring elements need the same work, or "
                           "pad short rows to a multiple of 32."},
    [ADVICE_ATOMIC_COLLISIONS] =
        {"atomic_collisions", "Contended atomics", of_limiter,
         "Combine a warp's values first, with shuffles or "
         "__match_any_sync, or give each warp its own copy to merge later.",
         FEWER_DUPLICATES},
    [ADVICE_ATOMIC_CONTENTION] = {"atomic_traffic", "Too many atomics", of_limiter,
                                  "Add up within each block first, or over more elements a "
                                  "thread, so that fewer atomics reach memory.",
                                  FEWER_DUPLICATES},
    [ADVICE_LOW_OCCUPANCY] = {"low_occupancy", "Low occupancy", with_occupancy,
                              "Lift that cap, so that other warps can run while some wait, or give "
                              "each thread several independent loads and sums.",
                              OTHER_KERNEL},
    [ADVICE_MEMORY_LATENCY] = {"memory_latency", "Too few loads in flight", with_occupancy,
                               "Load more at once in each thread: use float4 or several elements, "
                               "and start all loads before the first use.",
                               "Pass contiguous, aligned data of one type, so that the library can "
                               "use wide loads, or fuse this step with its neighbours, as "
                               "torch.compile does."},
    [ADVICE_DEPENDENCY] = {"dependency", "A chain of dependent instructions", with_occupancy,
                           "Keep several independent sums or elements in each thread, so that one "
                           "can go on while another waits.",
                           OTHER_KERNEL},
    [ADVICE_BARRIER] = {"barrier", "Waiting at barriers", with_occupancy,
                        "Share the work evenly among a block's warps, use smaller blocks, or "
                        "replace barriers with warp shuffles.",
                        OTHER_KERNEL},
    [ADVICE_TAIL] = {"tail", "SMs that stand idle", of_limiter,
                     "Cut the work into more and smaller blocks, start the long ones first, or "
                     "overlap it with other kernels.",
                     "Change the batch or the sizes so that the last wave is full, or overlap it "
                     "with other kernels on another stream."},
    [ADVICE_SHORT_BLOCKS] = {"short_blocks", "Blocks that are too short", of_limiter,
                             "Launch fewer blocks, and give each thread several elements in a "
                             "grid-stride loop.",
                             OTHER_KERNEL},
    [ADVICE_REREADS] = {"rereads", "The same data read many times", rereads,
                        "Work in tiles: load each once into shared memory or registers, and use "
                        "it there.",
                        OTHER_KERNEL},
    [ADVICE_SHARED_TRAFFIC] = {"shared_traffic", "Too many passes through shared memory",
                               of_limiter,
                               "Compute several results in each thread, so that a value that was "
                               "read once is used again from a register.",
                               OTHER_KERNEL},
    [ADVICE_INSTRUCTIONS] =
        {"instructions", "Too many instructions", instructions,
         "Use 32-bit indices, take divisions and remainders out of loops, and "
         "handle several elements with each address.",
         "Pass contiguous data of one type, which needs no index arithmetic or "
         "casts, or fuse this step with its neighbours, as torch.compile does."},
    [ADVICE_SPECIAL_FUNCTIONS] = {"special_functions", "Too many special functions", of_limiter,
                                  "Reuse the results of divisions, roots, exponentials and "
                                  "conversions, or replace some with polynomials.",
                                  "Keep results that are needed twice, avoid casts between types, "
                                  "or ask for a cheaper approximation."},
};

struct kernel_wording kernel_advice_wording(const struct advice *advice) {
    enum advice_rule rule = advice->rule;
    struct work work = variant_launch_work(advice->worst);
    return (struct kernel_wording){wordings[rule].id, wordings[rule].title,
                                   advice->is_for_caller ? wordings[rule].callers_remedy
                                                         : wordings[rule].remedy,
                                   wordings[rule].write_evidence(advice, &work)};
}
