/* fmax and fmin skip a figure that is unknown, as that is NaN. */
#include "analysis/unit_loads.h"

#include "analysis/timing.h"
#include "analysis/verdict.h"
#include "base/device.h"

#include <math.h>

static const double SCHEDULERS = 4, LINE_BYTES = 128, WORD_BYTES = 4;
/* Measured on an H200: atomics on one line follow each other this closely. */
static const double CYCLES_PER_TURN = 2.3;
/* L2 has about this many slices for each SM, and each works on one line at a time. */
static const double SLICES_PER_SM = 0.7;

static double rate(const struct work *work, enum metric_id total) {
    return work_rate(work, total);
}

static double rate_or_0(const struct work *work, enum metric_id total) {
    return fmax(work_rate(work, total), 0);
}

static double clock_hz(const struct work *work, const struct report_device *device) {
    double ghz = work_value(work, METRIC_SM_CLOCK);
    return ghz > 0 ? 1e9 * ghz : device->roof_clock_khz > 0 ? 1e3 * device->roof_clock_khz : NAN;
}

static double of_roof(const struct report_device *device, enum roof_kind roof, double per_second) {
    return device->roof[roof] > 0 ? per_second / device->roof[roof] : NAN;
}

/* What stays in L2 is written during the next launch, as the last one's is during this. */
static double dram_writes(const struct work *work) {
    return fmax(rate(work, METRIC_DRAM_WRITE), rate(work, METRIC_UNIQUE_WRITE));
}

static double dram_reads(const struct work *work) {
    double modelled = rate(work, METRIC_DRAM_READ);
    return isnan(modelled) ? rate(work, METRIC_UNIQUE_READ) : modelled;
}

static double l2_reads(const struct work *work) {
    double modelled = rate(work, METRIC_L2_READ);
    return isnan(modelled) ? fmax(rate(work, METRIC_UNIQUE_READ), rate(work, METRIC_TMA_READ))
                           : modelled;
}

static double l2_writes(const struct work *work) {
    double modelled = rate(work, METRIC_L2_WRITE);
    return isnan(modelled) ? rate(work, METRIC_SECTOR_WRITE) : modelled;
}

static double local_passes(const struct work *work) {
    return (rate_or_0(work, METRIC_LOCAL_READ) + rate_or_0(work, METRIC_LOCAL_WRITE)) / LINE_BYTES;
}

static double l1_passes(const struct work *work) {
    return rate(work, METRIC_L1_WAVEFRONTS) + local_passes(work);
}

static double global_requests(const struct work *work) {
    return rate(work, METRIC_GLOBAL_LOADS) + rate(work, METRIC_GLOBAL_STORES) +
           rate(work, METRIC_ATOMIC_REQUESTS);
}

/* Those whose guard fails in every lane. */
static double idle_instructions(const struct work *work) {
    return fmax(rate(work, METRIC_WARP_INSTRUCTIONS) - rate(work, METRIC_WORKING_WARPS), 0);
}

static void load_memory(struct loads *loads, const struct work *work,
                        const struct report_device *device) {
    double sm_hz = loads->sm_hz;
    double l2_bytes = l2_reads(work) + l2_writes(work);
    loads->busy[UNIT_DRAM] = of_roof(device, ROOF_DRAM, dram_reads(work) + dram_writes(work));
    loads->busy[UNIT_L2] = of_roof(device, ROOF_L2, l2_bytes);
    loads->busy[UNIT_SHARED] = rate(work, METRIC_SHARED_WAVEFRONTS) / sm_hz;
    /* Shuffles take a pass too, but an idle access takes none. */
    loads->busy[UNIT_L1] =
        fmax(l1_passes(work), rate(work, METRIC_LSU_PIPE) - idle_instructions(work)) / sm_hz;
    if (isnan(l1_passes(work) / sm_hz))
        loads->busy[UNIT_L1] =
            fmax(loads->busy[UNIT_L1], of_roof(device, ROOF_L1, rate(work, METRIC_L1_BYTES)));
    double past_l1 = (l2_bytes - rate_or_0(work, METRIC_TMA_BYTES)) / rate(work, METRIC_L1_BYTES);
    loads->l2_requests = of_roof(
        device, ROOF_L2, rate(work, METRIC_GLOBAL_WAVEFRONTS) * fmin(past_l1, 1) * LINE_BYTES);
}

