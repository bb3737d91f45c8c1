/*
 * The occupancy pass: when each SM's warps start and end. Between the two a warp runs the kernel's
 * own instructions with its own registers, so the GPU fills as it would without probes. For
 * that reason it also counts how often `setmaxnreg` tries for registers, which timing decides.
 */
#pragma once

#include "probes/plan.h"

bool lifetimes_plan(struct probe_plan *plan, struct error *error);
bool lifetimes_write(struct rewriter *rewriter, struct error *error);

struct lifetimes {
    uint64_t warp_cycles;        /* from each one's first instruction to its last */
    uint64_t seats, seat_cycles; /* that were used; from their first warp to their last */
    uint64_t active_cycles, longest_cycles; /* the same of SMs */
    uint64_t tries;                         /* instructions of the loops that ask for registers */
};

struct lifetimes lifetimes_of(const uint64_t *totals);
