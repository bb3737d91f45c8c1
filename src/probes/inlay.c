#include "probes/inlay.h"

#include "sass/tables.h"

#define FIELD_JOIN_DISTANCE BITS(32, 63) /* of BSSY, in bytes */
#define FIELD_RETURN_IS_ABSOLUTE BIT(85)

static const struct scratch unused_at_start = {.a = 2, .b = 4, .lanes = 6};

void inlay_instruction(struct inlay *inlay, size_t site) {
    struct rewriter *rewriter = inlay->rewriter;
    struct sass_word word =
        site ? rewriter->program->steps[site].instruction.word : rewriter_first_word(rewriter);
    rewriter->new_offsets[site] = rewriter->out.code.count * SASS_WORD_BYTES;
    emit_word(&rewriter->out, word);
}

void inlay_await_operands(struct inlay *inlay, size_t site) {
    struct emitter *out = &inlay->rewriter->out;
    out->pending |=
        field_get(inlay->rewriter->program->steps[site].instruction.word, FIELD_WAIT_MASK);
    emit_pause(out, BRANCH_STALL);
}

/* Its register holds an offset into the old code, whose start it names. */
static bool jumps_by_register(const struct sass_instruction *instruction) {
    return instruction->role == ROLE_TABLE_JUMP ||
           (instruction->role == ROLE_CALL && !instruction->has_jump) ||
           (field_get(instruction->word, FIELD_OPERATION) == RET &&
            !field_get(instruction->word, FIELD_RETURN_IS_ABSOLUTE));
}

bool inlay_can_keep_old_code(const struct sass_program *program) {
    for (size_t site = 0; site < program->count; site++) {
        const struct sass_instruction *instruction = &program->steps[site].instruction;
        if (jumps_by_register(instruction) || instruction->role == ROLE_CALL_ABSOLUTE ||
            (instruction->has_jump && (!site || !sass_target_of(program, site))))
            return false;
    }
    return true;
}

void inlay_leave_unless(struct inlay *inlay, uint8_t stays) {
    struct emitter *out = &inlay->rewriter->out;
    emit_settle(out);
    size_t onward = emit_branch(out, stays);
    emit_word(out, without_reuse(inlay->rewriter->program->steps[0].instruction.word));
    emit_aim(out, emit_branch(out, ALWAYS), 1);
    emit_aim(out, onward, out->code.count);
    inlay->keeps_old_code = true;
}

static void mend_instruction(const struct rewriter *rewriter, size_t site, const uint32_t *starts) {
    const struct sass_program *program = rewriter->program;
    const struct sass_instruction *instruction = &program->steps[site].instruction;
    size_t place = rewriter->new_offsets[site] / SASS_WORD_BYTES;
    struct sass_word *word = &rewriter->out.code.items[place];
    if (site + 1 == program->count ||
        rewriter->new_offsets[site + 1] != (place + 1) * SASS_WORD_BYTES)
        *word = without_reuse(*word);
    if (instruction->has_jump) {
        *word = aim_branch(program->arch, *word, place, starts[sass_target_of(program, site)]);
    } else if (jumps_by_register(instruction)) {
        int64_t base = (int64_t)site + 1 + sass_jump_of(program->arch, *word) / SASS_WORD_BYTES;
        *word = aim_branch(program->arch, *word, place, base);
    } else if (field_get(*word, FIELD_OPERATION) == BSSY) {
        uint64_t join = site + 1 + field_get_signed(*word, FIELD_JOIN_DISTANCE) / SASS_WORD_BYTES;
        if (join < program->count)
            field_set(word, FIELD_JOIN_DISTANCE, (starts[join] - place - 1) * SASS_WORD_BYTES);
    }
}

static bool emit_clone(struct inlay *inlay, uint32_t *starts, struct error *error) {
    struct rewriter *rewriter = inlay->rewriter;
    const struct probe *probes = rewriter->plan->probes.items;
    struct prober prober = {&rewriter->out, rewriter->memory,
                            slot_rows_for(rewriter->plan->slot_count), unused_at_start};
    starts[0] = rewriter->out.code.count;
    rewriter_find_stack(rewriter);
    inlay->start(inlay, &prober);
    emit_settle(&rewriter->out);
    for (size_t site = 0, first = 0, end = 0; site < rewriter->program->count;
         site++, first = end) {
        while (end < rewriter->plan->probes.count && probes[end].site == site)
            end++;
        starts[site] = site ? rewriter->out.code.count : starts[0];
        if (!inlay->visit(inlay, site, end > first ? probes + first : NULL, end - first, error))
            return false;
    }
    return !rewriter->out.out_of_memory || FAIL_NO_MEMORY(error);
}

bool inlay_run(struct inlay *inlay, struct error *error) {
    struct rewriter *rewriter = inlay->rewriter;
    uint32_t *starts = malloc(rewriter->program->count * sizeof *starts);
    bool done = starts ? emit_clone(inlay, starts, error) : FAIL_NO_MEMORY(error);
    for (size_t site = 0; done && site < rewriter->program->count; site++) {
        mend_instruction(rewriter, site, starts);
        if (!site || !inlay->keeps_old_code)
            rewriter->out.code.items[site] = make_branch(rewriter->out.arch, site, starts[site]);
    }
    free(starts);
    return done;
}

static void count_threads(struct inlay *inlay, struct prober *prober) {
    (void)inlay;
    emit_count(prober, ALWAYS, ENTRY_SLOT);
}

/* Those of the first instruction follow it, since it gives them a stack. */
static bool visit_probes(struct inlay *inlay, size_t site, const struct probe *probes, size_t count,
                         struct error *error) {
    if (!site)
        inlay_instruction(inlay, site);
    if (count) {
        inlay_await_operands(inlay, site);
        if (!rewriter_emit_probes(inlay->rewriter, probes, count, error))
            return false;
    }
    if (site)
        inlay_instruction(inlay, site);
    else
        emit_pause(&inlay->rewriter->out, 1);
    return true;
}

bool inlay_write(struct rewriter *rewriter, struct error *error) {
    return inlay_run(&(struct inlay){count_threads, visit_probes, rewriter}, error);
}
