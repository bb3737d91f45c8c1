/* The calling thread's stack of C and C++ frames, from the first that is not cuprobe's or CUDA's.
 */
#pragma once

#include "base/map.h"

/* `routes` is the thread's own memory of earlier stacks. */
uint32_t native_frames_stack(struct map *routes);
