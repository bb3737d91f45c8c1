/* How many blocks of a launch fit an SM at once, by the rules of NVIDIA's occupancy calculator. */
#pragma once

#include "store/reader.h"

/* Where several allow equally few blocks, the first is named. */
enum occupancy_limit {
    LIMIT_WARPS,
    LIMIT_BLOCKS,
    LIMIT_REGISTERS,
    LIMIT_SHARED_MEMORY,
    LIMIT_COUNT
};

/* Unknown is UNKNOWN, NaN or LIMIT_COUNT. */
struct occupancy {
    int64_t blocks_allowed[LIMIT_COUNT]; /* UNKNOWN too for a resource that is not used */
    int64_t blocks_per_sm, warps_per_sm, max_warps_per_sm;
    int64_t partitions;                    /* of an SM, each with a warp scheduler */
    int64_t block_registers, block_shared; /* as allocated, in whole grains */
    int64_t drivers_shared;                /* the part of that which the driver keeps */
    double share;                          /* of the warps that an SM can hold */
    double waves;                          /* the grid, in loads of the whole GPU */
    enum occupancy_limit limit;
};

/* Either may be NULL. */
struct occupancy occupancy_of(const struct report_shape *shape, const struct report_device *device);

/* "warps", "blocks", "registers" or "shared_memory"; NULL for LIMIT_COUNT. */
const char *occupancy_limit_name(enum occupancy_limit limit);

/* The blocks of a grid, or the threads of a block; NaN if unknown. */
double shape_volume(const int64_t xyz[3]);
