/* The calling thread's stack of C and C++ frames, from the first that is not cuprobe's or CUDA's.
 */
#pragma once

#include "base/map.h"
#include "base/vec.h"

/* A thread's memory of its earlier stacks. Zeroed, it is empty. */
struct routes {
    VEC(struct route *) all;
    struct map by_turning;
};

void routes_free(struct routes *routes);

uint32_t native_frames_stack(struct routes *routes);
