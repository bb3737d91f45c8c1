/* The units' loads decide first, as a full queue looks like a wait. Then the grid, then waits. */
#include "analysis/bottleneck.h"

#include "analysis/occupancy.h"
#include "analysis/timing.h"

#include <math.h>

/* Loads. Scattered accesses and tensor cores level off lower than the other units. */
static const double NEAR_LIMIT = 0.6, CLEARLY_AT_LIMIT = 0.7, HALF_BUSY = 0.5,
                    SCATTER_NEAR_LIMIT = 0.4, QUEUED_FOR = 0.4;
/* DRAM cannot have been this busy, so the data was still in L2. */
static const double SERVED_BY_L2 = 1.15;
static const double MUCH_WASTE = 0.3, MOST_OF_THE_WAIT = 0.6;
/* With this much of the highest load, a unit that does the real work is blamed instead. */
static const double NEARLY_AS_BUSY = 0.85;
static const double FEW_SMS_ACTIVE = 0.7;
/* An H200 starts a block on each SM every 160 cycles at best. */
static const double SHORT_BLOCK_CYCLES = 200;

/* Usual latencies: of arithmetic, of shared memory and of global memory. */
static const double ARITHMETIC_CYCLES = 4, SHARED_CYCLES = 30, MEMORY_CYCLES = 500;

const char *const limiter_names[LIMITER_COUNT] = {
    [LIMITER_DRAM] = "dram",
    [LIMITER_L2] = "l2",
    [LIMITER_L1] = "l1",
    [LIMITER_SHARED] = "shared",
    [LIMITER_ISSUE] = "issue",
    [LIMITER_FP32] = "fp32",
    [LIMITER_FP64] = "fp64",
    [LIMITER_FP16] = "fp16",
    [LIMITER_INT] = "int",
    [LIMITER_SFU] = "sfu",
    [LIMITER_TENSOR] = "tensor",
    [LIMITER_UNCOALESCED] = "uncoalesced",
    [LIMITER_BANK_CONFLICTS] = "bank_conflicts",
    [LIMITER_DIVERGENCE] = "divergence",
    [LIMITER_SPILLS] = "spills",
    [LIMITER_MEMORY_LATENCY] = "memory_latency",
    [LIMITER_DEPENDENCY] = "dependency",
    [LIMITER_BARRIER] = "barrier",
    [LIMITER_ATOMICS] = "atomics",
    [LIMITER_TAIL] = "tail",
    [LIMITER_SMALL_GRID] = "small_grid",
    [LIMITER_LAUNCH_RATE] = "launch_rate",
};

double wait_share(const struct work *work, enum warp_role role, enum wait_cause cause) {
    double part = fmax(work_total(work, METRIC_PRODUCER_MEMORY_WAITS + cause), 0);
    double whole = fmax(work_total(work, METRIC_PRODUCER_CYCLES), 0);
    if (role == ROLE_CONSUMER) {
        part = fmax(work_total(work, METRIC_MEMORY_WAITS + cause) - part, 0);
        whole = work_total(work, METRIC_WARP_CYCLES) - whole;
    }
    return whole > 0 ? part / whole : NAN;
}

_Static_assert(METRIC_OTHER_WAITS == METRIC_MEMORY_WAITS + WAIT_OTHER &&
                   METRIC_PRODUCER_OTHER_WAITS == METRIC_PRODUCER_MEMORY_WAITS + WAIT_OTHER,
               "the waits stand in the order of their causes");

struct launches {
    const struct work *work;
    double launch_ns;
    const struct report_shape *shape;
    const struct report_device *device;
    struct loads loads;
    double wait[WAIT_COUNT]; /* of the consumers: a producer is meant to wait */
    enum gpu_unit unit;      /* the one to blame, if any is */
};

static double value(const struct launches *launches, enum metric_id metric) {
    return work_value(launches->work, metric);
}

static double wasted(const struct launches *launches, enum waste waste) {
    return loads_wasted(launches->work, waste, launches->unit);
}

