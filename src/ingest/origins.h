/* Finds the call behind a copy or a graph's kernel, and the stack from which that was captured. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "spool/format.h"

enum {
    RECENT_ORIGINS = 1 << 18
};

/* Zeroed, it is empty. Only touched pages cost memory. */
struct origins {
    struct {
        struct spool_origin call;
        uint32_t capture;
    } recent[RECENT_ORIGINS];
    size_t count;
    struct map place_by_correlation;
    VEC(struct captured_kind) kinds;
    struct map kind_by_key;
};

void origins_add_call(struct origins *origins, const struct spool_origin *record);
void origins_add_captured(struct origins *origins, const struct spool_captured *record);
void origins_add_run(struct origins *origins, const struct spool_capture_run *record);

/* NULL if it is unknown. */
const struct spool_origin *origins_find(const struct origins *origins, uint32_t correlation);

/*
 * The stack of the next kernel of this name and shape in a graph's launch. Where it was not seen
 * being captured, that of the graph's launch, or 0.
 */
uint32_t origins_next_stack(struct origins *origins, uint32_t correlation, uint32_t name,
                            const uint32_t grid[3], const uint32_t block[3]);

void origins_free(struct origins *origins);
