#include "probes/instructions_code.h"

#include "probes/inlay.h"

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

static void forget_tries(struct prober *prober, uint8_t uniform) {
    emit_move(prober->out, prober->scratch.lanes, 0);
    emit_to_uniform(prober->out, uniform, prober->scratch.lanes);
}

/* Whole warps try, so one lane can speak for all. */
static void emit_tries(struct prober *prober, const struct probe *probe) {
    struct emitter *out = prober->out;
    struct scratch r = prober->scratch;
    emit_special(out, r.b, SPECIAL_LANE);
    emit_special(out, r.a + 1, SPECIAL_SM);
    emit_test(prober, r.test, ALWAYS, r.b, IS_EQUAL, 0);
    emit_row(prober, probe->slot);
    emit_move_uniform(out, r.a, probe->detail);
    emit_move(out, r.a + 1, 0);
    emit_addition(prober, COUNT_WARPS);
    emit_scale(out, r.a, r.a, WARP_LANES, RZ);
    emit_addition(prober, COUNT_LANES);
    forget_tries(prober, probe->detail);
}

void instructions_emit(struct prober *prober, const struct probe *probe,
                       const struct sass_instruction *instruction) {
    bool is_branch = probe->kind == PROBE_BRANCH;
    prober->last.is_usable = false;
    if (probe->kind == PROBE_TRIES) {
        emit_tries(prober, probe);
        return;
    }
    emit_count(prober, is_branch ? ALWAYS : probe->guard, probe->slot + COUNT_LANES);
    if (is_branch)
        emit_is_split(prober, probe->guard, sass_branch_condition(instruction));
    emit_increment(prober, COUNT_WARPS);
}

static void start(struct inlay *inlay, struct prober *prober) {
    emit_count(prober, ALWAYS, ENTRY_SLOT);
    VEC_EACH (probe, &inlay->rewriter->plan->probes)
        if (probe->kind == PROBE_TRY)
            forget_tries(prober, probe->detail);
}

/* Those of the first instruction follow it, since it gives them a stack. */
static bool visit(struct inlay *inlay, size_t site, const struct probe *probes, size_t count,
                  struct error *error) {
    bool tries = count && probes[count - 1].kind == PROBE_TRY;
    if (!site)
        inlay_instruction(inlay, site);
    if (count > tries) {
        inlay_await_operands(inlay, site);
        if (!rewriter_emit_probes(inlay->rewriter, probes, count - tries, error))
            return false;
    }
    if (tries)
        emit_increment_uniform(&inlay->rewriter->out, probes[count - 1].detail);
    if (site)
        inlay_instruction(inlay, site);
    else
        emit_pause(&inlay->rewriter->out, 1);
    return true;
}

bool instructions_write(struct rewriter *rewriter, struct error *error) {
    return inlay_run(&(struct inlay){start, visit, rewriter}, error);
}
