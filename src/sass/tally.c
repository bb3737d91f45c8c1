#include "sass/tally.h"

#include <string.h>

#define COUNTERS_OF(way)                                                                           \
    (COUNTER_BIT(COUNTER_REQUESTED_##way) | COUNTER_BIT(COUNTER_SECTOR_##way) |                    \
     COUNTER_BIT(COUNTER_UNIQUE_##way))
#define BULK_COUNTERS_OF(way) (COUNTERS_OF(way) | COUNTER_BIT(COUNTER_TMA_##way))

/* Bulk copies carry nearly all of a kernel's traffic, so the rest would mislead as a figure. */
static const struct {
    uint64_t gap, unknown, partial;
} gaps_by_role[] = {
    [ROLE_BULK_READ] = {GAP_BULK_COPY, BULK_COUNTERS_OF(READ), 0},
    [ROLE_BULK_WRITE] = {GAP_BULK_COPY, BULK_COUNTERS_OF(WRITE), 0},
    [ROLE_UNSEEN_READ] = {GAP_TEXTURE, 0, COUNTERS_OF(READ)},
    [ROLE_UNSEEN_WRITE] = {GAP_TEXTURE, 0, COUNTERS_OF(WRITE)},
    [ROLE_CALL_ABSOLUTE] = {GAP_OUTSIDE_CALL, 0, COUNTER_BIT(COUNTER_COUNT) - 1},
};

/* The slots with the derived ones filled in, for the caller to free. */
static uint64_t *solved(const struct sass_plan *plan, const uint64_t *cells, struct error *error) {
    uint64_t *totals = malloc(plan->slot_count * sizeof *totals);
    if (totals ? sass_flow_solve(&plan->flow,
                                 memcpy(totals, cells, plan->slot_count * sizeof *totals), error)
               : FAIL_NO_MEMORY(error))
        return totals;
    free(totals);
    return NULL;
}

static void apply_term(const struct sass_term *term, uint64_t total, struct counts *counts) {
    if (term->kind == TERM_COUNTER) {
        counts->value[term->what] += total * term->amount;
    } else if (term->kind == TERM_PARTIAL) {
        counts->partial |= COUNTER_BIT(term->what);
    } else if (term->kind == TERM_GAP) {
        counts->gaps |= gaps_by_role[term->what].gap;
        counts->unknown |= gaps_by_role[term->what].unknown;
        counts->partial |= gaps_by_role[term->what].partial;
    }
}

bool sass_tally(const struct sass_plan *plan, const uint64_t *cells, struct counts *counts,
                uint8_t *arguments_read, struct error *error) {
    uint64_t *totals = solved(plan, cells, error);
    if (!totals)
        return false;
    *counts = (struct counts){0};
    VEC_EACH (term, &plan->terms) {
        if (totals[term->slot] && term->kind == TERM_ARGUMENT)
            memset(arguments_read + term->what, 1, term->amount);
        else if (totals[term->slot])
            apply_term(term, totals[term->slot], counts);
    }
    free(totals);
    return true;
}

struct sass_steering sass_tally_steering(const struct sass_plan *plan, const uint64_t *cells) {
    struct error error;
    uint64_t *totals = solved(plan, cells, &error);
    struct sass_steering steering =
        totals ? sass_steering_of(&plan->program, &plan->flow, totals) : plan->data_steers;
    free(totals);
    return steering;
}

void sass_tally_lost_transfers(const struct sass_plan *plan, struct counts *counts) {
    VEC_EACH (term, &plan->terms)
        if (term->kind == TERM_GAP && gaps_by_role[term->what].gap == GAP_BULK_COPY)
            counts->partial |= gaps_by_role[term->what].unknown;
    counts->gaps |= GAP_BULK_COPY;
}

void sass_tally_instructions(const struct sass_plan *plan, const uint64_t *cells,
                             sass_instruction_visitor *visit, void *context) {
    struct error error;
    uint64_t *totals = solved(plan, cells, &error);
    const struct sass_term *term = plan->terms.items;
    for (size_t left = totals ? plan->terms.count : 0; left;) {
        struct counts counts = {0};
        uint32_t site = term->site;
        bool has_run = false;
        for (; left && term->site == site; left--, term++) {
            if (term->kind != TERM_COUNTER || !totals[term->slot])
                continue;
            apply_term(term, totals[term->slot], &counts);
            has_run = true;
        }
        if (has_run)
            visit(context, site * SASS_WORD_BYTES, &counts);
    }
    free(totals);
}
