/* What can be told of one launch, in the figures from which the peers' metrics are made. */
#pragma once

#include "analysis/profile.h"
#include "store/opcode_values.h"

/* An `enum metric_id` is a quantity too. */
enum quantity {
    QUANTITY_READ_COALESCING = METRIC_COUNT,
    QUANTITY_WRITE_COALESCING,
    QUANTITY_COMPUTE_SHARE,
    QUANTITY_DRAM_SHARE,
    QUANTITY_L1_SHARE,
    /* The launch's own time in SM cycles, and the mean SM's part with work. */
    QUANTITY_CYCLES,
    QUANTITY_ACTIVE_CYCLES,
    QUANTITY_ALL_ACTIVE_CYCLES, /* of all SMs */
    QUANTITY_DRAM_ACTIVE_CYCLES,
    QUANTITY_FLOAT_TENSOR_CYCLES,
    QUANTITY_INT_TENSOR_CYCLES,
    /* The instructions that all threads could have run in that time. */
    QUANTITY_FP32_CAPACITY,
    QUANTITY_FP64_CAPACITY,
    /* Cycles of all warps. */
    QUANTITY_RESIDENT,
    QUANTITY_MEMORY_STALLS,
    QUANTITY_BARRIER_STALLS,
    /* Shares of the launch's cycles. Each is that of the busiest of some units. */
    QUANTITY_PIPE_LOAD,
    QUANTITY_LSU_LOAD,
    QUANTITY_SM_LOAD,
    QUANTITY_L1_LOAD,
    QUANTITY_L2_LOAD,
    QUANTITY_DRAM_LOAD,
    QUANTITY_CACHE_LOAD,
    QUANTITY_BUS_LOAD,
    QUANTITY_MEMORY_LOAD,
    QUANTITY_L2_OR_LINK_LOAD, /* with the link between L2's halves */
    /* These need opcodes. Bytes in the sectors that local memory's accesses touch: */
    QUANTITY_LOCAL_SECTOR_READS,
    QUANTITY_LOCAL_SECTOR_WRITES,
    QUANTITY_HALVES_ON_TENSOR, /* warp instructions */
    /* Bytes that the halves of a split L2 hand each other. */
    QUANTITY_CROSSING_READS,
    QUANTITY_CROSSING_WRITES,
    /* From here on, none needs counting. */
    QUANTITY_TIME,
    QUANTITY_ONE,
    QUANTITY_DRAM_CYCLES,
    QUANTITY_GRID_X,
    QUANTITY_BLOCK_X = QUANTITY_GRID_X + 3,
    QUANTITY_CLUSTER_X = QUANTITY_BLOCK_X + 3,
    QUANTITY_CLUSTER_SIZE = QUANTITY_CLUSTER_X + 3,
    QUANTITY_GRID_SIZE,
    QUANTITY_BLOCK_SIZE,
    QUANTITY_THREADS,
    QUANTITY_WARPS,
    QUANTITY_REGISTERS,
    QUANTITY_ALLOCATED_REGISTERS,
    QUANTITY_STATIC_SHARED,
    QUANTITY_DYNAMIC_SHARED,
    QUANTITY_DRIVERS_SHARED,
    QUANTITY_ALL_SHARED,
    QUANTITY_ALLOCATED_SHARED,
    QUANTITY_CONTEXT,
    QUANTITY_STREAM,
    QUANTITY_WAVES,
    QUANTITY_MOST_WARPS,
    QUANTITY_MOST_SCHEDULER_WARPS,
    QUANTITY_OCCUPANCY,
    QUANTITY_ORDINAL,
    QUANTITY_MAJOR,
    QUANTITY_MINOR,
    QUANTITY_SM_COUNT,
    QUANTITY_SM_CLOCK,
    QUANTITY_MEMORY_CLOCK,
    QUANTITY_L2_BYTES,
    QUANTITY_MEMORY_BYTES,
    QUANTITY_DRAM_WIDTH, /* bytes in one of its cycles */
    QUANTITY_FP32_PEAK,  /* the lanes of all SMs */
    QUANTITY_FP64_PEAK,
    /* Of an SM. */
    QUANTITY_PARTITIONS,
    QUANTITY_WARP_SLOTS,
    QUANTITY_FP32_LANES,
    QUANTITY_FP64_LANES,
    QUANTITY_LSU_RATE,    /* warp instructions in a cycle */
    QUANTITY_FIRST_LIMIT, /* by enum occupancy_limit */
    QUANTITY_COUNT = QUANTITY_FIRST_LIMIT + 4
};

/* A bit for each enum metric_pass, and one for the roofs. */
typedef unsigned needs;
#define NEEDS(pass) (1U << METRIC_PASS_##pass)
#define NEEDS_ROOFS (1U << METRIC_PASS_COUNT)

needs quantity_needs(int quantity);
bool quantity_needs_opcodes(int quantity);

/* Unknown is NaN, and so is a lower bound, for which these layouts have no mark. */
struct reading {
    double of[QUANTITY_COUNT];
    bool assumes_clock; /* no pass measured it */
    const struct report_launch *launch;
    opcode_values opcodes;
};

/* Starts zeroed but for the first two, and holds one launch's reading at a time. */
struct gauge {
    const struct report *report;
    bool reads_opcodes;
    struct reading reading;
};

const struct reading *gauge_read(struct gauge *gauge, const struct report_launch *launch);
void gauge_free(struct gauge *gauge);

/* The part of a stored metric that falls to these opcodes, which have spaces around each. */
double reading_of_opcodes(const struct reading *reading, enum metric_id metric,
                          const char *opcodes);
