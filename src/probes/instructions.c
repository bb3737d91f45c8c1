#include "probes/instructions.h"

#include "probes/prober.h"
#include "sass/pipes.h"
#include "sass/tables.h"

#include <string.h>

enum {
    GUARD_COUNT = 16
};

enum count_slot {
    COUNT_LANES,
    COUNT_WARPS, /* in which the guard held at all */
    COUNT_SLOT_COUNT,
};

enum {
    PROBE_RUN,
    PROBE_GUARD,
    PROBE_BRANCH, /* its second slot has the warps whose lanes disagreed */
};

struct planner {
    struct probe_plan *plan;
    struct pipe_reader pipes;
    uint32_t slots[GUARD_COUNT]; /* of the run, by guard; 0 if it has no probe yet */
};

static bool rejoins_lanes(const struct sass_instruction *instruction) {
    unsigned operation = field_get(instruction->word, FIELD_OPERATION);
    return operation == BSYNC || operation == WARPSYNC || operation == BAR ||
           instruction->role == ROLE_END_COLLECTIVE;
}

static uint32_t slot_of_guard(struct planner *planner, uint32_t site, uint8_t guard) {
    if (!planner->slots[guard])
        planner->slots[guard] = plan_add_probe(
            planner->plan,
            (struct probe){site, 0, guard, guard == ALWAYS ? PROBE_RUN : PROBE_GUARD},
            COUNT_SLOT_COUNT);
    return planner->slots[guard];
}

static void plan_pipe(struct planner *planner, uint32_t site, uint32_t warps,
                      const struct sass_instruction *instruction) {
    struct pipe_use use = sass_pipe_of(&planner->pipes, instruction);
    plan_add_value(planner->plan, site, warps, use.instructions, 1);
    if (use.amount)
        plan_add_value(planner->plan, site, warps, use.cycles, use.amount);
    else if (use.cycles != METRIC_COUNT)
        plan_add_term(planner->plan, (struct term){TERM_PARTIAL, warps, use.cycles, 0, site});
}

static void plan_instruction(struct planner *planner, uint32_t site, const struct sass_step *step) {
    struct probe_plan *plan = planner->plan;
    const struct sass_instruction *instruction = &step->instruction;
    bool is_branch = instruction->role == ROLE_BRANCH || instruction->role == ROLE_TABLE_JUMP;
    uint8_t guard =
        instruction->traits & UNIFORM_GUARD || step->is_sealed ? ALWAYS : instruction->guard;
    uint32_t run = slot_of_guard(planner, site, ALWAYS);
    plan_add_value(plan, site, run + COUNT_WARPS, METRIC_WARP_INSTRUCTIONS, 1);
    plan_add_value(plan, site, run + COUNT_LANES, METRIC_LANE_INSTRUCTIONS, 1);
    plan_add_value(plan, site, run + COUNT_WARPS, METRIC_BRANCHES, is_branch);
    plan_pipe(planner, site, run + COUNT_WARPS, instruction);
    if (guard == NEVER)
        return;
    if (is_branch && !step->is_sealed &&
        (guard != ALWAYS || sass_branch_condition(instruction) != ALWAYS)) {
        uint32_t splits =
            plan_add_probe(plan, (struct probe){site, 0, guard, PROBE_BRANCH}, COUNT_SLOT_COUNT);
        plan_add_value(plan, site, splits + COUNT_WARPS, METRIC_SPLIT_BRANCHES, 1);
    }
    /* A branch or an exit works in the lanes that do not take it too. */
    uint32_t working = instruction->role >= ROLE_BRANCH ? run : slot_of_guard(planner, site, guard);
    plan_add_value(plan, site, working + COUNT_WARPS, METRIC_WORKING_WARPS, 1);
    plan_add_value(plan, site, working + COUNT_LANES, METRIC_WORKING_LANES, 1);
}

static void plan_block(struct planner *planner, const struct sass_block *block) {
    const struct sass_step *steps = planner->plan->study->program.steps;
    for (uint32_t site = block->first; site < block->end; site++) {
        const struct sass_step *step = &steps[site];
        bool starts_run = site == block->first || rejoins_lanes(&step[-1].instruction);
        if (starts_run && !step->is_sealed)
            memset(planner->slots, 0, sizeof planner->slots);
        plan_instruction(planner, site, step);
        for (unsigned predicate = 0; predicate < ALWAYS; predicate++)
            if (sass_may_write_predicate(&step->instruction, predicate))
                planner->slots[predicate] = planner->slots[predicate | NEGATED] = 0;
    }
}

bool instructions_plan(struct probe_plan *plan, struct error *error) {
    struct planner planner = {plan, {.arch = plan->study->program.arch}};
    (void)error;
    VEC_EACH (block, &plan->study->flow.blocks)
        if (block->counting != BLOCK_WAITS &&
            !sass_block_asks_for_registers(&plan->study->program, block))
            plan_block(&planner, block);
    return true;
}

/* Leaves the elected lane elected only if some lanes take the branch and some do not. */
static void emit_is_split(struct prober *prober, uint8_t guard, uint8_t condition) {
    struct scratch r = prober->scratch;
    emit_ballot(prober->out, r.lanes, guard);
    emit_ballot(prober->out, r.a, condition);
    emit_binary(prober->out, FORMS->and, r.lanes, r.lanes, r.a);
    emit_ballot(prober->out, r.a, ALWAYS);
    emit_test(prober, r.test, r.test, r.lanes, IS_UNEQUAL, 0);
    emit_binary(prober->out, FORMS->subtract, r.lanes, r.a, r.lanes);
    emit_test(prober, r.test, r.test, r.lanes, IS_UNEQUAL, 0);
}

void instructions_emit(struct prober *prober, const struct probe *probe,
                       const struct sass_instruction *instruction) {
    bool is_branch = probe->kind == PROBE_BRANCH;
    prober->last.is_usable = false;
    emit_count(prober, is_branch ? ALWAYS : probe->guard, probe->slot + COUNT_LANES);
    if (is_branch)
        emit_is_split(prober, probe->guard, sass_branch_condition(instruction));
    emit_increment(prober, COUNT_WARPS);
}
