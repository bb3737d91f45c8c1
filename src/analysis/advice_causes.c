/* fmin and fmax skip a figure that is unknown, as that is NaN. */
#include "analysis/advice_causes.h"

#include "analysis/occupancy.h"

#include <math.h>

/* The load that a mended kernel puts on the next unit to limit it. */
static const double REACHABLE_LOAD = 0.85;
/* A waste that is not the limiter matters from this much, of a unit that is this busy. */
static const double MUCH_WASTE = 0.3, BUSY_ENOUGH = 0.4;
/* Where a fix only lessens a cost, it is taken to halve it. */
static const double LESSENED = 0.5;
static const double LOW_OCCUPANCY = 0.5;

static double value(const struct evidence *evidence, enum metric_id metric) {
    return work_value(&evidence->work, metric);
}

static bool is(const struct evidence *evidence, enum limiter limiter) {
    return evidence->bottleneck.limiter == limiter && !evidence->traits.is_collective;
}

/* The highest load of the units outside a set of bits. */
static double highest_load(const struct evidence *evidence, unsigned left_out) {
    double highest = 0;
    for (enum gpu_unit unit = 0; unit < UNIT_COUNT; unit++)
        if (!(left_out >> unit & 1))
            highest = fmax(highest, evidence->bottleneck.loads.busy[unit]);
    return highest;
}

/* What can be won before the busiest unit sets the pace. */
static double headroom(const struct evidence *evidence) {
    return 1 - highest_load(evidence, 0) / REACHABLE_LOAD;
}

double cause_waste_gain(enum waste waste, const struct evidence *evidence) {
    double useful = 0, lost = 0;
    if (isnan(value(evidence, METRIC_WARP_INSTRUCTIONS)) &&
        isnan(value(evidence, METRIC_L1_WAVEFRONTS)))
        return 0;
    for (enum gpu_unit unit = 0; unit < UNIT_COUNT; unit++) {
        double busy = evidence->bottleneck.loads.busy[unit];
        double wasted = loads_wasted(&evidence->work, waste, unit);
        useful = fmax(useful, busy * (1 - wasted));
        if (wasted >= MUCH_WASTE && busy >= BUSY_ENOUGH)
            lost = fmax(lost, busy * wasted);
    }
    double gain = 1 - useful / fmax(REACHABLE_LOAD, highest_load(evidence, 0));
    if (!is(evidence, limiter_of_waste(waste)))
        return fmin(gain, lost);
    double wasted = loads_wasted(&evidence->work, waste, evidence->bottleneck.unit);
    return fmin(gain, wasted >= MUCH_WASTE ? wasted : LESSENED);
}

double cause_bank_conflicts(const struct evidence *evidence) {
    return is(evidence, LIMITER_ATOMICS) ? 0 : cause_waste_gain(WASTE_BANK_CONFLICTS, evidence);
}

double cause_divergence(const struct evidence *evidence) {
    return is(evidence, LIMITER_ATOMICS) ? 0 : cause_waste_gain(WASTE_DIVERGENCE, evidence);
}

/* What can be won before a unit that the atomics do not load sets the pace. */
static double room_beside_atomics(const struct evidence *evidence) {
    unsigned loaded = 1 << UNIT_L2 | 1 << UNIT_L1 | 1 << UNIT_SHARED;
    return is(evidence, LIMITER_ATOMICS) ? 1 - highest_load(evidence, loaded) / REACHABLE_LOAD : 0;
}

static double colliding_lanes(const struct evidence *evidence) {
    return loads_colliding_lanes(&evidence->work, evidence->bottleneck.unit == UNIT_SHARED);
}

double cause_atomic_collisions(const struct evidence *evidence) {
    double lanes = colliding_lanes(evidence);
    return lanes >= 2 ? fmin(1 - 1 / lanes, room_beside_atomics(evidence)) : 0;
}

double cause_atomic_contention(const struct evidence *evidence) {
    return colliding_lanes(evidence) >= 2 ? 0 : fmin(LESSENED, room_beside_atomics(evidence));
}

/* The share of the warp slots that the launch could fill, if that is low; else NaN. */
static double capped_occupancy(const struct evidence *evidence) {
    struct occupancy fit = occupancy_of(evidence->shape, evidence->device);
    double share = fit.share * fmin(fit.waves, 1);
    /* Kernels for tensor cores trade warps for large tiles on purpose. */
    return share <= LOW_OCCUPANCY && !(value(evidence, METRIC_TENSOR_OPS) > 0) ? share : NAN;
}

