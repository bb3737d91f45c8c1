#include "count/residence.h"

#include "probes/lifetimes.h"

#include <sys/param.h>

enum {
    SCHEDULERS = 4,
    TURNOVER_CYCLES = 350, /* a seat stays empty at least so long between two warps */
    UNSEEN_CYCLES = 350, /* a warp is resident so long before its first clock and after its last */
};

/* The shares of issue slots between which new warps begin to wait for their first instruction. */
static const double BUSY = 0.70, SATURATED = 0.82;

/*
 * A warp cannot read the clock before it gets a turn, and a saturated scheduler leaves half of its
 * warps without one. There the seats were as full as they can be.
 */
static uint64_t resident_cycles(struct lifetimes found, struct residence_facts facts) {
    uint64_t turnovers = facts.warps - MIN(found.seats, facts.warps);
    double seen = found.warp_cycles;
    double most = MAX(seen, (double)found.seat_cycles - (double)turnovers * TURNOVER_CYCLES);
    double least = MIN(most, seen + MIN((double)facts.warps * UNSEEN_CYCLES, seen / 4));
    double issue = (double)facts.warp_instructions / SCHEDULERS / found.active_cycles;
    return least + (most - least) * MAX(0, MIN(1, (issue - BUSY) / (SATURATED - BUSY)));
}

bool residence_add(const struct copy_result *result, struct residence_facts facts,
                   struct counts *counts, struct error *error) {
    struct lifetimes found = lifetimes_of(result->cells);
    if (!found.longest_cycles || !result->clock_cycles)
        return FAIL(error, "its copy gave no times");
    counts->value[METRIC_RESIDENT_CYCLES] = resident_cycles(found, facts);
    counts->value[METRIC_WARP_SLOT_CYCLES] = found.active_cycles * facts.warp_slots;
    counts->value[METRIC_ACTIVE_CYCLES] = found.active_cycles;
    counts->value[METRIC_SM_CYCLES] = found.longest_cycles * facts.sm_count;
    counts->value[METRIC_REGISTER_TRIES] = found.tries;
    counts->value[METRIC_ELAPSED_CYCLES] = found.longest_cycles;
    counts->value[METRIC_ELAPSED_NS] =
        found.longest_cycles * result->clock_ns / result->clock_cycles;
    return true;
}
