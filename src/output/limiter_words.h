/* Units, waits and limiters in words, for every format.  */
#pragma once

#include "analysis/profile.h"

/* "bank conflicts"; "-" for LIMITER_UNKNOWN. */
const char *limiter_title(enum limiter limiter);
const char *unit_title(enum gpu_unit unit);
const char *wait_title(enum wait_cause cause);

/* Returned by value, like struct units. */
struct sentences {
    char text[480];
};

struct sentences sentences_format(const char *pattern, ...) PRINTF_LIKE(1);

/* What shows that these launches suffer from `limiter`, which need not be their own. */
struct sentences limiter_evidence(enum limiter limiter, const struct variant *variant,
                                  const struct report_device *device);

/* "clock: REASON; cache: REASON", or empty. `counts` may be NULL. */
struct sentences missing_passes(const struct report *report, const struct counts *counts);

/* How many warps an SM holds, and what keeps it from holding more. Empty if that is unknown. */
struct sentences occupancy_evidence(const struct variant *variant,
                                    const struct report_device *device);
