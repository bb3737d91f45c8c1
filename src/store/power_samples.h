/* Reads what NVML said of the GPUs during the run. */
#pragma once

#include "store/report.h"

/* Any figure but the time may be UNKNOWN. */
struct report_power {
    const struct report_device *device; /* never NULL */
    int64_t start_ns;
    int64_t energy_mj; /* a counter: only differences have a meaning */
    int64_t power_mw, limit_mw, sm_clock_khz, memory_clock_khz;
    int64_t throttles; /* a bit for each enum throttle */
};
typedef VEC(struct report_power) report_powers;

/* By GPU, then by time. The caller frees the list, also after a failure. */
bool report_read_power(const struct report *report, report_powers *samples, struct error *error);
