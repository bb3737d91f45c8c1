/* How much more stack than its original a recursive kernel's copy may need, once it is compiled
 * anew. */
#pragma once

#include "elf/cubin.h"

/* For an original that needs no more than N bytes: factor * N + extra. */
struct stack_growth {
    uint32_t factor, extra;
};

struct stack_growth frames_compare(const struct cubin *original, const struct cubin *copy);
