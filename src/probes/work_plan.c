#include "probes/work_plan.h"

#include "sass/tensor_memory.h"

#include <string.h>

enum {
    GUARD_COUNT = 16
};
#define NO_SLOT UINT32_MAX

/* Instructions that run equally often: the same block and guard, which nothing between changes. */
struct group {
    VEC(struct term) terms;
    uint32_t site;
};

struct planner {
    struct probe_plan *plan;
    const struct sass_program *program;
    const struct sass_flow *flow;
    uint32_t block, site; /* being planned */
    struct group groups[GUARD_COUNT];
    bool has_uncounted_work;
};

static const struct {
    enum metric_id by_space[SPACE_COUNT], sector, tma;
} byte_metrics[] = {
    [READS] = {{METRIC_SHARED_READ, METRIC_REQUESTED_READ, METRIC_LOCAL_READ},
               METRIC_SECTOR_READ,
               METRIC_TMA_READ},
    [WRITES] = {{METRIC_SHARED_WRITE, METRIC_REQUESTED_WRITE, METRIC_LOCAL_WRITE},
                METRIC_SECTOR_WRITE,
                METRIC_TMA_WRITE},
};

static void count_from(struct planner *planner, uint32_t slot, enum metric_id metric,
                       uint32_t amount) {
    plan_add_value(planner->plan, planner->site, slot, metric, amount);
}

static void join_group(struct planner *planner, uint8_t guard, enum term_kind kind, uint32_t what,
                       uint32_t amount) {
    struct term term = {kind, NO_SLOT, what, amount, planner->site};
    planner->plan->out_of_memory |= !VEC_PUSH(&planner->groups[guard].terms, term);
}

static uint32_t slot_of_block(const struct planner *planner) {
    enum block_counting counting = planner->flow->blocks.items[planner->block].counting;
    return counting == BLOCK_PROBED || counting == BLOCK_DERIVED ? planner->block : NO_SLOT;
}

/* With no count, a gap is assumed to be there. */
static void add_uncounted_term(struct planner *planner, struct term term) {
    enum opcode_role role = planner->program->steps[term.site].instruction.role;
    planner->has_uncounted_work |=
        term.kind == TERM_VALUE && term.what != METRIC_INSTRUCTIONS && role == ROLE_WORK;
    term.slot = slot_of_block(planner) == NO_SLOT ? ENTRY_SLOT : planner->block;
    term.kind = term.kind == TERM_VALUE ? TERM_PARTIAL : term.kind;
    plan_add_term(planner->plan, term);
}

static void close_group(struct planner *planner, uint8_t guard) {
    struct group *group = &planner->groups[guard];
    uint32_t slot = guard == ALWAYS ? slot_of_block(planner) : NO_SLOT;
    if (guard != ALWAYS && group->terms.count && group->site != NO_SITE)
        slot = plan_add_probe(planner->plan, (struct probe){group->site, 0, guard, PROBE_COUNT}, 1);
    VEC_EACH (term, &group->terms) {
        term->slot = slot;
        if (slot == NO_SLOT)
            add_uncounted_term(planner, *term);
        else
            plan_add_term(planner->plan, *term);
    }
    group->terms.count = 0;
    group->site = NO_SITE;
}

static void plan_access(struct planner *planner, uint8_t guard, const struct sass_access *access) {
    bool sorts_threads = sass_access_sorts_threads(access);
    uint32_t slot =
        plan_add_probe(planner->plan, (struct probe){planner->site, 0, guard, PROBE_ACCESS},
                       ACCESS_THREADS + (sorts_threads ? SPACE_COUNT : 0));
    for (unsigned way = READS; way <= WRITES; way++) {
        if (!(access->directions & way))
            continue;
        const enum metric_id *by_space = byte_metrics[way].by_space;
        count_from(planner, slot + ACCESS_SECTORS, byte_metrics[way].sector, SECTOR_BYTES);
        for (unsigned space = 0; sorts_threads && space < SPACE_COUNT; space++)
            count_from(planner, slot + ACCESS_THREADS + space, by_space[space], access->bytes);
        if (!sorts_threads)
            join_group(planner, guard, TERM_VALUE, by_space[SPACE_GLOBAL], access->bytes);
    }
}

static void plan_bulk(struct planner *planner, const struct sass_instruction *instruction) {
    uint32_t slot = plan_add_probe(planner->plan,
                                   (struct probe){planner->site, 0, instruction->guard, PROBE_BULK},
                                   BULK_SLOT_COUNT);
    for (unsigned way = READS; way <= WRITES; way++) {
        if (!(instruction->bulk.directions & way))
            continue;
        count_from(planner, slot + BULK_BYTES, byte_metrics[way].by_space[SPACE_GLOBAL], 1);
        count_from(planner, slot + BULK_SECTORS, byte_metrics[way].sector, SECTOR_BYTES);
        count_from(planner, slot + BULK_SECTORS, byte_metrics[way].tma, SECTOR_BYTES);
        plan_add_term(planner->plan, (struct term){TERM_GAP, slot + BULK_STRANGE,
                                                   way == READS ? ROLE_BULK_READ : ROLE_BULK_WRITE,
                                                   0, planner->site});
    }
}

