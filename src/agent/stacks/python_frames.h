/* Walks a thread's Python frames. `peek` is NULL for the calling thread's own. */
#pragma once

#include "agent/stacks/peek.h"

enum {
    PYTHON_MOST_FRAMES = 1024 /* the innermost are kept */
};

struct python_frame {
    uintptr_t address, code;
    uint64_t key; /* equal for frames that read the same */
};

struct python_frames {
    size_t count;
    struct python_frame items[PYTHON_MOST_FRAMES]; /* the innermost first */
};

/* Finds none if the frames make no sense, as may happen to another thread's. */
void python_frames_walk(struct python_frames *frames, uintptr_t state, struct peek *peek);

/* The stack of these frames on top of `base`; 0 if they could not be read. */
uint32_t python_frames_stack(const struct python_frames *frames, uint32_t base, struct peek *peek);

/* Whether one of the `innermost` frames is a function of this last name, in a file of this ending.
 */
bool python_frames_are_in(const struct python_frames *frames, size_t innermost,
                          const char *file_ending, const char *function, struct peek *peek);
