/* What the rules of advice about a kernel go by. */
#pragma once

#include "analysis/bottleneck.h"
#include "analysis/verdict.h"

/* What a kernel's name and parameters say about it. */
struct kernel_traits {
    bool is_collective; /* it waits for other GPUs, and is small on purpose */
    bool is_from_library;
    bool is_named_product, is_named_scalar_product;
    bool has_doubles, has_floats;
};

/* Launches of one variant, which have a time. */
struct evidence {
    const struct report_device *device;
    const struct report_shape *shape; /* may be NULL */
    struct kernel_traits traits;
    struct work work;
    struct verdict verdict;
    struct bottleneck bottleneck;
    bool has_small_grid;
    double time_ns;
    double alone_share; /* of the kernel's time, with no other kernel running */
};
