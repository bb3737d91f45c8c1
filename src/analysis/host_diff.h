/* Compares where two runs spent their time outside kernels, and their call sites. */
#pragma once

#include "analysis/profile.h"

/* Each pair is before and after. */
struct site_pair {
    const struct call_site *sides[2]; /* either may be NULL */
};

struct host_diff {
    int64_t wall_ns[2]; /* may be UNKNOWN */
    /* Over all GPUs, from each one's first work to its last. */
    int64_t span_ns[2], busy_ns[2], idle_ns[IDLE_CAUSE_COUNT][2];
    VEC(struct site_pair)
    sites; /* the largest difference first; empty unless both runs have sites */
};

/* False when memory runs out. Free it in any case. */
bool host_diff_make(struct host_diff *diff, const struct profile *const profiles[2]);
void host_diff_free(struct host_diff *diff);
