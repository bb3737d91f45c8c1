/* Tries the driver, a kernel, tracing and the hardware counters for real, in child processes. */
#pragma once

#include "gpu/devices.h"

enum trial_state {
    TRIAL_NOT_MADE,
    TRIAL_FAILED,
    TRIAL_PASSED,
};

struct trial {
    enum trial_state state;
    int code;         /* the library's own number for the failure; 0 for a crash or a hang */
    char call[48];    /* that gave it */
    struct error why; /* it failed, or was not made */
    uint64_t time_ns;
};

struct driver_trial {
    struct trial start;
    int cuda_version; /* 0 if no driver loaded; a driver may give it without starting */
    struct device_list gpus;
};

/* With `all_gpus`, as if CUDA_VISIBLE_DEVICES were not set. */
void trial_of_driver(bool all_gpus, struct driver_trial *result);

struct gpu_trial {
    struct trial launch, trace, counters;
};

/*
 * The three share one context, which costs more than all else. `cupti` is a path, or
 * NULL to try the launch alone. A launch that fails beside CUPTI is tried again without it.
 */
void trial_of_gpu(int ordinal, const char *cupti, bool ask_for_counters, struct gpu_trial *result);
