/* One contender for a roof, timed in short bursts. */
#pragma once

#include "gpu/rig.h"
#include "gpu/variants.h"

/* Each gives the best burst's rate, clock and method. */
bool bursts_of_kernel(const struct rig *rig, const struct variant *variant, cu_function function,
                      struct roof *best, struct error *error);
/* With a variant that reads L2: the working set at which half of its reads go to DRAM, or 0. */
uint64_t bursts_find_usable_l2(const struct rig *rig, const struct variant *variant,
                               cu_function function);
/* That working set in steps, from the share of reads that miss in the middle of each. */
double bursts_steps_held(const double *missed, size_t count);

bool bursts_of_driver_copy(const struct rig *rig, struct roof *best, struct error *error);
