/* The part of NVIDIA's management library that cuprobe uses. The library is always optional. */
#pragma once

#include "base/error.h"

typedef int nvml_result;
typedef struct nvmlDevice_st *nvml_device;

struct nvml_field {
    unsigned id, scope;
    long long time, latency;
    int type;
    nvml_result result;
    union {
        unsigned as_unsigned;
        double as_double;
    } value;
};

/* X(our name, value, NVIDIA's name) */
#define NVML_CONSTANTS(X)                                                                          \
    X(NVML_OK, 0, NVML_SUCCESS)                                                                    \
    X(NVML_RELEASE_SIZE, 80, NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE)                               \
    X(NVML_UUID_SIZE, 96, NVML_DEVICE_UUID_V2_BUFFER_SIZE)                                         \
    X(NVML_SM_CLOCK, 1, NVML_CLOCK_SM)                                                             \
    X(NVML_MEMORY_CLOCK, 2, NVML_CLOCK_MEM)                                                        \
    X(NVML_FIELD_INSTANT_POWER, 186, NVML_FI_DEV_POWER_INSTANT)                                    \
    X(NVML_TYPE_UNSIGNED, 1, NVML_VALUE_TYPE_UNSIGNED_INT)                                         \
    X(NVML_REASON_POWER_CAP, 0x4, nvmlClocksEventReasonSwPowerCap)                                 \
    X(NVML_REASON_HARDWARE, 0x8, nvmlClocksThrottleReasonHwSlowdown)                               \
    X(NVML_REASON_HEAT, 0x20, nvmlClocksEventReasonSwThermalSlowdown)                              \
    X(NVML_REASON_GREAT_HEAT, 0x40, nvmlClocksThrottleReasonHwThermalSlowdown)                     \
    X(NVML_REASON_POWER_BRAKE, 0x80, nvmlClocksThrottleReasonHwPowerBrakeSlowdown)

enum {
#define X(ours, value, theirs) ours = (value),
    NVML_CONSTANTS(X)
#undef X
};

/* X(member, exported suffix, need, parameters) */
#define NVML_FUNCTIONS(X)                                                                          \
    X(nvmlInit, _v2, REQUIRED, (void))                                                             \
    X(nvmlSystemGetDriverVersion, , REQUIRED, (char *release, unsigned size))                      \
    X(nvmlDeviceGetCount, _v2, OPTIONAL, (unsigned *count))                                        \
    X(nvmlDeviceGetHandleByIndex, _v2, OPTIONAL, (unsigned index, nvml_device *gpu))               \
    X(nvmlDeviceGetUUID, , OPTIONAL, (nvml_device gpu, char *uuid, unsigned size))                 \
    X(nvmlDeviceGetTotalEnergyConsumption, , OPTIONAL, (nvml_device gpu, unsigned long long *mj))  \
    X(nvmlDeviceGetPowerUsage, , OPTIONAL, (nvml_device gpu, unsigned *mw))                        \
    X(nvmlDeviceGetFieldValues, , OPTIONAL,                                                        \
      (nvml_device gpu, int count, struct nvml_field *fields))                                     \
    X(nvmlDeviceGetEnforcedPowerLimit, , OPTIONAL, (nvml_device gpu, unsigned *mw))                \
    X(nvmlDeviceGetClockInfo, , OPTIONAL, (nvml_device gpu, int clock, unsigned *mhz))             \
    X(nvmlDeviceGetCurrentClocksEventReasons, , OPTIONAL,                                          \
      (nvml_device gpu, unsigned long long *reasons))                                              \
    X(nvmlDeviceGetCurrentClocksThrottleReasons, , OPTIONAL,                                       \
      (nvml_device gpu, unsigned long long *reasons))

struct nvml {
#define X(member, suffix, need, parameters) nvml_result(*member) parameters;
    NVML_FUNCTIONS(X)
#undef X
};

/* Opens libnvidia-ml.so.1 for good and makes no call into it. */
bool nvml_open(struct nvml *nvml, struct error *error);
