/* The places in a kernel's code that have most of something: source lines, or else instructions. */
#pragma once

#include "analysis/profile.h"

/* How much of it a place, or a whole launch, has. NaN counts as none. */
typedef double heat_rule(const struct counts *counts);

/* Of a stored metric or a sum; NaN if unknown. */
double counts_total(const struct counts *counts, enum metric_id metric);

/* The warps' time, or without that their instructions. */
heat_rule heat_of_time;

struct hot_spot {
    /* The counts are the whole line's. The offset and opcode are of its hottest instruction. */
    struct report_line place;
    double heat, share; /* of all places' heat */
    double hottest_instruction;
};
typedef VEC(struct hot_spot) hot_spots;

/* Fills an empty list for one launch, the hottest first. Free it whether or not this fails. */
bool hot_spots_find(const struct profile *profile, const struct kernel_row *row,
                    const struct variant *variant, heat_rule *heat, hot_spots *spots,
                    struct error *error);

static inline bool place_has_line(const struct report_line *place) {
    return place->file && place->line > 0;
}
