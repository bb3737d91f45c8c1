/* From the lives of warps to the metrics of the occupancy pass. */
#pragma once

#include "count/copy.h"

struct residence_facts {
    unsigned sm_count, warp_slots; /* of one SM */
    uint64_t warps, warp_instructions;
};

bool residence_add(const struct copy_result *result, struct residence_facts facts,
                   struct counts *counts, struct error *error);