static enum gpu_unit unit_to_blame(const struct launches *launches) {
    const double *busy = launches->loads.busy;
    enum gpu_unit unit = launches->loads.busiest;
    if (unit == UNIT_COUNT)
        return unit;
    /* What feeds tensor cores is busy for their sake. */
    if (unit != UNIT_DRAM && busy[UNIT_TENSOR] >= NEARLY_AS_BUSY * busy[unit])
        return UNIT_TENSOR;
    if (unit == UNIT_ISSUE && busy[UNIT_DRAM] >= NEARLY_AS_BUSY * busy[unit])
        return UNIT_DRAM;
    if (unit == UNIT_ISSUE)
        for (enum gpu_unit pipe = UNIT_FP32; pipe < UNIT_COUNT; pipe++)
            if (busy[pipe] >= fmax(NEARLY_AS_BUSY * busy[UNIT_ISSUE], NEAR_LIMIT) &&
                (unit == UNIT_ISSUE || busy[pipe] > busy[unit]))
                unit = pipe;
    if (launches->loads.l2_requests > busy[unit] &&
        loads_wasted(launches->work, WASTE_UNCOALESCED, UNIT_L2) >= MUCH_WASTE)
        return UNIT_L2;
    return unit;
}

/* The limiter if that unit is at its limit. */
static enum limiter blame_unit(struct launches *launches) {
    enum limiter limiter = limiter_of_unit(launches->unit);
    double most = MUCH_WASTE;
    for (enum waste waste = 0; waste < WASTE_COUNT; waste++) {
        if (wasted(launches, waste) >= most) {
            most = wasted(launches, waste);
            limiter = limiter_of_waste(waste);
        }
    }
    /* Shuffles go through shared memory's crossbar. */
    const struct loads *loads = &launches->loads;
    double global_passes = fmax(work_rate(launches->work, METRIC_GLOBAL_WAVEFRONTS),
                                work_rate(launches->work, METRIC_L1_BYTES) / 128);
    if (limiter == LIMITER_L1 && global_passes / loads->sm_hz < loads->busy[UNIT_L1] / 2) {
        if (loads->busy[UNIT_SHARED] >= loads->busy[UNIT_L1] / 2)
            launches->unit = UNIT_SHARED;
        return LIMITER_SHARED;
    }
    /* Integer multiplications share the fp32 pipe. */
    double floats =
        value(launches, METRIC_FADD) + value(launches, METRIC_FMUL) + value(launches, METRIC_FFMA);
    if (limiter == LIMITER_FP32 &&
        floats < value(launches, METRIC_FMA_PIPE) * value(launches, METRIC_ACTIVE_LANES) / 2)
        return LIMITER_INT;
    if (limiter == LIMITER_DRAM && launches->loads.busy[UNIT_DRAM] > SERVED_BY_L2) {
        launches->unit = UNIT_L2;
        return LIMITER_L2;
    }
    return limiter;
}

/* The blamed unit may stand in for a busier one. */
static double highest_load(const struct launches *launches) {
    if (launches->unit == UNIT_COUNT)
        return NAN;
    double busy = launches->loads.busy[launches->loads.busiest];
    bool is_scattered =
        launches->unit == UNIT_L2 && wasted(launches, WASTE_UNCOALESCED) >= MUCH_WASTE;
    return is_scattered ? fmax(busy, launches->loads.l2_requests) : busy;
}

static bool is_near_limit(const struct launches *launches) {
    enum gpu_unit unit = launches->unit;
    double load = highest_load(launches);
    if (unit == UNIT_DRAM || unit == UNIT_L2)
        return load >=
               (wasted(launches, WASTE_UNCOALESCED) >= 0.5 ? SCATTER_NEAR_LIMIT : NEAR_LIMIT);
    if (unit == UNIT_TENSOR)
        return load >= HALF_BUSY;
    /* Warps queue for a unit of the SM that holds them up. They do not stand at a barrier. */
    double elsewhere =
        fmax(launches->wait[WAIT_BARRIER], unit == UNIT_L1 ? 0 : launches->wait[WAIT_MEMORY]);
    return load >= (elsewhere >= MOST_OF_THE_WAIT ? CLEARLY_AT_LIMIT : NEAR_LIMIT);
}

