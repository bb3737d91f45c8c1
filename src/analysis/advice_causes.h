/* The rules that answer a limiter. Each is a gain, as advice_gain gives it. */
#pragma once

#include "analysis/advice_evidence.h"

/* What being rid of this waste would save, by the units' loads; 0 if they are unknown. */
double cause_waste_gain(enum waste waste, const struct evidence *evidence);

typedef double gain_rule(const struct evidence *evidence);

gain_rule cause_bank_conflicts, cause_divergence, cause_atomic_collisions, cause_atomic_contention,
    cause_low_occupancy, cause_memory_latency, cause_dependency, cause_barrier, cause_tail,
    cause_short_blocks, cause_rereads, cause_shared_traffic, cause_instructions,
    cause_special_functions;
