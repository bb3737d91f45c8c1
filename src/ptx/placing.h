/*
 * The work pass on PTX: where its probes stand. The first instruction with work after each label,
 * branch or call has a count, which serves those that follow. Guarded work has one of its own.
 */
#pragma once

#include "probes/work_plan.h"
#include "ptx/routines.h"

/* Sites are statements. Clear `plan` afterwards, whatever the result. `study` must outlive it. */
bool ptx_place_probes(const struct ptx_routines *routines, const struct sass_study *study,
                      struct probe_plan *plan, struct error *error);

/* Whether its probe counts threads by enum memory_space, after the sectors. */
static inline bool ptx_access_sorts_threads(const struct ptx_access *access) {
    return access->space == IN_GENERIC || access->limit.start;
}

/* Says of a launch's counts that they are PTX's, and takes away what only machine code shows. */
void ptx_qualify_counts(struct counts *counts);