static bool is_held_by_atomics(const struct launches *launches) {
    double requests = value(launches, METRIC_ATOMIC_REQUESTS);
    if (!(requests > 0))
        return false;
    if (launches->loads.atomic_turns >= fmax(highest_load(launches), QUEUED_FOR))
        return true;
    double stores = value(launches, METRIC_GLOBAL_STORES);
    bool are_many =
        requests >= (value(launches, METRIC_GLOBAL_LOADS) + stores) / 3 && requests > stores;
    if (is_near_limit(launches))
        return launches->unit == UNIT_L2 && are_many;
    /* Other stores hide how few lines the atomics have. */
    double serial = launches->loads.serial_atomics;
    bool collide = value(launches, METRIC_ATOMIC_TURNS) >= 2 * requests;
    bool would_fit_one_line = serial < 1.5 && !(highest_load(launches) >= QUEUED_FOR);
    return serial >= 0.5 && (are_many || collide || would_fit_one_line) &&
           !(launches->wait[WAIT_DEPENDENCY] >= MOST_OF_THE_WAIT);
}

static enum limiter blame_grid(const struct launches *launches) {
    if (launches->launch_ns < 1.25 * SHORTEST_LAUNCH_NS)
        return LIMITER_LAUNCH_RATE;
    double blocks = launches->shape ? shape_volume(launches->shape->grid) : NAN;
    double sms = launches->device ? as_real(launches->device->sm_count) : NAN;
    if (blocks < FEW_SMS_ACTIVE * sms)
        return LIMITER_SMALL_GRID;
    if (value(launches, METRIC_SM_BALANCE) < FEW_SMS_ACTIVE)
        return blocks < sms ? LIMITER_SMALL_GRID : LIMITER_TAIL;
    double block_cycles = launches->launch_ns * value(launches, METRIC_SM_CLOCK) * sms / blocks;
    double possible = occupancy_of(launches->shape, launches->device).share;
    if (block_cycles < SHORT_BLOCK_CYCLES &&
        value(launches, METRIC_ACHIEVED_OCCUPANCY) < FEW_SMS_ACTIVE * possible)
        return LIMITER_LAUNCH_RATE;
    return LIMITER_UNKNOWN;
}

/* Without measured waits: the usual latency that accounts for most of the warps' lives, if any. */
static enum limiter blame_latencies(const struct launches *launches) {
    struct occupancy fit = occupancy_of(launches->shape, launches->device);
    const struct work *work = launches->work;
    double lives = work_rate(work, METRIC_RESIDENT_CYCLES);
    if (isnan(lives)) /* half of the most that they can be */
        lives = as_real(fit.warps_per_sm) * fmin(fit.waves, 1) * launches->loads.sm_hz / 2;
    double chain = ARITHMETIC_CYCLES * work_rate(work, METRIC_WARP_INSTRUCTIONS) +
                   SHARED_CYCLES * work_rate(work, METRIC_SHARED_REQUESTS);
    double memory = MEMORY_CYCLES * work_rate(work, METRIC_GLOBAL_LOADS);
    if (isnan(chain) || !(fmax(chain, memory) >= lives / 2))
        return LIMITER_UNKNOWN;
    return memory > chain ? LIMITER_MEMORY_LATENCY : LIMITER_DEPENDENCY;
}