static void plan_product(struct planner *planner, const struct sass_instruction *instruction) {
    uint32_t slot = plan_add_probe(
        planner->plan, (struct probe){planner->site, 0, instruction->guard, PROBE_PRODUCT},
        PRODUCT_KEYS);
    for (unsigned key = 0; key < PRODUCT_KEYS; key++) {
        struct sass_work work = sass_product_work(instruction->word, key);
        count_from(planner, slot + key, work.metric, work.amount);
    }
}

/* For an instruction that has no probe of its own. */
static void plan_gap(struct planner *planner, uint8_t guard, enum opcode_role role) {
    bool is_texture = role == ROLE_UNSEEN_READ || role == ROLE_UNSEEN_WRITE;
    if (is_texture || role == ROLE_BULK_READ || role == ROLE_BULK_WRITE ||
        (role == ROLE_CALL_ABSOLUTE && planner->program->calls_are_gaps))
        join_group(planner, guard, TERM_GAP, role, 0);
}

/* A group's probe stands at its first access, which has a trampoline anyway, or else early. */
static void offer_site(struct planner *planner, struct group *group) {
    const struct sass_step *steps = planner->program->steps;
    if (steps[planner->site].movable &&
        (group->site == NO_SITE ||
         (sass_has_own_probe(&steps[planner->site]) && !sass_has_own_probe(&steps[group->site]))))
        group->site = planner->site;
}

static void plan_instruction(struct planner *planner, const struct sass_step *step) {
    const struct sass_instruction *instruction = &step->instruction;
    uint8_t guard = instruction->traits & UNIFORM_GUARD ? ALWAYS : instruction->guard;
    offer_site(planner, &planner->groups[guard]);
    for (unsigned i = 0; i < instruction->work_count; i++)
        join_group(planner, guard, TERM_VALUE, instruction->work[i].metric,
                   instruction->work[i].amount);
    planner->has_uncounted_work |=
        (instruction->role == ROLE_ACCESS || instruction->role == ROLE_PRODUCT) && !step->movable;
    if (!sass_has_own_probe(step))
        plan_gap(planner, guard, instruction->role);
    else if (instruction->role == ROLE_ACCESS)
        plan_access(planner, guard, &instruction->access);
    else if (instruction->role == ROLE_PRODUCT)
        plan_product(planner, instruction);
    else
        plan_bulk(planner, instruction);
    for (unsigned predicate = 0; predicate < ALWAYS; predicate++) {
        if (sass_may_write_predicate(instruction, predicate)) {
            close_group(planner, predicate);
            close_group(planner, predicate | NEGATED);
        }
    }
}

static void plan_block(struct planner *planner, const struct sass_block *block) {
    if (block->counting == BLOCK_PROBED && planner->block != ENTRY_SLOT)
        plan_add_probe(planner->plan,
                       (struct probe){block->site, planner->block, ALWAYS, PROBE_COUNT}, 0);
    for (planner->site = block->first; planner->site < block->end; planner->site++) {
        const struct sass_step *step = &planner->program->steps[planner->site];
        if (block->counting != BLOCK_WAITS)
            join_group(planner, ALWAYS, TERM_VALUE, METRIC_INSTRUCTIONS, 1);
        if (step->instruction.guard != NEVER)
            plan_instruction(planner, step);
    }
    for (unsigned guard = 0; guard < GUARD_COUNT; guard++)
        close_group(planner, guard);
}

bool work_plan(struct probe_plan *plan, struct error *error) {
    struct planner planner = {plan, &plan->study->program, &plan->study->flow};
    for (unsigned guard = 0; guard < GUARD_COUNT; guard++)
        planner.groups[guard].site = NO_SITE;
    plan->slot_count = planner.flow->blocks.count;
    for (; planner.block < planner.flow->blocks.count; planner.block++)
        plan_block(&planner, &planner.flow->blocks.items[planner.block]);
    for (unsigned guard = 0; guard < GUARD_COUNT; guard++)
        VEC_FREE(&planner.groups[guard].terms);
    return !planner.has_uncounted_work ||
           FAIL(error, "it has work where no probe can stand, as in a warp-collective region");
}

bool work_solve(const struct probe_plan *plan, uint64_t *totals, struct error *error) {
    return sass_flow_solve(&plan->study->flow, totals, error);
}

static bool was_skipped(const struct probe *probe, const struct sass_access *access,
                        const uint64_t *totals) {
    /* A load whose condition fails still sets its registers, but from no memory. */
    uint64_t hits = totals[probe->slot + ACCESS_SECTORS];
    for (unsigned space = 0; access->generic && space < SPACE_COUNT; space++)
        hits += totals[probe->slot + ACCESS_THREADS + space];
    return !hits;
}

void work_find_fates(const struct probe_plan *plan, const uint64_t *totals, uint8_t *fates) {
    const struct sass_study *study = plan->study;
    memset(fates, SITE_MAY_HAVE_RUN, study->program.count);
    VEC_EACH (probe, &plan->probes)
        if (probe->kind == PROBE_ACCESS &&
            was_skipped(probe, &study->program.steps[probe->site].instruction.access, totals))
            fates[probe->site] = SITE_SKIPPED;
    for (size_t number = 0; number < study->flow.blocks.count; number++) {
        const struct sass_block *block = &study->flow.blocks.items[number];
        if (block->counting <= BLOCK_DERIVED && !totals[number])
            memset(fates + block->first, SITE_NOT_REACHED, block->end - block->first);
    }
}
