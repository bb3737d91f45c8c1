/*
 * The instructions pass: warps and lanes for each instruction.
 *
 * Warps split and rejoin, so their counts do not follow from other blocks' as those of threads do.
 * Each run of instructions that the same lanes go through has a probe, and so has each guard in it.
 * Repeated polls of an mbarrier and tries for registers are left out: they would wait for probes.
 */
#pragma once

#include "probes/plan.h"

bool instructions_plan(struct probe_plan *plan, struct error *error);
void instructions_emit(struct prober *prober, const struct probe *probe,
                       const struct sass_instruction *instruction);