static bool lacks_warps(const struct evidence *evidence) {
    return evidence->has_small_grid || !isnan(capped_occupancy(evidence));
}

double cause_low_occupancy(const struct evidence *evidence) {
    bool waits = is(evidence, LIMITER_MEMORY_LATENCY) || is(evidence, LIMITER_DEPENDENCY);
    if (!waits || !lacks_warps(evidence) || evidence->has_small_grid)
        return 0;
    return fmin(1 - capped_occupancy(evidence), headroom(evidence));
}

/* Where it was not measured, the wait that is the limiter is taken to be half of the time. */
static double waiting(const struct evidence *evidence, enum wait_cause cause) {
    double share = wait_share(&evidence->work, ROLE_CONSUMER, cause);
    return !isnan(share) ? share : cause == WAIT_SHARED ? 0 : 0.5;
}

double cause_memory_latency(const struct evidence *evidence) {
    if (!is(evidence, LIMITER_MEMORY_LATENCY) || lacks_warps(evidence))
        return 0;
    return fmin(LESSENED * waiting(evidence, WAIT_MEMORY), headroom(evidence));
}

double cause_dependency(const struct evidence *evidence) {
    double chain = waiting(evidence, WAIT_DEPENDENCY) + waiting(evidence, WAIT_SHARED);
    return is(evidence, LIMITER_DEPENDENCY) ? fmin(LESSENED * chain, headroom(evidence)) : 0;
}

double cause_barrier(const struct evidence *evidence) {
    return is(evidence, LIMITER_BARRIER) ? fmin(waiting(evidence, WAIT_BARRIER), headroom(evidence))
                                         : 0;
}

double cause_tail(const struct evidence *evidence) {
    bool is_partly_empty = is(evidence, LIMITER_SMALL_GRID) && !evidence->has_small_grid;
    double idle = 1 - value(evidence, METRIC_SM_BALANCE);
    if (!(is(evidence, LIMITER_TAIL) || is_partly_empty) || isnan(idle))
        return 0;
    return fmin(idle, headroom(evidence)) * evidence->alone_share;
}

double cause_short_blocks(const struct evidence *evidence) {
    double waves = occupancy_of(evidence->shape, evidence->device).waves;
    return is(evidence, LIMITER_LAUNCH_RATE) && waves > 2 ? headroom(evidence) : 0;
}

/* Of halving the load of the limiting unit, as far as the units outside the set allow. */
static double relief(const struct evidence *evidence, unsigned relieved, double floor) {
    double load = fmax(highest_load(evidence, 0), REACHABLE_LOAD);
    return LESSENED * (1 - fmax(highest_load(evidence, relieved), floor) / load);
}

double cause_rereads(const struct evidence *evidence) {
    enum metric_id reads = is(evidence, LIMITER_L1)     ? METRIC_SECTOR_READ
                           : is(evidence, LIMITER_L2)   ? METRIC_L2_READ
                           : is(evidence, LIMITER_DRAM) ? METRIC_DRAM_READ
                                                        : METRIC_UNIQUE_READ;
    if (value(evidence, METRIC_TMA_READ) > 0 ||
        !(value(evidence, reads) >
          2 * value(evidence, METRIC_UNIQUE_READ) + value(evidence, METRIC_UNIQUE_WRITE)))
        return 0;
    return relief(evidence, 1 << UNIT_DRAM | 1 << UNIT_L2 | 1 << UNIT_L1,
                  evidence->verdict.dram_share);
}

double cause_shared_traffic(const struct evidence *evidence) {
    return is(evidence, LIMITER_SHARED) ? relief(evidence, 1 << UNIT_SHARED | 1 << UNIT_L1, 0) : 0;
}

double cause_instructions(const struct evidence *evidence) {
    if (!(is(evidence, LIMITER_ISSUE) || is(evidence, LIMITER_INT)) ||
        loads_arithmetic_share(&evidence->work) >= 0.5)
        return 0;
    /* The roofs know which of the fp32 pipe's instructions are arithmetic. */
    return relief(evidence, 1 << UNIT_ISSUE | 1 << UNIT_INT | 1 << UNIT_SFU | 1 << UNIT_FP32,
                  evidence->verdict.compute_share);
}

double cause_special_functions(const struct evidence *evidence) {
    return is(evidence, LIMITER_SFU) ? relief(evidence, 1 << UNIT_SFU, 0) : 0;
}
