/* The part of CUPTI's profiling interface through which hardware counters are read. */
#pragma once

#include "cuda/cupti.h"

/* For trying out a denial on a machine whose counters are open. */
#define SETTING_NO_COUNTERS "CUPROBE_NO_COUNTERS"
#define SETTING_DENY_COUNTERS "CUPROBE_DENY_COUNTERS"

/* X(our name, value, NVIDIA's name) */
#define PROFILER_CONSTANTS(X)                                                                      \
    X(CUPTI_NOT_SUPPORTED, 27, CUPTI_ERROR_NOT_SUPPORTED)                                          \
    X(CUPTI_NO_PERMISSION, 35, CUPTI_ERROR_INSUFFICIENT_PRIVILEGES)                                \
    X(CUPTI_NOT_ON_THIS_WSL, 45, CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED)                             \
    X(PROFILER_OF_RANGES, 0, CUPTI_PROFILER_TYPE_RANGE_PROFILER)                                   \
    X(PROFILER_METRIC_TYPES, 3, CUPTI_METRIC_TYPE__COUNT)                                          \
    X(PROFILER_RANGE_FOR_EACH_KERNEL, 1, CUPTI_AutoRange)                                          \
    X(PROFILER_REPLAYS_KERNELS, 2, CUPTI_KernelReplay)                                             \
    X(PROFILER_CALLER_REPLAYS, 3, CUPTI_UserReplay)                                                \
    X(PROFILER_UNSUPPORTED, 1, CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED)                           \
    X(PROFILER_DISABLED, 2, CUPTI_PROFILER_CONFIGURATION_DISABLED)

enum {
#define X(ours, value, theirs) ours = (value),
    PROFILER_CONSTANTS(X)
#undef X
};

#define END_OF(type, member) (offsetof(type, member) + sizeof((type *)0)->member)

/* In each, `size` is where the last member ends, and `reserved` is NULL. */
struct profiler_start {
    size_t size;
    void *reserved;
};

struct profiler_support {
    size_t size;
    void *reserved;
    cu_device device;
    uint32_t overall, architecture, sli, virtual_gpu, confidential, mining, wsl, interface;
};

struct profiler_availability {
    size_t size;
    void *reserved;
    cu_context context;
    size_t image_size;
    uint8_t *image;
};

struct profiler_enable {
    size_t size;
    void *reserved;
    cu_context context;
    void *profiler;
};

struct profiler_chip {
    size_t size;
    void *reserved;
    size_t device;
    const char *chip;
};

struct profiler_host {
    size_t size;
    void *reserved;
    uint32_t type;
    const char *chip;
    const uint8_t *available;
    void *host;
};

/* For calls that take only the host's or the profiler's object. */
struct profiler_handle {
    size_t size;
    void *reserved;
    void *object;
};

struct profiler_bases {
    size_t size;
    void *reserved;
    void *host;
    uint32_t type;
    const char *const *names;
    size_t count;
};

struct profiler_suffixes {
    size_t size;
    void *reserved;
    void *host;
    uint32_t type;
    const char *name;
    size_t count;
    const char *const *suffixes;
};

struct profiler_properties {
    size_t size;
    void *reserved;
    void *host;
    const char *name, *meaning, *hardware, *unit;
    uint32_t type;
};

struct profiler_addition {
    size_t size;
    void *reserved;
    void *host;
    const char *const *names;
    size_t count;
};

/* The schedule of a host, or the readings of a profiler. */
struct profiler_image {
    size_t size;
    void *reserved;
    void *object;
    size_t image_size;
    uint8_t *image;
};

struct profiler_sizing {
    size_t size;
    void *reserved;
    void *profiler;
    const char *const *names;
    size_t count, ranges;
    uint32_t nodes;
    size_t image_size;
};

struct profiler_setup {
    size_t size;
    void *reserved;
    void *profiler;
    size_t schedule_size;
    const uint8_t *schedule;
    size_t readings_size;
    uint8_t *readings;
    uint32_t range_kind, replay_kind;
    size_t ranges;
    uint16_t levels, first_level;
    size_t pass;
    uint16_t level;
};

