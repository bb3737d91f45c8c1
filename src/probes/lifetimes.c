#include "probes/lifetimes.h"

#include "probes/inlay.h"
#include "sass/liveness.h"

#include <limits.h>
#include <sys/param.h>

enum {
    PROBE_TRY, /* for registers; its `detail` is the loop's length */
    PROBE_END, /* its `detail` is a predicate that is free there, or ALWAYS */
};

struct exit_branch {
    uint32_t place, site;
};

struct writer {
    struct inlay inlay;
    uint8_t since; /* a uniform register: the clock up to which the warp's life is counted */
    uint8_t tries; /* another, for the instructions of tries for registers */
    bool counts_tries;
    VEC(struct exit_branch) branches;
};

static void plan_tries(struct probe_plan *plan) {
    VEC_EACH (block, &plan->study->flow.blocks)
        if (sass_block_asks_for_registers(&plan->study->program, block))
            plan_add_probe(plan,
                           (struct probe){block->first, ENTRY_SLOT, ALWAYS, PROBE_TRY,
                                          block->end - block->first},
                           0);
}

bool lifetimes_plan(struct probe_plan *plan, struct error *error) {
    const struct sass_program *program = &plan->study->program;
    uint8_t *unused = sass_free_predicates(program);
    plan->slot_count = MAX_SMS * MAX_SEATS * SEAT_SLOT_COUNT;
    for (uint32_t site = 0; unused && site < program->count; site++) {
        const struct sass_step *step = &program->steps[site];
        if (step->instruction.traits & ENDS_THREAD && !step->is_sealed)
            plan_add_probe(plan,
                           (struct probe){site, ENTRY_SLOT, step->instruction.guard, PROBE_END,
                                          unused[site] ? 31 - __builtin_clz(unused[site]) : ALWAYS},
                           0);
    }
    plan_tries(plan);
    plan->out_of_memory |= !unused;
    free(unused);
    (void)error;
    return true;
}

static void forget_tries(const struct writer *writer, struct prober *prober) {
    emit_move(prober->out, prober->scratch.lanes, 0);
    emit_to_uniform(prober->out, writer->tries, prober->scratch.lanes);
}

static void note_start(struct inlay *inlay, struct prober *prober) {
    const struct writer *writer = (const struct writer *)inlay;
    emit_clock(prober->out, prober->scratch.a, false);
    emit_to_uniform(prober->out, writer->since, prober->scratch.a);
    if (writer->counts_tries)
        forget_tries(writer, prober);
}

/* Nothing is saved, since these lanes end here. Others of the warp may add to its life later. */
static bool emit_end(struct writer *writer, size_t site, struct error *error) {
    struct prober own, *prober = &own;
    if (!rewriter_choose(writer->inlay.rewriter, site, prober, error))
        return false;
    struct emitter *out = prober->out;
    struct scratch r = prober->scratch;
    uint8_t life = r.lanes;
    emit_store_fence(out);
    out->pending = ALL_SCOREBOARDS;
    emit_special(out, r.b, SPECIAL_LOWER_LANES);
    emit_special(out, r.saved, SPECIAL_SM);
    emit_special(out, r.lanes, SPECIAL_PLACE);
    emit_ballot(out, r.b + 1, ALWAYS);
    emit_binary(out, FORMS->and, r.b, r.b, r.b + 1);
    emit_clock(out, r.a, true);
    emit_test(prober, r.test, ALWAYS, r.b, IS_EQUAL, 0);
    emit_immediate(out, FORMS->and_immediate, r.saved, r.saved, MAX_SMS - 1);
    emit_immediate(out, FORMS->and_immediate, r.lanes, r.lanes, (MAX_SEATS - 1) << CHAR_BIT);
    emit_scale(out, r.saved, r.saved, MAX_SEATS << CHAR_BIT, r.lanes);
    emit_shift(out, FORMS->shift_right, r.saved, r.saved, CHAR_BIT);
    emit_element(prober, prober->memory->slots, r.saved, SEAT_SLOT_COUNT * sizeof(uint64_t));
    emit_subtract_uniform(out, life, r.a, writer->since);
    emit_move(out, r.saved, 0);
    emit_store(out, FORMS->reduce_max_64, r.test,
               (struct place){r.b, SEAT_LAST_EXIT * sizeof(uint64_t)}, r.a);
    emit_store(out, FORMS->reduce_add_64, r.test,
               (struct place){r.b, SEAT_WARP_CYCLES * sizeof(uint64_t)}, life);
    emit_to_uniform(out, writer->since, r.a);
    emit_immediate(out, FORMS->xor_immediate, r.a, r.a, UINT32_MAX);
    emit_immediate(out, FORMS->xor_immediate, r.a + 1, r.a + 1, UINT32_MAX);
    emit_multiply_add(out, FORMS->multiply_add_wide, r.a, life, 1, r.a);
    emit_store(out, FORMS->reduce_max_64, r.test,
               (struct place){r.b, SEAT_FIRST_ENTRY * sizeof(uint64_t)}, r.a);
    if (writer->counts_tries) {
        emit_move_uniform(out, r.lanes, writer->tries);
        emit_store(out, FORMS->reduce_add_64, r.test,
                   (struct place){r.b, SEAT_TRIES * sizeof(uint64_t)}, r.lanes);
        forget_tries(writer, prober);
    }
    emit_settle(out);
    struct sass_word end = writer->inlay.rewriter->program->steps[site].instruction.word;
    field_set(&end, FIELD_GUARD, ALWAYS);
    field_set(&end, FIELD_PREDICATE_IN, ALWAYS);
    emit_word(out, end);
    return true;
}