static enum limiter blame_waits(struct launches *launches) {
    const double *wait = launches->wait;
    double load = highest_load(launches), chain = wait[WAIT_DEPENDENCY] + wait[WAIT_SHARED];
    if (isnan(chain))
        return load >= HALF_BUSY ? blame_unit(launches) : blame_latencies(launches);
    double longest = fmax(chain, fmax(wait[WAIT_MEMORY], wait[WAIT_BARRIER]));
    if ((wait[WAIT_OTHER] > longest && load >= QUEUED_FOR) || (load >= HALF_BUSY && longest < 0.5))
        return blame_unit(launches);
    if (longest == wait[WAIT_MEMORY]) {
        double local = value(launches, METRIC_LOCAL_READ) + value(launches, METRIC_LOCAL_WRITE);
        return local > value(launches, METRIC_SECTOR_BYTES) ? LIMITER_SPILLS
                                                            : LIMITER_MEMORY_LATENCY;
    }
    if (longest == wait[WAIT_BARRIER])
        return LIMITER_BARRIER;
    if (wait[WAIT_SHARED] > wait[WAIT_DEPENDENCY] &&
        loads_wasted(launches->work, WASTE_BANK_CONFLICTS, UNIT_SHARED) >= 0.5) {
        launches->unit = UNIT_SHARED;
        return LIMITER_BANK_CONFLICTS;
    }
    return LIMITER_DEPENDENCY;
}

/* Most of them are loops that try again, so contention also shows as divergence or a chain. */
static bool is_from_shared_atomics(const struct launches *launches, enum limiter limiter) {
    bool is_indirect = limiter == LIMITER_DIVERGENCE || limiter == LIMITER_DEPENDENCY;
    return loads_are_shared_atomics(launches->work) &&
           (limiter == LIMITER_SHARED || limiter == LIMITER_BANK_CONFLICTS ||
            (is_indirect && launches->loads.busy[UNIT_SHARED] >= QUEUED_FOR / 2));
}

static enum limiter blame(struct launches *launches) {
    if (!launches->work->counted || !(launches->launch_ns > 0))
        return LIMITER_UNKNOWN;
    if (is_held_by_atomics(launches) && launches->launch_ns > 2 * SHORTEST_LAUNCH_NS) {
        launches->unit = UNIT_L2;
        return LIMITER_ATOMICS;
    }
    enum limiter limiter = is_near_limit(launches) ? blame_unit(launches) : blame_grid(launches);
    limiter = limiter ? limiter : blame_waits(launches);
    if (!is_from_shared_atomics(launches, limiter))
        return limiter;
    launches->unit = UNIT_SHARED;
    return LIMITER_ATOMICS;
}

static struct launches launches_of(const struct work *work, double launch_ns,
                                   const struct report_shape *shape,
                                   const struct report_device *device) {
    struct launches launches = {work, launch_ns, shape, device, loads_of(work, device)};
    for (enum wait_cause cause = 0; cause < WAIT_COUNT; cause++)
        launches.wait[cause] = wait_share(work, ROLE_CONSUMER, cause);
    launches.unit = unit_to_blame(&launches);
    return launches;
}

/* Another process's turn on the GPU lowers every load, and a wait would get the blame. */
static bool is_held_up(const struct launches *launches, enum limiter limiter) {
    const struct work *work = launches->work;
    double copy_ns = work_total(work, METRIC_ELAPSED_NS) / work->counted;
    if (!launch_outlasts_copy(launches->launch_ns, copy_ns) || is_near_limit(launches))
        return false;
    struct work alone = *work;
    alone.timed_ns *= copy_ns / launches->launch_ns;
    struct launches copy = launches_of(&alone, copy_ns, launches->shape, launches->device);
    return blame(&copy) != limiter;
}

struct bottleneck bottleneck_of(const struct work *work, double launch_ns,
                                const struct report_shape *shape,
                                const struct report_device *device) {
    struct launches launches = launches_of(work, launch_ns, shape, device);
    enum limiter limiter = blame(&launches);
    bool held_up = is_held_up(&launches, limiter);
    return (struct bottleneck){held_up ? LIMITER_UNKNOWN : limiter, launches.unit, launches.loads,
                               held_up};
}

struct bottleneck bottleneck_of_launch(const struct work *work,
                                       const struct report_launch *launch) {
    return bottleneck_of(work, as_real(launch->time_ns), launch->shape, launch->device);
}
