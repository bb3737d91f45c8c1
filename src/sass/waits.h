/* What each instruction may have to wait for, and which role of its kernel runs it. */
#pragma once

#include "sass/program.h"

/* A wait is named after the slowest thing that it may be for, so their order matters. */
enum wait_kind {
    WAIT_NONE,
    WAIT_OTHER,
    WAIT_DEPENDENCY,
    WAIT_SHARED,
    WAIT_MEMORY,
    WAIT_BARRIER,
    WAIT_KIND_COUNT
};

struct sass_wait {
    uint8_t before;   /* enum wait_kind: on scoreboards */
    uint8_t within;   /* enum wait_kind: the instruction itself blocks */
    bool is_producer; /* only warps that feed others' matrix products get here */
};

/* One for each instruction, for the caller to free. NULL if memory runs out. */
struct sass_wait *sass_waits_of(const struct sass_program *program);
