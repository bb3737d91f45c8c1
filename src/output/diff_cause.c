#include "output/diff_cause.h"

#include "text/units.h"

#include <math.h>

/* Smaller changes of a figure explain nothing. The clock's bear directly on the time. */
static const double LEAST_CHANGE = 1.1, LEAST_CLOCK_CHANGE = 1.03;

#define OF(limiter) (1U << LIMITER_##limiter)

static const struct figure {
    enum metric_id metric;
    const char *title, *unit; /* without a unit, it is a share */
    unsigned limiters;        /* those that it explains */
    bool more_is_faster;
} figures[] = {
    {METRIC_SHARED_WAVEFRONTS, "passes through shared memory", "", OF(SHARED) | OF(BANK_CONFLICTS)},
    {METRIC_SECTOR_BYTES, "sector bytes", "B", OF(UNCOALESCED) | OF(L1)},
    {METRIC_L2_BYTES, "bytes at L2", "B", OF(L2)},
    {METRIC_DRAM_BYTES, "bytes at DRAM", "B", OF(DRAM)},
    {METRIC_LOCAL_READ, "reads of local memory", "B", OF(SPILLS)},
    {METRIC_ATOMIC_TURNS, "turns of atomics", "", OF(ATOMICS)},
    {METRIC_SHARED_ATOMIC_WAVEFRONTS, "passes of shared atomics", "", OF(ATOMICS)},
    {METRIC_WARP_INSTRUCTIONS, "warp instructions", "", OF(ISSUE) | OF(INT) | OF(DIVERGENCE)},
    {METRIC_FLOPS, "FLOPs", "", OF(FP32) | OF(FP16) | OF(TENSOR)},
    {METRIC_FP64_FLOPS, "fp64 operations", "", OF(FP64)},
    {METRIC_SFU, "special functions", "", OF(SFU)},
    {METRIC_ACHIEVED_OCCUPANCY, "achieved occupancy", NULL,
     OF(MEMORY_LATENCY) | OF(DEPENDENCY) | OF(LAUNCH_RATE), true},
    {METRIC_SM_BALANCE, "the SMs' share of time at work", NULL, OF(TAIL) | OF(SMALL_GRID), true},
    {METRIC_WAIT_BARRIER, "time at barriers", NULL, OF(BARRIER)},
};

/* Of a typical launch on each side. */
struct launches {
    struct work work[SIDE_COUNT];
    enum side slower;
};

static double value(const struct launches *launches, enum side side, enum metric_id metric) {
    return work_value(&launches->work[side], metric);
}

/* How many times worse it is on the slower side. */
static double worsening(const struct launches *launches, const struct figure *figure) {
    double slow = value(launches, launches->slower, figure->metric);
    double fast = value(launches, !launches->slower, figure->metric);
    return figure->more_is_faster ? fast / slow : slow / fast;
}

/* The figure behind the slower side's limiter, if that changed; else the one that changed most. */
static const struct figure *telling_figure(const struct launches *launches, enum limiter limiter) {
    const struct figure *telling = NULL;
    double most = LEAST_CHANGE;
    for (const struct figure *figure = figures; figure < figures + COUNT_OF(figures); figure++) {
        double factor = worsening(launches, figure);
        if (figure->limiters >> limiter & 1 && factor >= LEAST_CHANGE)
            return figure;
        if (factor > most && figure->metric != METRIC_WAIT_BARRIER) {
            most = factor;
            telling = figure;
        }
    }
    return telling;
}

static struct units shown(const struct launches *launches, enum side side,
                          const struct figure *figure) {
    double amount = value(launches, side, figure->metric);
    return figure->unit ? units_scaled(amount, figure->unit) : units_percent(amount);
}

static struct sentences what_changed(const struct launches *launches, enum limiter limiter) {
    const struct figure *figure = telling_figure(launches, limiter);
    if (figure)
        return sentences_format(" In a launch, %s went from %s to %s.", figure->title,
                                shown(launches, SIDE_BEFORE, figure).text,
                                shown(launches, SIDE_AFTER, figure).text);
    if (value(launches, !launches->slower, METRIC_SM_CLOCK) >
        LEAST_CLOCK_CHANGE * value(launches, launches->slower, METRIC_SM_CLOCK))
        return sentences_format(" The SM clock went from %.2f to %.2f GHz.",
                                value(launches, SIDE_BEFORE, METRIC_SM_CLOCK),
                                value(launches, SIDE_AFTER, METRIC_SM_CLOCK));
    return (struct sentences){""};
}

struct sentences diff_cause(const struct diff_row *row) {
    const struct kernel_row *before = row->sides[SIDE_BEFORE].row;
    const struct kernel_row *after = row->sides[SIDE_AFTER].row;
    if (!before || !after || (row->change != CHANGE_FASTER && row->change != CHANGE_SLOWER) ||
        !before->bottleneck.limiter || !after->bottleneck.limiter)
        return (struct sentences){""};
    enum limiter limiters[] = {before->bottleneck.limiter, after->bottleneck.limiter};
    struct launches launches = {
        {variant_launch_work(before->typical), variant_launch_work(after->typical)},
        row->change == CHANGE_FASTER ? SIDE_BEFORE : SIDE_AFTER};
    struct sentences change = what_changed(&launches, limiters[launches.slower]);
    if (limiters[SIDE_BEFORE] != limiters[SIDE_AFTER])
        return sentences_format("The limiter was %s, and is now %s.%s",
                                limiter_title(limiters[SIDE_BEFORE]),
                                limiter_title(limiters[SIDE_AFTER]), change.text);
    if (!*change.text)
        return change;
    return sentences_format("The limiter is still %s.%s", limiter_title(limiters[SIDE_AFTER]),
                            change.text);
}
