#include "analysis/verdict.h"

#include <math.h>

static const double BOUND_FROM_SHARE = 0.5;

/* Units of one pipe take turns, so their shares add up. The pipes work side by side. */
enum pipe {
    PIPE_MEMORY,
    PIPE_SCALAR,
    PIPE_TENSOR,
};

static const struct {
    enum metric_id figure;
    enum pipe pipe;
} limits[ROOF_COUNT] = {
    [ROOF_DRAM] = {METRIC_UNIQUE_BYTES, PIPE_MEMORY},
    [ROOF_L2] = {METRIC_TMA_BYTES, PIPE_MEMORY},
    [ROOF_L1] = {METRIC_L1_BYTES, PIPE_MEMORY},
    [ROOF_FP64] = {METRIC_FP64_FLOPS, PIPE_SCALAR},
    [ROOF_FP32] = {METRIC_FP32_FLOPS, PIPE_SCALAR},
    [ROOF_FP16] = {METRIC_FP16_FLOPS, PIPE_SCALAR},
    [ROOF_DP4A] = {METRIC_DP4A_OPS, PIPE_SCALAR},
    [ROOF_TENSOR_FP16_ACC16] = {METRIC_TENSOR_FP16_ACC16, PIPE_TENSOR},
    [ROOF_TENSOR_FP16_ACC32] = {METRIC_TENSOR_FP16_ACC32, PIPE_TENSOR},
    [ROOF_TENSOR_BF16] = {METRIC_TENSOR_BF16, PIPE_TENSOR},
    [ROOF_TENSOR_TF32] = {METRIC_TENSOR_TF32, PIPE_TENSOR},
    [ROOF_TENSOR_FP8_ACC16] = {METRIC_TENSOR_FP8_ACC16, PIPE_TENSOR},
    [ROOF_TENSOR_FP8_ACC32] = {METRIC_TENSOR_FP8_ACC32, PIPE_TENSOR},
    [ROOF_TENSOR_FP4] = {METRIC_TENSOR_FP4, PIPE_TENSOR},
    [ROOF_TENSOR_FP64] = {METRIC_TENSOR_FP64, PIPE_TENSOR},
    [ROOF_TENSOR_INT8] = {METRIC_TENSOR_INT8, PIPE_TENSOR},
    [ROOF_TENSOR_INT1] = {METRIC_TENSOR_INT1, PIPE_TENSOR},
};

enum metric_id verdict_figure(enum roof_kind roof) {
    return limits[roof].figure;
}

struct weighing {
    const struct work *work;
    const double *roofs;
    bool incomplete; /* some share is unknown */
    bool is_partial; /* because its metric is only a lower bound */
};

static double share_of(struct weighing *weighing, enum roof_kind roof) {
    enum metric_id figure = limits[roof].figure;
    double rate = work_rate(weighing->work, figure);
    double share = weighing->roofs[roof] > 0 ? rate / weighing->roofs[roof] : NAN;
    /* A unit that is not used needs no roof. */
    weighing->incomplete |= isnan(share) && rate != 0;
    weighing->is_partial |= weighing->work->of[figure].partial;
    return share;
}

static void weigh_pipe(struct weighing *weighing, enum pipe pipe, struct verdict *verdict) {
    double sum = 0, largest = 0;
    enum roof_kind unit = ROOF_COUNT;
    for (enum roof_kind roof = 0; roof < ROOF_COUNT; roof++) {
        double share = limits[roof].pipe == pipe ? share_of(weighing, roof) : 0;
        if (share > 0)
            sum += share;
        if (share > largest) {
            largest = share;
            unit = roof;
        }
    }
    if (sum > verdict->compute_share) {
        verdict->compute_share = sum;
        verdict->unit = unit;
    }
}

/* Then its nearest known roof says nothing of what bounds it. */
static bool lacks_a_tensor_roof(const struct work *work, const struct report_device *device) {
    for (enum roof_kind roof = 0; roof < ROOF_COUNT; roof++)
        if (limits[roof].pipe == PIPE_TENSOR && !(device->roof[roof] > 0) &&
            work_rate(work, limits[roof].figure) > 0)
            return true;
    return false;
}

static void consider(struct verdict *verdict, double share, enum roof_kind roof, enum bound bound) {
    if (isnan(share) || share <= verdict->share)
        return;
    verdict->share = share;
    verdict->roof = share > 0 ? roof : ROOF_COUNT;
    verdict->bound = bound;
}

struct verdict verdict_of(const struct work *work, const struct report_device *device) {
    struct verdict verdict = {NAN,        NAN,        NAN,           NAN,         NAN,
                              ROOF_COUNT, ROOF_COUNT, BOUND_UNKNOWN, CAUTION_NONE};
    if (!device || !work->counted || work_is_unrepresentative(work))
        return verdict;
    struct weighing weighing = {work, device->roof, false};
    verdict.compute_share = 0;
    weigh_pipe(&weighing, PIPE_SCALAR, &verdict);
    weigh_pipe(&weighing, PIPE_TENSOR, &verdict);
    bool lacks_roof = lacks_a_tensor_roof(work, device);
    if (lacks_roof)
        verdict.unit = ROOF_COUNT;
    if (verdict.unit == ROOF_COUNT && (weighing.incomplete || !device->roof[ROOF_FP32]))
        verdict.compute_share = NAN;
    verdict.dram_share = share_of(&weighing, ROOF_DRAM);
    verdict.l1_share = share_of(&weighing, ROOF_L1);
    /* Without TMA's bytes, either the sector bytes are unknown too or TMA did not run. */
    if (work->of[METRIC_TMA_BYTES].present)
        verdict.l2_share = share_of(&weighing, ROOF_L2);

    consider(&verdict, verdict.compute_share, verdict.unit, BOUND_COMPUTE);
    consider(&verdict, verdict.dram_share, ROOF_DRAM, BOUND_DRAM);
    consider(&verdict, verdict.l1_share, ROOF_L1, BOUND_L1);
    consider(&verdict, verdict.l2_share, ROOF_L2, BOUND_L2);
    if (verdict.share < BOUND_FROM_SHARE || lacks_roof)
        verdict.bound = weighing.incomplete ? BOUND_UNKNOWN : BOUND_NONE;
    if (verdict.bound == BOUND_UNKNOWN && (verdict.share == 0 || weighing.is_partial)) {
        verdict.share = NAN;
        verdict.roof = ROOF_COUNT;
    }

    double l2_roof = device->roof[ROOF_L2];
    bool outruns_l2 = l2_roof > 0 && work_rate(work, METRIC_UNIQUE_BYTES) > l2_roof;
    if (verdict.compute_share > 1 || verdict.l1_share > 1 || verdict.l2_share > 1 || outruns_l2)
        verdict.caution = CAUTION_SUSPECT;
    else if (verdict.dram_share > 1)
        verdict.caution = CAUTION_L2_SERVED;
    return verdict;
}
