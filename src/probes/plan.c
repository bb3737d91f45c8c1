#include "probes/plan.h"

static int probes_by_site(const void *left, const void *right) {
    const struct probe *a = left, *b = right;
    if (a->site != b->site)
        return ORDER_OF(a->site, b->site);
    return a->kind != b->kind ? ORDER_OF(a->kind, b->kind) : ORDER_OF(b->slot, a->slot);
}

static int terms_by_site(const void *left, const void *right) {
    const struct term *a = left, *b = right;
    return ORDER_OF(a->site, b->site);
}

bool probe_plan_make(const struct pass *pass, const struct sass_study *study,
                     struct probe_plan *plan, struct error *error) {
    *plan = (struct probe_plan){pass, study, .slot_count = ENTRY_SLOT + 1};
    if (!pass->plan(plan, error))
        return false;
    if (plan->out_of_memory)
        return FAIL_NO_MEMORY(error);
    if (plan->slot_count > MAX_SLOTS)
        return FAIL(error, "it needs %u slots to count in, and there are %d", plan->slot_count,
                    MAX_SLOTS);
    VEC_SORT(&plan->probes, probes_by_site);
    VEC_SORT(&plan->terms, terms_by_site);
    return true;
}

void probe_plan_clear(struct probe_plan *plan) {
    VEC_FREE(&plan->probes);
    VEC_FREE(&plan->terms);
}

uint32_t plan_add_probe(struct probe_plan *plan, struct probe probe, unsigned slots) {
    probe.slot = slots ? plan->slot_count : probe.slot;
    plan->slot_count += slots;
    plan->out_of_memory |= !VEC_PUSH(&plan->probes, probe);
    return probe.slot;
}

void plan_add_term(struct probe_plan *plan, struct term term) {
    plan->out_of_memory |= !VEC_PUSH(&plan->terms, term);
}

void plan_add_value(struct probe_plan *plan, uint32_t site, uint32_t slot, enum metric_id metric,
                    uint32_t amount) {
    if (amount)
        plan_add_term(plan, (struct term){TERM_VALUE, slot, metric, amount, site});
}
