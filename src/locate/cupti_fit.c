#include "locate/cupti_fit.h"

#include "base/vec.h"

#include <stdio.h>
#include <string.h>

enum {
    VERSION_11_8 = 18, /* 12.1 gives this too */
    VERSION_12_8 = 26,
    VERSION_13_0 = 130000, /* from here on xxyyzz */
    FIRST_SM_OF_13 = 75,
};

/* Newest first. An older CUPTI traces such a GPU without error and records nothing. */
static const struct {
    uint32_t first_sm, least_version;
    const char *release;
} needs[] = {
    {100, VERSION_12_8, "12.8"},
    {0, VERSION_11_8, "11.8"},
};

static uint32_t sm_of(const struct device *device) {
    return device->major * 10 + device->minor;
}

uint32_t cupti_major_of_name(const char *path) {
    const char *suffix = strstr(basename(path), ".so.");
    unsigned long major = suffix ? strtoul(suffix + strlen(".so."), NULL, 10) : 0;
    return major < 100 ? major : 0;
}

static uint32_t major_of(struct cupti_release release) {
    if (release.version >= VERSION_13_0)
        return release.version / 10000;
    return release.version > VERSION_11_8 ? 12 : release.major;
}

static bool fits_device(struct cupti_release release, const struct device *device,
                        struct error *why_not) {
    uint32_t major = major_of(release), sm = sm_of(device);
    if (major > device->cuda_version / 1000)
        return FAIL(why_not, "it is for CUDA %u, and the driver only for CUDA %u.%u", major,
                    device->cuda_version / 1000, device->cuda_version % 1000 / 10);
    if (major >= 13 && sm < FIRST_SM_OF_13)
        return FAIL(why_not, "CUPTI %u needs sm_%d or later, and the GPU is sm_%u", major,
                    FIRST_SM_OF_13, sm);
    for (size_t i = 0; release.version && i < COUNT_OF(needs); i++)
        if (sm >= needs[i].first_sm && release.version < needs[i].least_version)
            return FAIL(why_not, "it is too old: sm_%u needs CUPTI %s or later", sm,
                        needs[i].release);
    return true;
}

bool cupti_fits(struct cupti_release release, const struct device *devices, size_t count,
                struct error *why_not) {
    for (size_t i = 0; i < count; i++)
        if (!fits_device(release, &devices[i], why_not))
            return false;
    return true;
}

void cupti_package_for(const struct device *devices, size_t count, char *package, size_t size) {
    const struct device *device = devices;
    for (size_t i = 1; i < count; i++)
        device = sm_of(&devices[i]) < sm_of(device) ? &devices[i] : device;
    uint32_t major = device->cuda_version / 1000;
    if (major >= 13 && sm_of(device) >= FIRST_SM_OF_13)
        snprintf(package, size, "'nvidia-cuda-cupti==%u.*'", major);
    else
        snprintf(package, size, "nvidia-cuda-cupti-cu%d", major >= 12 ? 12 : 11);
}