struct profiler_stop {
    size_t size;
    void *reserved;
    void *profiler;
    size_t pass, level;
    uint8_t is_complete;
};

struct profiler_decoding {
    size_t size;
    void *reserved;
    void *profiler;
    size_t dropped;
};

struct profiler_contents {
    size_t size;
    void *reserved;
    const uint8_t *readings;
    size_t readings_size, ranges;
};

struct profiler_evaluation {
    size_t size;
    void *reserved;
    void *host;
    const uint8_t *readings;
    size_t readings_size, range;
    const char *const *names;
    size_t count;
    double *values;
};

/* X(member, need, parameters) */
#define PROFILER_FUNCTIONS(X)                                                                      \
    X(cuptiProfilerInitialize, REQUIRED, (struct profiler_start * start))                          \
    X(cuptiProfilerDeviceSupported, OPTIONAL, (struct profiler_support * support))                 \
    X(cuptiProfilerGetCounterAvailability, REQUIRED, (struct profiler_availability * counters))    \
    X(cuptiDeviceGetChipName, OPTIONAL, (struct profiler_chip * chip))                             \
    X(cuptiProfilerHostInitialize, OPTIONAL, (struct profiler_host * host))                        \
    X(cuptiProfilerHostDeinitialize, OPTIONAL, (struct profiler_handle * handle))                  \
    X(cuptiProfilerHostGetBaseMetrics, OPTIONAL, (struct profiler_bases * bases))                  \
    X(cuptiProfilerHostGetSubMetrics, OPTIONAL, (struct profiler_suffixes * suffixes))             \
    X(cuptiProfilerHostGetMetricProperties, OPTIONAL, (struct profiler_properties * properties))   \
    X(cuptiProfilerHostConfigAddMetrics, OPTIONAL, (struct profiler_addition * addition))          \
    X(cuptiProfilerHostGetConfigImageSize, OPTIONAL, (struct profiler_image * image))              \
    X(cuptiProfilerHostGetConfigImage, OPTIONAL, (struct profiler_image * image))                  \
    X(cuptiProfilerHostEvaluateToGpuValues, OPTIONAL, (struct profiler_evaluation * evaluation))   \
    X(cuptiRangeProfilerDisable, OPTIONAL, (struct profiler_handle * handle))                      \
    X(cuptiRangeProfilerGetCounterDataSize, OPTIONAL, (struct profiler_sizing * sizing))           \
    X(cuptiRangeProfilerCounterDataImageInitialize, OPTIONAL, (struct profiler_image * image))     \
    X(cuptiRangeProfilerSetConfig, OPTIONAL, (struct profiler_setup * setup))                      \
    X(cuptiRangeProfilerStart, OPTIONAL, (struct profiler_handle * handle))                        \
    X(cuptiRangeProfilerStop, OPTIONAL, (struct profiler_stop * stop))                             \
    X(cuptiRangeProfilerDecodeData, OPTIONAL, (struct profiler_decoding * decoding))               \
    X(cuptiRangeProfilerGetCounterDataInfo, OPTIONAL, (struct profiler_contents * contents))       \
    X(cuptiRangeProfilerEnable, OPTIONAL, (struct profiler_enable * enable))

struct profiler {
#define X(member, need, parameters) cupti_result(*member) parameters;
    PROFILER_FUNCTIONS(X)
#undef X
};

/* Opens the CUPTI at `path` for good and makes no call into it. Fails if it is too old. */
bool profiler_open(struct profiler *profiler, const char *path, struct error *error);

/* Whether it has all of the optional functions that reading needs. */
bool profiler_has_ranges(const struct profiler *profiler, struct error *error);

#define PROFILER_TRY(cupti, profiler, error, function, parameters)                                 \
    cupti_check((cupti), (profiler)->function(parameters), #function, (error))