/* Lanes that leave others behind end as they are, where a predicate is free to tell. */
static bool visit(struct inlay *inlay, size_t site, const struct probe *probe, size_t count,
                  struct error *error) {
    struct writer *writer = (struct writer *)inlay;
    struct emitter *out = &inlay->rewriter->out;
    for (; count && probe->kind == PROBE_TRY; probe++, count--)
        if (writer->counts_tries)
            emit_add_to_uniform(out, writer->tries, probe->detail);
    if (count) {
        struct sass_word word = inlay->rewriter->program->steps[site].instruction.word;
        uint8_t guard = probe->guard;
        out->pending |= field_get(word, FIELD_WAIT_MASK);
        if (guard != ALWAYS && probe->detail != ALWAYS) {
            out->pending |= inlay->rewriter->scratch.predicates[probe->detail].waits;
            emit_all(out, probe->detail, guard);
            guard = probe->detail;
        }
        struct exit_branch branch = {emit_branch(out, guard), site};
        if (out->out_of_memory || !VEC_PUSH(&writer->branches, branch))
            return FAIL_NO_MEMORY(error);
        field_set(&out->code.items[branch.place], FIELD_PREDICATE_IN,
                  field_get(word, FIELD_PREDICATE_IN));
    }
    inlay_instruction(inlay, site);
    return true;
}

static bool has_tries(const struct probe_plan *plan) {
    VEC_EACH (probe, &plan->probes)
        if (probe->kind == PROBE_TRY)
            return true;
    return false;
}

bool lifetimes_write(struct rewriter *rewriter, struct error *error) {
    uint8_t uniforms[3] = {0}; /* the first may stand in for the stack pointer */
    bool counts_tries =
        has_tries(rewriter->plan) && scratch_find_uniforms(rewriter->program, uniforms, 3);
    bool has_uniform = counts_tries || scratch_find_uniforms(rewriter->program, uniforms, 2);
    struct writer writer = {{note_start, visit, rewriter}, uniforms[1], uniforms[2], counts_tries};
    bool done = has_uniform ? inlay_run(&writer.inlay, error)
                            : FAIL(error, "it leaves no uniform register for a clock");
    for (size_t i = 0; done && i < writer.branches.count; i++) {
        emit_aim(&rewriter->out, writer.branches.items[i].place, rewriter->out.code.count);
        done = emit_end(&writer, writer.branches.items[i].site, error);
    }
    VEC_FREE(&writer.branches);
    return done;
}

static void add_sm(struct lifetimes *found, const uint64_t *seats) {
    uint64_t first = UINT64_MAX, last = 0;
    for (size_t i = 0; i < MAX_SEATS; i++) {
        const uint64_t *seat = seats + i * SEAT_SLOT_COUNT;
        if (!seat[SEAT_LAST_EXIT])
            continue;
        found->seats++;
        found->warp_cycles += seat[SEAT_WARP_CYCLES];
        found->tries += seat[SEAT_TRIES];
        found->seat_cycles += seat[SEAT_LAST_EXIT] - ~seat[SEAT_FIRST_ENTRY];
        first = MIN(first, ~seat[SEAT_FIRST_ENTRY]);
        last = MAX(last, seat[SEAT_LAST_EXIT]);
    }
    found->active_cycles += last ? last - first : 0;
    found->longest_cycles = MAX(found->longest_cycles, last ? last - first : 0);
}

struct lifetimes lifetimes_of(const uint64_t *totals) {
    struct lifetimes found = {0};
    for (size_t sm = 0; sm < MAX_SMS; sm++)
        add_sm(&found, totals + sm * MAX_SEATS * SEAT_SLOT_COUNT);
    return found;
}
