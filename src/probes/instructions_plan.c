#include "probes/instructions_plan.h"

#include "sass/pipes.h"
#include "sass/tables.h"

#include <string.h>

enum {
    GUARD_COUNT = 16
};

struct planner {
    struct probe_plan *plan;
    struct pipe_reader pipes;
    uint32_t slots[GUARD_COUNT]; /* of the run, by guard; 0 if it has no probe yet */
    bool is_retrying;            /* the block is a loop that asks for registers */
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
    bool takes_probes = !step->is_sealed && !planner->is_retrying;
    uint8_t guard =
        instruction->traits & UNIFORM_GUARD || !takes_probes ? ALWAYS : instruction->guard;
    uint32_t run = slot_of_guard(planner, site, ALWAYS);
    plan_add_value(plan, site, run + COUNT_WARPS, METRIC_WARP_INSTRUCTIONS, 1);
    plan_add_value(plan, site, run + COUNT_LANES, METRIC_LANE_INSTRUCTIONS, 1);
    plan_add_value(plan, site, run + COUNT_WARPS, METRIC_BRANCHES, is_branch);
    plan_pipe(planner, site, run + COUNT_WARPS, instruction);
    if (guard == NEVER)
        return;
    if (is_branch && takes_probes &&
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

static bool asks_for_registers(const struct sass_program *program, const struct sass_block *block) {
    const struct sass_step *steps = program->steps;
    bool asks = false;
    for (uint32_t site = block->first; site < block->end; site++)
        asks |= steps[site].instruction.role == ROLE_SET_REGISTER_LIMIT;
    bool loops = steps[block->end - 1].instruction.role == ROLE_BRANCH &&
                 sass_target_of(program, block->end - 1) == block->first;
    return asks && loops && block->end < program->count && !steps[block->first].is_sealed &&
           !steps[block->end].is_sealed;
}

/* Such a loop spins until other warps let go. A probe in it would leave time for few tries. */
static void plan_retries(struct planner *planner, const struct sass_block *block, uint8_t uniform) {
    struct probe_plan *plan = planner->plan;
    planner->slots[ALWAYS] = plan_add_probe(
        plan, (struct probe){block->end, 0, ALWAYS, PROBE_TRIES, uniform}, COUNT_SLOT_COUNT);
    plan_add_probe(plan, (struct probe){block->first, ENTRY_SLOT, ALWAYS, PROBE_TRY, uniform}, 0);
    planner->is_retrying = true;
    for (uint32_t site = block->first; site < block->end; site++)
        plan_instruction(planner, site, &plan->study->program.steps[site]);
    planner->is_retrying = false;
}

bool instructions_plan(struct probe_plan *plan, struct error *error) {
    const struct sass_program *program = &plan->study->program;
    struct planner planner = {plan, {.arch = program->arch}};
    uint8_t uniforms[2]; /* the first may stand in for the stack pointer */
    (void)error;
    VEC_EACH (block, &plan->study->flow.blocks) {
        if (asks_for_registers(program, block) &&
            scratch_find_uniforms(program, uniforms, COUNT_OF(uniforms)))
            plan_retries(&planner, block, uniforms[1]);
        else if (block->counting != BLOCK_WAITS)
            plan_block(&planner, block);
    }
    return true;
}
