/* Which CUPTI suits which driver and GPU. */
#pragma once

#include "base/device.h"
#include "base/error.h"

#include <stddef.h>

/* Either may be 0, for unknown. */
struct cupti_release {
    uint32_t major;   /* of CUDA, from the file's name */
    uint32_t version; /* from cuptiGetVersion */
};

/* 13 for libcupti.so.13; 0 for names that do not tell, such as libcupti.so.2025.3.1. */
uint32_t cupti_major_of_name(const char *path);

/* True if nothing known keeps it from tracing all of the GPUs. */
bool cupti_fits(struct cupti_release release, const struct device *devices, size_t count,
                struct error *why_not);

/* With a target, pip installs also for a Python that the system manages. */
#define CUPTI_HOME_FOLDER ".local/lib/cupti"
#define CUPTI_INSTALL "python3 -m pip install --target ~/" CUPTI_HOME_FOLDER

/* The argument of that command which brings a CUPTI for these GPUs and their driver. */
void cupti_package_for(const struct device *devices, size_t count, char *package, size_t size);
