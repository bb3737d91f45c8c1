/*
 * Follows values from memory through a kernel's registers, to see whether two launches with the
 * same arguments may do different work. It is an estimate: what it misses, a later sample or the
 * replay's own check of the written sectors still finds.
 */
#pragma once

#include "sass/flow.h"

struct sass_steering {
    bool work;   /* a branch, an address, or the guard of something counted */
    bool loops;  /* when a loop ends, by a value straight from global or constant memory */
    bool writes; /* where global memory is written */
};

/*
 * All is true where the kernel is too large to follow. With a launch's `threads` for each block,
 * it leaves out the code that arguments alone kept that launch from; with NULL, none.
 */
struct sass_steering sass_steering_of(const struct sass_program *program,
                                      const struct sass_flow *flow, const uint64_t *threads);
