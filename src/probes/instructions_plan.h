/*
 * The instructions pass: warps and lanes for each instruction.
 *
 * Warps split and rejoin, so their counts do not follow from other blocks' as those of threads do.
 * Each run of instructions that the same lanes go through has a probe, and so has each guard in it.
 * Loops that only poll an mbarrier are left out: in a copy they would wait for the probes.
 */
#pragma once

#include "probes/plan.h"

enum count_slot {
    COUNT_LANES,
    COUNT_WARPS, /* in which the guard held at all */
    COUNT_SLOT_COUNT,
};

/* The `detail` of a probe of tries is the uniform register that counts them. */
enum instructions_probe {
    PROBE_TRIES, /* after a loop, adds what PROBE_TRY has counted */
    PROBE_RUN,
    PROBE_GUARD,
    PROBE_BRANCH, /* its second slot has the warps whose lanes disagreed */
    PROBE_TRY,
};

bool instructions_plan(struct probe_plan *plan, struct error *error);
