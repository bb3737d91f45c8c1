/* Narrows a profile down to some of its launches. */
#pragma once

#include "analysis/ranges.h"

struct launch_filter {
    /* Either may be NULL, which takes all. */
    bool (*takes_kernel)(const void *context, const struct report_kernel *kernel,
                         const struct kernel_names *names);
    range_test *takes_range;
    const void *context;
};

/* Afterwards the profile's kernels, and every walk of its report's launches, have only those. */
bool profile_narrow(struct profile *profile, const struct launch_filter *filter,
                    struct error *error);
