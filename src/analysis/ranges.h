/* Sums up the launches of each NVTX range or PyTorch operator. docs/reports.md has the rules. */
#pragma once

#include "analysis/range_order.h"

struct ranges {
    range_rows rows; /* a parent, then its children; the most kernel time first */
    int64_t outside_launches, outside_ns; /* in no row */
    VEC(struct range_part) parts;
};

/* Free the result, which points into the profile, whether or not this fails. */
bool ranges_make(struct ranges *ranges, const struct profile *profile, enum range_grouping grouping,
                 struct error *error);
void ranges_free(struct ranges *ranges);

/* `domain` may be NULL. */
typedef bool range_test(const void *context, const char *domain, const char *name);

/* Marks each launch, by its position, that lies in a range or an operator that passes the test. */
bool ranges_mark(const struct profile *profile, range_test *test, const void *context, bool *marks,
                 struct error *error);
