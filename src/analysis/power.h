/* The energy that each GPU used, and what throttling cost. All of it concerns the whole GPU. */
#pragma once

#include "analysis/activity.h"
#include "base/throttle.h"
#include "store/power_samples.h"

/* The GPU's figures change every 100 ms or so, and say little of a shorter time than this. */
#define POWER_SHORTEST_NS INT64_C(500000000)

/* Sums from a GPU's first sample to one of them. */
struct energy_mark {
    double joules;
    int64_t unknown_ns; /* the time that `joules` leaves out */
};

/* Of the time from a GPU's first work to its last. */
struct throttling {
    double share;                  /* NaN if the GPU does not say */
    double shares[THROTTLE_COUNT]; /* by cause; they may overlap */
    double sm_clock_khz, top_khz;  /* the mean while throttled, and the clock without; or NaN */
    bool has_slowed;               /* by enough to tell the user */
    enum throttle main_cause;
};

/* Figures are NaN where unknown. */
struct gpu_power {
    const struct report_power *samples; /* in order of time */
    const struct energy_mark *marks;    /* one for each sample */
    size_t count;
    double joules, measured_ns, mean_watts; /* of the run */
    double work_joules;                     /* from the first work to the last */
    double peak_watts, limit_watts;
    struct throttling throttling;
};

struct power {
    struct gpu_power *gpus; /* one for each of the report's devices */
    report_powers samples;
    struct energy_mark *marks;
};

/* After activity_finish. Free the result whether or not this fails. */
bool power_load(struct power *power, const struct activity *activity, struct error *error);
void power_free(struct power *power);

/* Between samples it is interpolated. NaN unless the readings cover nearly all of that time. */
double power_joules(const struct gpu_power *gpu, int64_t start_ns, int64_t end_ns);
