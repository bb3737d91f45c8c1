/* The names under which a report's kernels are shown. */
#pragma once

#include "store/reader.h"

struct kernel_names {
    char *name;       /* demangled, without parameters */
    char *short_name; /* no other kernel of the report has it */
};

/* What all launches of a kernel share. A figure is UNKNOWN where they differ. Starts zeroed. */
struct launch_traits {
    int64_t threads, blocks, shared_bytes, registers;
    bool has_shape;
};

/* `shape` may be NULL. */
void traits_add(struct launch_traits *traits, const struct report_shape *shape);

/* One for each kernel, or NULL when memory runs out. */
struct kernel_names *names_make(const struct report_kernel *kernels,
                                const struct launch_traits *traits, size_t count);
void names_free(struct kernel_names *names, size_t count);
