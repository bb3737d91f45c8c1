#include "analysis/advice_places.h"

#include <math.h>

static double excess(const struct counts *counts, enum metric_id metric, enum metric_id needed) {
    return fmax(counts_total(counts, metric) - counts_total(counts, needed), 0);
}

static double unasked_bytes(const struct counts *counts) {
    double requests = counts_total(counts, METRIC_GLOBAL_LOADS) +
                      counts_total(counts, METRIC_GLOBAL_STORES) +
                      counts_total(counts, METRIC_ATOMIC_REQUESTS);
    double needed_lines = fmax(requests, counts_total(counts, METRIC_REQUESTED_BYTES) / 128);
    return fmax(excess(counts, METRIC_SECTOR_READ, METRIC_REQUESTED_READ) +
                    excess(counts, METRIC_SECTOR_WRITE, METRIC_REQUESTED_WRITE),
                32 * (counts_total(counts, METRIC_GLOBAL_WAVEFRONTS) - needed_lines));
}

static double local_bytes(const struct counts *counts) {
    return counts_total(counts, METRIC_LOCAL_READ) + counts_total(counts, METRIC_LOCAL_WRITE);
}

static double conflicts(const struct counts *counts) {
    return excess(counts, METRIC_SHARED_WAVEFRONTS, METRIC_SHARED_IDEAL);
}

static double idle_lanes(const struct counts *counts) {
    return 32 * counts_total(counts, METRIC_WORKING_WARPS) -
           counts_total(counts, METRIC_WORKING_LANES);
}

static double atomic_turns(const struct counts *counts) {
    return counts_total(counts, METRIC_ATOMIC_TURNS) +
           counts_total(counts, METRIC_SHARED_ATOMIC_WAVEFRONTS);
}

static double chain_waits(const struct counts *counts) {
    return counts_total(counts, METRIC_DEPENDENCY_WAITS) +
           counts_total(counts, METRIC_SHARED_WAITS);
}

#define HEAT_OF(name, metric)                                                                      \
    static double name(const struct counts *counts) {                                              \
        return counts_total(counts, metric);                                                       \
    }
HEAT_OF(fp64_flops, METRIC_FP64_FLOPS)
HEAT_OF(flops, METRIC_FLOPS)
HEAT_OF(memory_waits, METRIC_MEMORY_WAITS)
HEAT_OF(barrier_waits, METRIC_BARRIER_WAITS)
HEAT_OF(sector_reads, METRIC_SECTOR_READ)
HEAT_OF(shared_passes, METRIC_SHARED_WAVEFRONTS)
HEAT_OF(instructions, METRIC_WARP_INSTRUCTIONS)
HEAT_OF(special_functions, METRIC_SFU)

heat_rule *advice_heat(enum advice_rule rule) {
    static heat_rule *const heats[ADVICE_RULE_COUNT] = {
        [ADVICE_UNCOALESCED] = unasked_bytes,
        [ADVICE_SPILLS] = local_bytes,
        [ADVICE_FP64] = fp64_flops,
        [ADVICE_NO_TENSOR_CORES] = flops,
        [ADVICE_BANK_CONFLICTS] = conflicts,
        [ADVICE_DIVERGENCE] = idle_lanes,
        [ADVICE_ATOMIC_COLLISIONS] = atomic_turns,
        [ADVICE_ATOMIC_CONTENTION] = atomic_turns,
        [ADVICE_LOW_OCCUPANCY] = heat_of_time,
        [ADVICE_MEMORY_LATENCY] = memory_waits,
        [ADVICE_DEPENDENCY] = chain_waits,
        [ADVICE_BARRIER] = barrier_waits,
        [ADVICE_REREADS] = sector_reads,
        [ADVICE_SHARED_TRAFFIC] = shared_passes,
        [ADVICE_INSTRUCTIONS] = instructions,
        [ADVICE_SPECIAL_FUNCTIONS] = special_functions,
    };
    return heats[rule];
}
