/* The passes that rewrite kernels, in the order in which a replay runs them. */
#pragma once

#include "probes/plan.h"

enum {
    WORK_PASS = METRIC_PASS_WORK, /* first, since its marks say what a replay must restore */
    REWRITING_PASS_COUNT = METRIC_PASS_HARDWARE
};

/* By enum metric_pass. */
extern const struct pass rewriting_passes[REWRITING_PASS_COUNT];
