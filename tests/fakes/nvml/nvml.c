/* A fake libnvidia-ml.so.1: the driver's release, and GPUs that draw a steady power. */
#include "cuda/nvml.h"
#include "base/clock.h"
#include "fakes/fake_cuda.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#pragma GCC visibility push(default)
#define X(member, suffix, need, parameters) nvml_result member##suffix parameters;
NVML_FUNCTIONS(X)
#undef X
#pragma GCC visibility pop

enum {
    NOT_SUPPORTED = 3
};

static bool lacks(const char *what) {
    const char *lacking = getenv("FAKE_NVML_LACKS");
    return lacking && strstr(lacking, what);
}

/* NVML numbers the GPUs in the other order than CUDA. A handle is CUDA's number. */
static unsigned ordinal_of(nvml_device gpu) {
    return (uintptr_t)gpu;
}

static unsigned watts_of(nvml_device gpu) {
    return 300 + 100 * ordinal_of(gpu);
}

nvml_result nvmlInit_v2(void) {
    return (nvml_result)fake_setting("FAKE_NVML_INIT_ERROR", NVML_OK);
}

nvml_result nvmlSystemGetDriverVersion(char *release, unsigned size) {
    const char *wanted = getenv("FAKE_NVML_RELEASE");
    snprintf(release, size, "%s", wanted ? wanted : "580.65.06");
    return NVML_OK;
}

nvml_result nvmlDeviceGetCount_v2(unsigned *count) {
    *count = fake_setting("FAKE_CUDA_GPUS", 1);
    return NVML_OK;
}

nvml_result nvmlDeviceGetHandleByIndex_v2(unsigned index, nvml_device *gpu) {
    *gpu = (nvml_device)(uintptr_t)(fake_setting("FAKE_CUDA_GPUS", 1) - 1 - index);
    return NVML_OK;
}

nvml_result nvmlDeviceGetUUID(nvml_device gpu, char *uuid, unsigned size) {
    unsigned pair = (0xf0 + ordinal_of(gpu)) * 0x101;
    snprintf(uuid, size, "GPU-%x%x-%x-%x-%x-%x%x%x", pair, pair, pair, pair, pair, pair, pair,
             pair);
    return NVML_OK;
}

nvml_result nvmlDeviceGetTotalEnergyConsumption(nvml_device gpu, unsigned long long *mj) {
    *mj = clock_now_ns() / NS_PER_MS * watts_of(gpu);
    return lacks("energy") ? NOT_SUPPORTED : NVML_OK;
}

nvml_result nvmlDeviceGetPowerUsage(nvml_device gpu, unsigned *mw) {
    *mw = 1000 * watts_of(gpu);
    return lacks("power") ? NOT_SUPPORTED : NVML_OK;
}

nvml_result nvmlDeviceGetFieldValues(nvml_device gpu, int count, struct nvml_field *fields) {
    (void)count;
    fields->type = NVML_TYPE_UNSIGNED;
    fields->result =
        lacks("fields") ? NOT_SUPPORTED : nvmlDeviceGetPowerUsage(gpu, &fields->value.as_unsigned);
    return NVML_OK;
}

nvml_result nvmlDeviceGetEnforcedPowerLimit(nvml_device gpu, unsigned *mw) {
    static unsigned calls;
    (void)gpu;
    if (lacks("liveness") && calls++)
        pause();
    *mw = 700000;
    return NVML_OK;
}

nvml_result nvmlDeviceGetClockInfo(nvml_device gpu, int clock, unsigned *mhz) {
    (void)gpu;
    *mhz = clock == NVML_SM_CLOCK ? fake_setting("FAKE_NVML_SM_MHZ", 1500) : 2000;
    return NVML_OK;
}

nvml_result nvmlDeviceGetCurrentClocksEventReasons(nvml_device gpu, unsigned long long *reasons) {
    (void)gpu;
    *reasons = fake_setting("FAKE_NVML_REASONS", 0);
    return lacks("reasons") ? NOT_SUPPORTED : NVML_OK;
}
