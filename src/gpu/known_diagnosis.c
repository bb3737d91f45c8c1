#include "gpu/known_diagnosis.h"

#include "base/vec.h"

#include <inttypes.h>

/* Where the compiler or the clock decides a figure, it still stands in a known ratio to another. */
static const struct {
    enum metric_id metric, other;
    double least, most;
} ratios[] = {
    {METRIC_LANE_INSTRUCTIONS, METRIC_INSTRUCTIONS, 1, 1},
    {METRIC_WARP_INSTRUCTIONS, METRIC_INSTRUCTIONS, 1.0 / 32, 1.0 / 4},
    {METRIC_RESIDENT_CYCLES, METRIC_ACTIVE_CYCLES, 0.5, 64},
    {METRIC_ELAPSED_CYCLES, METRIC_ELAPSED_NS, 0.05, 5},
    {METRIC_L2_WRITE, METRIC_SECTOR_WRITE, 1, 1},
    {METRIC_DRAM_READ, METRIC_UNIQUE_READ, 1, 2},
};

static bool has_run(enum metric_id metric, unsigned passes) {
    return passes >> metric_table[metric].pass & 1;
}

bool known_diagnosis_holds(const struct known_answer *answer, const struct counts *seen,
                           unsigned passes, struct error *error) {
    for (enum metric_id i = 0; metric_is_stored(i); i++)
        if (has_run(i, passes) && answer->counts[i] && seen->value[i] != answer->counts[i])
            return FAIL(error, "%s counted %" PRIu64 " for %s, where %" PRIu64 " was expected",
                        answer->kernel, seen->value[i], metric_name(i), answer->counts[i]);
    for (size_t i = 0; i < COUNT_OF(ratios); i++) {
        uint64_t value = seen->value[ratios[i].metric], other = seen->value[ratios[i].other];
        if (has_run(ratios[i].metric, passes) &&
            (!value || value < ratios[i].least * other || value > ratios[i].most * other))
            return FAIL(error, "%s counted %" PRIu64 " for %s, beside %" PRIu64 " for %s",
                        answer->kernel, value, metric_name(ratios[i].metric), other,
                        metric_name(ratios[i].other));
    }
    return true;
}