static void load_pipes(struct loads *loads, const struct work *work,
                       const struct report_device *device) {
    double sm_hz = loads->sm_hz;
    static const struct {
        enum gpu_unit unit;
        enum metric_id cycles;
        enum roof_kind roof;
    } pipes[] = {
        {UNIT_ISSUE, METRIC_WARP_INSTRUCTIONS, ROOF_COUNT},
        {UNIT_FP32, METRIC_FP32_CYCLES, ROOF_FP32},
        {UNIT_FP64, METRIC_FP64_CYCLES, ROOF_FP64},
        {UNIT_FP16, METRIC_FP16_CYCLES, ROOF_FP16},
        {UNIT_INT, METRIC_INT_CYCLES, ROOF_DP4A},
        {UNIT_SFU, METRIC_SFU_CYCLES, ROOF_COUNT},
        {UNIT_TENSOR, METRIC_TENSOR_CYCLES, ROOF_COUNT},
    };
    for (size_t i = 0; i < COUNT_OF(pipes); i++) {
        double *busy = &loads->busy[pipes[i].unit];
        *busy = rate(work, pipes[i].cycles) / (SCHEDULERS * sm_hz);
        if (isnan(*busy) && pipes[i].roof != ROOF_COUNT)
            *busy = of_roof(device, pipes[i].roof, rate(work, verdict_figure(pipes[i].roof)));
    }
    /* Integer multiplications go through the fp32 pipe, at 16 lanes a cycle on every GPU. */
    double floats = rate(work, METRIC_FADD) + rate(work, METRIC_FMUL) + rate(work, METRIC_FFMA);
    double multiplications = rate(work, METRIC_FMA_PIPE) - idle_instructions(work) -
                             floats / work_value(work, METRIC_WORKING_LANE_MEAN);
    if (multiplications > 0)
        loads->busy[UNIT_INT] =
            fmax(loads->busy[UNIT_INT], 2 * multiplications / (SCHEDULERS * sm_hz));
    /* Many cards cannot keep up their tensor cores' nominal rate. */
    double of_roofs = 0;
    for (enum roof_kind roof = ROOF_TENSOR_FP16_ACC16; roof < ROOF_COUNT; roof++) {
        double operations = rate(work, verdict_figure(roof));
        of_roofs += operations == 0 ? 0 : of_roof(device, roof, operations);
    }
    loads->busy[UNIT_TENSOR] = fmax(loads->busy[UNIT_TENSOR], of_roofs);
}

double loads_arithmetic_share(const struct work *work) {
    static const enum metric_id kinds[] = {METRIC_FADD, METRIC_FMUL, METRIC_FFMA,
                                           METRIC_DADD, METRIC_DMUL, METRIC_DFMA,
                                           METRIC_HADD, METRIC_HMUL, METRIC_HFMA};
    double arithmetic = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        arithmetic += rate(work, kinds[i]);
    return arithmetic / rate(work, METRIC_LANE_INSTRUCTIONS);
}

bool loads_are_shared_atomics(const struct work *work) {
    return rate(work, METRIC_SHARED_ATOMIC_WAVEFRONTS) > rate(work, METRIC_SHARED_WAVEFRONTS) / 2;
}

double loads_colliding_lanes(const struct work *work, bool is_shared) {
    return is_shared
               ? rate(work, METRIC_SHARED_STORE_WAVEFRONTS) / rate(work, METRIC_SHARED_STORE_IDEAL)
               : rate(work, METRIC_ATOMIC_TURNS) / rate(work, METRIC_ATOMIC_REQUESTS);
}

struct loads loads_of(const struct work *work, const struct report_device *device) {
    static const struct report_device no_device = {.sm_count = UNKNOWN};
    struct loads loads = {.busiest = UNIT_COUNT};
    device = device ? device : &no_device;
    double sms = device->sm_count > 0 ? as_real(device->sm_count) : NAN, most = 0;
    loads.sm_hz = sms * clock_hz(work, device);
    loads.serial_atomics =
        rate(work, METRIC_ATOMIC_TURNS) * CYCLES_PER_TURN / clock_hz(work, device);
    load_memory(&loads, work, device);
    load_pipes(&loads, work, device);
    double lines = work_value(work, METRIC_UNIQUE_WRITE) / work->counted / LINE_BYTES;
    loads.atomic_turns = loads.serial_atomics / fmax(fmin(lines, sms * SLICES_PER_SM), 1);
    for (enum gpu_unit unit = 0; unit < UNIT_COUNT; unit++) {
        if (loads.busy[unit] > most) {
            most = loads.busy[unit];
            loads.busiest = unit;
        }
    }
    return loads;
}

