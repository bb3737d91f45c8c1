/*
 * From CUPTI's clock to the spool's, between pairs of readings. On WSL one can run 7% faster than
 * the other, and where CUPTI's is the wall clock, it steps. Not thread-safe.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    CLOCK_TOLERANCE_NS = 20000,
    CLOCK_PAIRS = 256,
};

/* Zeroed, it is empty. */
struct clock_map {
    struct clock_pair {
        uint64_t theirs, ours;
    } pairs[CLOCK_PAIRS]; /* the oldest first */
    size_t count;
};

/* Less than the tolerance is taken for jitter, which must reorder nothing. */
void clock_map_add(struct clock_map *map, struct clock_pair pair);

/* The map must not be empty. */
uint64_t clock_map_convert(const struct clock_map *map, uint64_t theirs);