/* Reads and writes go apart, so that a broadcast read cannot hide a scattered write. */
static double unasked(const struct work *work, double reads, double writes) {
    double sector_reads = rate(work, METRIC_SECTOR_READ);
    double asked_reads = rate(work, METRIC_REQUESTED_READ);
    double excess = sector_reads > asked_reads ? fmax(reads - asked_reads, 0) : 0;
    return (excess + fmax(writes - rate(work, METRIC_REQUESTED_WRITE), 0)) / (reads + writes);
}

static double uncoalesced(const struct work *work, enum gpu_unit unit) {
    if (unit == UNIT_DRAM)
        return unasked(work, dram_reads(work), dram_writes(work));
    if (unit == UNIT_L2)
        return unasked(work, l2_reads(work), l2_writes(work));
    if (unit != UNIT_L1)
        return 0;
    if (isnan(l1_passes(work)))
        return unasked(work, rate(work, METRIC_SECTOR_READ), rate(work, METRIC_SECTOR_WRITE));
    double passes = rate(work, METRIC_GLOBAL_WAVEFRONTS);
    double needed = fmax(global_requests(work), rate(work, METRIC_REQUESTED_BYTES) / LINE_BYTES);
    /* Neighbouring addresses can straddle two lines, as in a block that is 16 threads wide. */
    return passes < 2 * needed ? 0 : (passes - needed) / l1_passes(work);
}

static double bank_conflicts(const struct work *work, enum gpu_unit unit) {
    double passes = rate(work, METRIC_SHARED_WAVEFRONTS);
    double excess = passes - rate(work, METRIC_SHARED_IDEAL);
    return unit == UNIT_SHARED ? excess / passes : unit == UNIT_L1 ? excess / l1_passes(work) : 0;
}

double loads_sparse_lanes(const struct work *work) {
    double requests = global_requests(work) + rate(work, METRIC_SHARED_REQUESTS);
    double bytes = rate(work, METRIC_REQUESTED_BYTES) + rate(work, METRIC_SHARED_READ) +
                   rate(work, METRIC_SHARED_WRITE);
    double idle_lanes =
        WARP_LANES * rate(work, METRIC_WORKING_WARPS) - rate(work, METRIC_WORKING_LANES);
    /* Narrow types also make few bytes, but leave no lane idle. */
    double lanes = fmax(bytes / WORD_BYTES / requests, WARP_LANES - idle_lanes / requests);
    bool is_much = requests >= 0.04 * rate(work, METRIC_WARP_INSTRUCTIONS);
    return is_much && !isnan(bytes + idle_lanes) && lanes <= WARP_LANES / 3.0 ? lanes : NAN;
}

static double divergence(const struct work *work, enum gpu_unit unit) {
    if (unit < UNIT_ISSUE || unit == UNIT_TENSOR)
        return 0;
    /* Whole warps run the code around a sparse access, for the sake of its few lanes. */
    double lanes = fmin(work_value(work, METRIC_WORKING_LANE_MEAN), loads_sparse_lanes(work));
    return 1 - fmin(lanes, work_value(work, METRIC_ACTIVE_LANES)) / WARP_LANES;
}

static double spills(const struct work *work, enum gpu_unit unit) {
    return unit == UNIT_L1      ? local_passes(work) / l1_passes(work)
           : unit == UNIT_ISSUE ? local_passes(work) / rate(work, METRIC_WARP_INSTRUCTIONS)
                                : 0;
}

double loads_wasted(const struct work *work, enum waste waste, enum gpu_unit unit) {
    static double (*const shares[WASTE_COUNT])(const struct work *, enum gpu_unit) = {
        uncoalesced, bank_conflicts, divergence, spills};
    return fmin(fmax(shares[waste](work, unit), 0), 1);
}
